package dev.tcppool.client.operation;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.tcppool.Mode;
import dev.tcppool.PoolClosedException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpConnection;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.NewThreads;
import dev.tcppool.testing.Registry;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What is left after closing. These tests look at the whole JVM, so they run alone.
 */
class ShutdownTests extends AbstractPoolTests {

	private final NewThreads newThreads = new NewThreads();

	@ParameterizedTest
	@EnumSource(Mode.class)
	void closingWithCallsRunningQueuedAndConnectingLeavesNoThreadOrSocket(Mode mode) {
		ScriptedServer silent = server(Script.silent());
		ScriptedServer ungreeting = server(Script.silent());
		TcpPoolCustomizer brief = both(ONE_CALL, (pool) -> pool.drainTimeout(SHORT));
		PooledTcpTemplate busy = template(mode, both(brief, new Registry(silent).followed()));
		PooledTcpTemplate connecting = newPool(mode, both(brief, (pool) -> pool.handshake(TcpConnection::receive)),
				ungreeting)
			.template();
		PooledTcpTemplate lookingUp = newPool(mode, both(brief, (pool) -> pool.instanceSource(() -> {
			this.gate.await();
			return List.of();
		}))).template();
		List<CompletableFuture<String>> calls = List.of(hold(busy, silent), busy.sendAndReceiveAsync("queued"),
				connecting.sendAndReceiveAsync("connecting"), lookingUp.sendAndReceiveAsync("looking up"));
		awaitOpen(ungreeting, 1);
		assertThat(this.newThreads.names()).isNotEmpty();
		long start = System.nanoTime();
		this.factory.close();
		assertThat(since(start)).isLessThan(PROMPT);
		calls.forEach((call) -> failure(PoolClosedException.class, call));
		awaitNothingLeft(silent, ungreeting);
	}

	@Test
	void theNumberOfThreadsDoesNotGrowWithPoolsOrCalls() {
		ScriptedServer server = server(Script.mirror());
		for (int i = 0; i < 30; i++) {
			assertEchoed(callAll(newPool(Mode.PIPELINED, DEFAULTS, server).template(), "call-", 100), "call-");
		}
		assertThat(this.newThreads.names()).filteredOn((name) -> name.startsWith("tcp-pool-io")).hasSize(1);
		assertThat(this.newThreads.names()).hasSizeLessThan(25);
	}

	private void awaitNothingLeft(ScriptedServer... servers) {
		Stream.of(servers).forEach((server) -> awaitOpen(server, 0));
		patiently().atMost(PROMPT).untilAsserted(() -> assertThat(this.newThreads.names()).isEmpty());
	}

}
