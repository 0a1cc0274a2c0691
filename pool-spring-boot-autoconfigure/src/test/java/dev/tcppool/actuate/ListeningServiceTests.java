package dev.tcppool.actuate;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

import dev.tcppool.InstanceSnapshot.State;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.testing.Client;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;

import static dev.tcppool.Waiting.await;
import static dev.tcppool.actuate.Applications.health;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * What an operator sees of a service whose peers dial in.
 */
class ListeningServiceTests {

	private static final String NAME = "<b>Truck \"7\"</b>";

	private final ApplicationContextRunner listening = Applications.empty()
		.withPropertyValues("tcp-pool.services.fleet.listen.port=0", "tcp-pool.services.fleet.listen.address=127.0.0.1")
		.withBean(TcpPoolCustomizer.class,
				() -> (pool) -> pool.handshake((connection) -> connection.identify(connection.receive(String.class))));

	private static TcpPool pool(ApplicationContext context) {
		return context.getBean(TcpPools.class).pool("fleet");
	}

	@Test
	void itIsUpWithoutAPeerWhileItsPortIsOpen() {
		this.listening.run((context) -> {
			assertThat(health(context, "fleet").getStatus()).isEqualTo(Status.UP);
			assertThat(health(context, "fleet").getDetails()).containsEntry("port", pool(context).port());
			pool(context).stop();
			assertThat(health(context, "fleet").getStatus()).isEqualTo(Status.DOWN);
		});
	}

	@Test
	void onceItsPeersHaveLeftItHasTheMetersByWhichTheAlertRulesLeaveItOut() {
		this.listening.run((context) -> {
			try (Client peer = new Client(pool(context).port())) {
				peer.send(NAME);
				await().until(() -> pool(context).snapshot().usable());
			}
			await().until(() -> pool(context).snapshot().instances().isEmpty());
			SimpleMeterRegistry registry = new SimpleMeterRegistry();
			context.getBean(TcpPoolMetrics.class).bindTo(registry);
			assertThat(registry.get("tcp.pool.instances").gauges()).allMatch((gauge) -> gauge.value() == 0);
			assertThat(registry.get("tcp.pool.discovery.age").timeGauge().value()).isZero();
		});
	}

	@Test
	void aCriticalOneIsDownUntilAPeerHasLoggedIn() {
		this.listening.withPropertyValues("tcp-pool.services.fleet.health.critical=true").run((context) -> {
			assertThat(health(context, "fleet").getStatus()).isEqualTo(Status.DOWN);
			try (Client peer = new Client(pool(context).port())) {
				peer.send(NAME);
				await().until(() -> health(context, "fleet").getStatus().equals(Status.UP));
				assertThat(((Map<?, ?>) ((List<?>) health(context, "fleet").getDetails().get("instances")).get(0))
					.get("address")).isEqualTo(NAME);
			}
		});
	}

	@Test
	void peersAreCountedAndSteeredByNameButMakeNoMeters() {
		this.listening.run((context) -> {
			SimpleMeterRegistry registry = new SimpleMeterRegistry();
			try (Client peer = new Client(pool(context).port())) {
				peer.send(NAME);
				await().until(() -> pool(context).snapshot().usable());
				context.getBean(TcpPoolMetrics.class).bindTo(registry);
				assertThat(registry.get("tcp.pool.instances").tag("state", "up").gauge().value()).isOne();
				await().during(Duration.ofMillis(300))
					.until(() -> registry.getMeters()
						.stream()
						.allMatch((meter) -> meter.getId().getTag("address") == null));
				new TcpPoolsEndpoint(context.getBean(TcpPools.class)).steer("fleet", "drain", NAME, null);
				assertThat(pool(context).snapshot().instances().get(0).state()).isEqualTo(State.DRAINING);
			}
		});
	}

	@Test
	void atShutdownThePortClosesBeforeOtherBeansStopAndTheyCanStillCallPeers() {
		LastCall bean = new LastCall();
		this.listening.withBean(LastCall.class, () -> bean).run((context) -> {
			TcpPool pool = pool(context);
			try (Client peer = new Client(pool.port())) {
				peer.send(NAME);
				await().until(() -> pool.snapshot().usable());
				AtomicInteger port = new AtomicInteger();
				bean.atStop = () -> {
					pool.template().withInstance(NAME).send("bye");
					port.set(pool.port());
				};
				CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
				assertThat(peer.receiveAll()).containsExactly("bye");
				peer.close();
				closed.join();
				assertThat(port).hasValue(-1);
			}
		});
	}

	@Test
	void closingAPausedApplicationDoesNotOpenThePortAgain() {
		AtomicInteger port = new AtomicInteger();
		this.listening.run((context) -> {
			TcpPool pool = pool(context);
			((DefaultListableBeanFactory) context.getBeanFactory()).registerDisposableBean("witness",
					() -> port.set(pool.port()));
			context.stop();
		});
		assertThat(port).hasValue(-1);
	}

	@Test
	void peersMakeNoMetersWhileThePoolStopsEither() {
		this.listening.withPropertyValues("tcp-pool.services.fleet.drain-timeout=1m").run((context) -> {
			TcpPool pool = pool(context);
			SimpleMeterRegistry registry = new SimpleMeterRegistry();
			try (Client peer = new Client(pool.port())) {
				peer.send(NAME);
				await().until(() -> pool.snapshot().usable());
				CompletableFuture<String> reply = pool.template()
					.withTimeout(Duration.ofMinutes(1))
					.sendAndReceiveAsync("slow");
				String request = peer.receive();
				CompletableFuture<Void> stopped = CompletableFuture.runAsync(pool::stop);
				await().until(() -> pool.port() < 0);
				context.getBean(TcpPoolMetrics.class).bindTo(registry);
				await().during(Duration.ofMillis(400))
					.atMost(Duration.ofSeconds(30))
					.until(() -> registry.find("tcp.pool.instances").gauge() != null && registry.getMeters()
						.stream()
						.allMatch((meter) -> meter.getId().getTag("address") == null));
				peer.send(request);
				CompletableFuture.allOf(reply, stopped).join();
			}
		});
	}

	static final class LastCall implements SmartLifecycle {

		volatile Runnable atStop;

		private volatile boolean running;

		@Override
		public void start() {
			this.running = true;
		}

		@Override
		public void stop() {
			this.running = false;
			this.atStop.run();
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

	}

}
