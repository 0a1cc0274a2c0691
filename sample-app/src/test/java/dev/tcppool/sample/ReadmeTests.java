package dev.tcppool.sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

import org.junit.jupiter.api.Test;

import dev.tcppool.sample.RunningSample.Answer;

import static dev.tcppool.sample.RunningSample.await;
import static org.assertj.core.api.Assertions.assertThat;

class ReadmeTests {

	private static final Pattern CURL = Pattern.compile("(?m)^curl (-X POST )?'?localhost:8080([^'\\s]+)");

	@Test
	void theCurlLinesSucceedInTheirOrder() throws IOException {
		List<MatchResult> lines = CURL.matcher(Files.readString(Path.of("README.md"))).results().toList();
		assertThat(lines).hasSizeGreaterThan(10);
		try (RunningSample sample = new RunningSample()) {
			await().until(() -> sample.column("state").equals(List.of("UP", "UP", "UP")));
			for (MatchResult line : lines) {
				Answer answer = (line.group(1) != null) ? sample.post(line.group(2)) : sample.get(line.group(2));
				assertThat(answer.status()).as("%s gave %s", line.group(), answer.text()).isEqualTo(200);
			}
		}
	}

}
