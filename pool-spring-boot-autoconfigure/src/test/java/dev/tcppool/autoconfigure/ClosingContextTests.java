package dev.tcppool.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import org.springframework.context.SmartLifecycle;

import dev.tcppool.Mode;
import dev.tcppool.PoolClosedException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.NewThreads;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.testing.AbstractPoolTests.assertEchoed;
import static dev.tcppool.testing.AbstractPoolTests.awaitOpen;
import static dev.tcppool.testing.AbstractPoolTests.callAll;
import static dev.tcppool.testing.AbstractPoolTests.failure;
import static dev.tcppool.testing.AbstractPoolTests.hold;
import static dev.tcppool.testing.AbstractPoolTests.patiently;
import static dev.tcppool.testing.AbstractPoolTests.result;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What is left of an application that has closed. This looks at the whole JVM, so it runs
 * alone.
 */
class ClosingContextTests {

	private final NewThreads newThreads = new NewThreads();

	private final CountDownLatch gate = new CountDownLatch(1);

	@AutoClose
	private final ScriptedServer server = ScriptedServer.start(Script.each((peer, request) -> {
		this.gate.await();
		peer.write(request);
	}));

	@AutoClose
	private final ScriptedServer silent = ScriptedServer.start(Script.silent());

	@ParameterizedTest
	@EnumSource
	@Tag("slow")
	void aClosingContextServesOtherBeansToTheEndAndLeavesNoThreadOrSocket(Mode mode) {
		TcpPoolCustomizer settings = AbstractPoolTests.settings(mode,
				(pool) -> pool.maxPerInstance(1).maxInFlight(1).drainTimeout(Duration.ofSeconds(1)));
		SignOff signOff = new SignOff();
		Contexts.from()
			.properties("tcp-pool.services.orders.addresses=" + this.server.address() + "," + this.silent.address())
			.runner()
			.withBean(TcpPoolCustomizer.class, () -> settings)
			.withBean(SignOff.class, () -> signOff)
			.run((context) -> {
				PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
				signOff.template = template.withInstance(this.server.address());
				CompletableFuture<String> unanswered = hold(template, this.silent);
				CompletableFuture<String> stuck = template.withInstance(this.silent.address())
					.sendAndReceiveAsync("stuck");
				CompletableFuture<String> running = hold(template, this.server);
				List<CompletableFuture<String>> queued = callAll(signOff.template, "queued-", 3);
				context.close();
				assertThat(signOff.reply).isEqualTo("signing off");
				assertThat(result(running)).startsWith("hold");
				assertEchoed(queued, "queued-");
				assertThat(failure(PoolClosedException.class, unanswered).mayHaveBeenProcessed()).isTrue();
				assertThat(failure(PoolClosedException.class, stuck).mayHaveBeenProcessed()).isFalse();
			});
		Stream.of(this.server, this.silent).forEach((server) -> awaitOpen(server, 0));
		patiently().atMost(AbstractPoolTests.PROMPT).untilAsserted(() -> assertThat(this.newThreads.names()).isEmpty());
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
			ClosingContextTests.this.gate.countDown();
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
