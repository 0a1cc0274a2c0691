package dev.tcppool.autoconfigure;

import java.time.Duration;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.testing.Docs;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * Runs the manual's examples of calls that wait on purpose.
 */
class PacingDocsTests {

	@Test
	void theBankAndTheMeterArePaced() {
		try (ScriptedServer host = Contexts.answering("ok")) {
			String yaml = Docs.block("docs/calling.md", "yaml", "bank:").replaceAll("localhost:\\d+", host.address());
			Contexts.from().yaml(yaml).runner().run((context) -> {
				TcpPools pools = context.getBean(TcpPools.class);
				assertThat(timeFor(5, pools.pool("bank").template())).isGreaterThan(Duration.ofMillis(195));
				assertThat(timeFor(2, pools.pool("meter").template())).isGreaterThan(Duration.ofMillis(200));
			});
		}
	}

	@Test
	void theLabsCallsWaitThroughAnOutage() {
		try (ScriptedServer lab = ScriptedServer.stopped("127.0.0.1", 0, (peer) -> peer.write(peer.read()))) {
			String yaml = Docs.block("docs/failures.md", "yaml", "lab:").replace("localhost:2575", lab.address());
			Contexts.from().yaml(yaml).runner().run((context) -> {
				PooledTcpTemplate template = context.getBean(TcpPools.class).pool("lab").template();
				var result = template.sendAndReceiveAsync("result");
				assertThatExceptionOfType(TcpTimeoutException.class)
					.isThrownBy(() -> template.withTimeout(Duration.ofMillis(300)).sendAndReceive("impatient"));
				lab.listen();
				assertThat(result).succeedsWithin(PATIENCE).isEqualTo("result");
			});
		}
	}

	@ParameterizedTest
	@CsvSource({ "20,20", "0.5,0.5", "1_000,1000", "' 2.50 ',2.5", "none,Infinity" })
	void aRateIsAWholeNumberOrADecimal(String written, double rate) {
		assertThat(Contexts.from().orders("pacing.max-per-second=" + written).service("orders").live.maxPerSecond)
			.isEqualTo(rate);
	}

	@ParameterizedTest
	@ValueSource(strings = { "20/s", "0,5", "NaN", "020" })
	void anyOtherRateIsRefusedWithAnExample(String written) {
		assertThat(Contexts.from().orders("pacing.max-per-second=" + written).report())
			.contains("pacing.max-per-second", "such as 20, or 0.5");
	}

	private static Duration timeFor(int calls, PooledTcpTemplate template) {
		long start = System.nanoTime();
		for (int i = 0; i < calls; i++) {
			assertThat(template.sendAndReceive("ask")).isEqualTo("ok");
		}
		return Duration.ofNanos(System.nanoTime() - start);
	}

}
