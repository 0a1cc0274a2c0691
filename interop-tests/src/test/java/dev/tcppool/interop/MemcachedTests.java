package dev.tcppool.interop;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.Assert;

import dev.tcppool.FramingException;
import dev.tcppool.PooledTcpTemplate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

@Tag("installed")
class MemcachedTests {

	@AutoClose
	private Program server;

	private final App app = new App(Support.RECIPES, "memcached");

	private PooledTcpTemplate memcached;

	@BeforeEach
	void start(@TempDir Path directory) throws IOException {
		this.server = new Program(directory, (port) -> List.of("memcached", "-l", "127.0.0.1", "-p", "" + port, "-U",
				"0", "-u", System.getProperty("user.name")));
		this.memcached = this.app.start(this.server.port());
	}

	@AfterEach
	void stop() {
		this.app.close();
	}

	@Test
	void repliesOfSeveralLinesStayWithTheirCallers() {
		IntStream.range(0, 300).parallel().forEach((i) -> {
			set("a" + i, "END");
			set("b" + i, "größe " + i);
			assertThat(get("a" + i, "absent", "b" + i)).containsExactly(entry("a" + i, "END"),
					entry("b" + i, "größe " + i));
			assertThat(this.memcached.sendAndReceive("delete a" + i)).isEqualTo("DELETED");
		});
	}

	@Test
	void aSetOfTwoLinesKeepsItsConnection() {
		IntStream.range(0, 50).forEach((i) -> set("key", "value"));
		List<String> stats = this.memcached.execute((connection) -> {
			connection.send("stats");
			return Stream.generate(() -> connection.receive(String.class))
				.takeWhile((line) -> !line.equals("END"))
				.toList();
		});
		assertThat(stats).contains("STAT cmd_set 50").anyMatch((line) -> line.matches("STAT total_connections 1?\\d"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "\r\n", "\n", "\r" })
	void aBadKeyNeverBecomesASecondCommand(String lineBreak) {
		set("kept", "yes");
		assertThatExceptionOfType(FramingException.class).isThrownBy(() -> get("key" + lineBreak + "delete kept"));
		assertThatThrownBy(() -> set("two words", "delete kept")).hasMessageContaining("A key is");
		assertThat(get("kept")).containsExactly(entry("kept", "yes"));
	}

	@Test
	void anErrorLineEndsTheExchange() {
		assertThatThrownBy(() -> get("k".repeat(300))).hasMessageContaining("CLIENT_ERROR");
		assertThat(this.memcached.sendAndReceive("version")).startsWith("VERSION");
	}

	void set(String key, String value) {
		// After a bad key, memcached would run the value as a command.
		Assert.isTrue(key.matches("[!-~]{1,250}"), "A key is 1 to 250 visible ASCII characters");
		this.memcached.execute((connection) -> {
			connection.send("set " + key + " 0 0 " + value.getBytes(StandardCharsets.UTF_8).length);
			String answer = connection.sendAndReceive(value);
			// Throwing closes the connection.
			Assert.state(answer.equals("STORED"), answer);
			return answer;
		});
	}

	Map<String, String> get(String... keys) {
		return this.memcached.execute((connection) -> {
			Map<String, String> values = new LinkedHashMap<>();
			String line = connection.sendAndReceive("get " + String.join(" ", keys));
			while (line.startsWith("VALUE ")) {
				values.put(line.split(" ")[1], connection.receive(String.class));
				line = connection.receive(String.class);
			}
			Assert.state(line.equals("END"), line);
			return values;
		});
	}

}
