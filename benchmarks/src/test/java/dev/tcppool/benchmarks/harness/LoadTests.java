package dev.tcppool.benchmarks.harness;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

class LoadTests {

	private final ExecutorService replies = Executors.newSingleThreadExecutor();

	@AfterEach
	void stop() {
		this.replies.shutdown();
	}

	@ParameterizedTest
	@ValueSource(strings = { "4t", "4a", "4t@1000" })
	void anEchoIsCounted(String callers) throws Exception {
		Sample sample = run(callers, 0.05, byte[]::clone);
		assertThat(sample.failure()).isNull();
		assertThat(sample.rate()).isPositive();
	}

	@ParameterizedTest
	@ValueSource(strings = { "1t", "4t", "1a", "4a" })
	void theReplyToTheCallBeforeVoidsTheRound(String callers) throws Exception {
		byte[][] last = new byte[1][];
		Sample sample = run(callers, 0.05, (request) -> {
			byte[] reply = (last[0] != null) ? last[0] : request.clone();
			last[0] = request.clone();
			return reply;
		});
		assertThat(sample.failure()).contains("not its own");
	}

	@ParameterizedTest
	@ValueSource(strings = { "4t", "4a" })
	void aFailedCallVoidsTheRound(String callers) throws Exception {
		Sample sample = run(callers, 0.05, (request) -> {
			throw new IllegalStateException("no luck");
		});
		assertThat(sample.failure()).contains("no luck");
	}

	@Test
	void atAFixedRateLatencyIncludesTheTimeThatACallStartedLate() throws Exception {
		// Calls take 1 ms and are due ten times as often, so the backlog keeps growing.
		Sample sample = run("1t@10000", 0.2, (request) -> {
			Usage.pause(0.001);
			return request.clone();
		});
		assertThat(sample.p50()).isGreaterThan(50_000);
	}

	private Sample run(String callers, double seconds, UnaryOperator<byte[]> server) throws Exception {
		return new Load(new Client() {
			@Override
			public CompletableFuture<byte[]> callAsync(byte[] request) {
				return CompletableFuture.supplyAsync(() -> server.apply(request), LoadTests.this.replies);
			}

			@Override
			public void close() {
			}
		}, Callers.of(callers), 16).run(seconds);
	}

}
