package dev.tcppool;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.tcppool.autoconfigure.TcpPoolAutoConfiguration;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.SmartLifecycle;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What is left after closing. These tests look at the whole JVM, so they run alone.
 */
class ShutdownTests extends AbstractPoolTests {

	private final Set<Thread> threadsBefore = Thread.getAllStackTraces().keySet();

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
		assertThat(newThreads()).isNotEmpty();
		long start = System.nanoTime();
		this.factory.close();
		assertThat(since(start)).isLessThan(PROMPT);
		calls.forEach((call) -> failure(PoolClosedException.class, call));
		awaitNothingLeft(silent, ungreeting);
	}

	@ParameterizedTest
	@EnumSource(Mode.class)
	void aClosingContextServesOtherBeansToTheEndAndLeavesNoThreadOrSocket(Mode mode) {
		ScriptedServer server = server();
		ScriptedServer silent = server(Script.silent());
		TcpPoolCustomizer settings = settings(mode, both(ONE_CALL, (pool) -> pool.drainTimeout(Duration.ofSeconds(1))));
		SignOff signOff = new SignOff();
		new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(TcpPoolAutoConfiguration.class))
			.withPropertyValues("tcp-pool.services.orders.addresses=" + server.address() + "," + silent.address())
			.withBean(TcpPoolCustomizer.class, () -> settings)
			.withBean(SignOff.class, () -> signOff)
			.run((context) -> {
				PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
				signOff.template = template.withInstance(server.address());
				CompletableFuture<String> unanswered = hold(template, silent);
				CompletableFuture<String> stuck = template.withInstance(silent.address()).sendAndReceiveAsync("stuck");
				CompletableFuture<String> running = hold(template, server);
				List<CompletableFuture<String>> queued = callAll(signOff.template, "queued-", 3);
				context.close();
				assertThat(signOff.reply).isEqualTo("signing off");
				assertThat(result(running)).startsWith("hold");
				assertEchoed(queued, "queued-");
				assertThat(failure(PoolClosedException.class, unanswered).mayHaveBeenProcessed()).isTrue();
				assertThat(failure(PoolClosedException.class, stuck).mayHaveBeenProcessed()).isFalse();
			});
		awaitNothingLeft(server, silent);
	}

	@Test
	void theNumberOfThreadsDoesNotGrowWithPoolsOrCalls() {
		ScriptedServer server = server(Script.mirror());
		for (int i = 0; i < 30; i++) {
			assertEchoed(callAll(newPool(Mode.PIPELINED, DEFAULTS, server).template(), "call-", 100), "call-");
		}
		assertThat(newThreads()).filteredOn((name) -> name.startsWith("tcp-pool-io")).hasSize(1);
		assertThat(newThreads()).hasSizeLessThan(25);
	}

	private void awaitNothingLeft(ScriptedServer... servers) {
		Stream.of(servers).forEach((server) -> awaitOpen(server, 0));
		patiently().atMost(PROMPT).untilAsserted(() -> assertThat(newThreads()).isEmpty());
	}

	private List<String> newThreads() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> !this.threadsBefore.contains(thread))
			.map(Thread::getName)
			.filter((name) -> name.startsWith("tcp-pool-"))
			.toList();
	}

	/**
	 * A bean that makes a call from its own stop method.
	 */
	private final class SignOff implements SmartLifecycle {

		private PooledTcpTemplate template;

		private String reply;

		@Override
		public void start() {
		}

		@Override
		public void stop() {
			ShutdownTests.this.gate.countDown();
			this.reply = this.template.sendAndReceive("signing off");
		}

		@Override
		public boolean isRunning() {
			return this.reply == null;
		}

		@Override
		public int getPhase() {
			return 0;
		}

	}

}
