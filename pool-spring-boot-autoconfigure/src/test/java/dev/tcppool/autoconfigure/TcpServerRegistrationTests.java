package dev.tcppool.autoconfigure;

import java.lang.reflect.UndeclaredThrowableException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

import dev.tcppool.autoconfigure.registration.TcpServerRegistrationAutoConfiguration;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.testing.Client;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

import org.springframework.beans.BeanUtils;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.predicate.RuntimeHintsPredicates;
import org.springframework.beans.factory.aot.AotServices;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.context.reactive.ReactiveWebApplicationContext;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.discovery.event.InstancePreRegisteredEvent;
import org.springframework.cloud.client.serviceregistry.AbstractAutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.AutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextAware;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.ImportRuntimeHints;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * The order of listening, registering, deregistering and closing.
 */
class TcpServerRegistrationTests {

	private final Entry entry = new Entry();

	private final Registrar registrar = new Registrar(this.entry);

	private final ApplicationContextRunner server = new ApplicationContextRunner()
		.withConfiguration(
				AutoConfigurations.of(TcpServerAutoConfiguration.class, TcpServerRegistrationAutoConfiguration.class))
		.withPropertyValues("tcp-pool.server.address=127.0.0.1", "tcp-pool.server.port=0")
		.withBean(TcpHandler.class, () -> (request) -> request);

	private final ApplicationContextRunner registered = this.server.withBean(Registrar.class, () -> this.registrar);

	private static int port(ApplicationContext context) {
		return context.getBean(TcpServer.class).port();
	}

	@Test
	void thePortIsOpenAndPublishedWhenTheApplicationRegisters() {
		this.registered.run((context) -> assertThat(this.registrar.events)
			.containsExactly("register " + port(context) + " listening=true"));
	}

	@Test
	void aPortThatTheUserPublishesIsKept() {
		this.entry.getMetadata().put("tcp-port", "19000");
		this.registered
			.run((context) -> assertThat(this.registrar.events).containsExactly("register 19000 listening=true"));
	}

	@Test
	void publishingCanBeTurnedOff() {
		this.registered.withPropertyValues("tcp-pool.server.registration.enabled=false")
			.run((context) -> assertThat(this.registrar.events).containsExactly("register null listening=false"));
	}

	@Test
	void anApplicationThatRegistersByItselfFindsThePortInItsRegistration() {
		this.server.withBean(Entry.class, () -> this.entry)
			.run((context) -> assertThat(this.entry.getMetadata()).containsEntry("tcp-port", "" + port(context)));
	}

	@Test
	void afterDeregisteringTheServerServesUntilItsClientsHaveLeft() {
		this.registered.withPropertyValues("tcp-pool.server.registration.notice-timeout=5m").run((context) -> {
			TcpServer server = context.getBean(TcpServer.class);
			CompletableFuture<Void> closed;
			try (Client client = new Client(server.port())) {
				client.call("a");
				closed = CompletableFuture.runAsync(context::close);
				await().until(() -> this.registrar.events.contains("deregister listening=true"));
				await().during(Duration.ofMillis(200)).until(server::isRunning);
				assertThat(client.call("b")).isEqualTo("b");
			}
			closed.get(1, TimeUnit.MINUTES);
			assertThat(server.isRunning()).isFalse();
		});
	}

	@Test
	void aClientThatStaysIsDismissedAfterTheNoticeTimeout() {
		this.registered.withPropertyValues("tcp-pool.server.registration.notice-timeout=100ms").run((context) -> {
			CompletableFuture<Void> closed;
			try (Client client = new Client(port(context))) {
				client.call("a");
				closed = CompletableFuture.runAsync(context::close);
				assertThat(client.isCut()).isTrue();
			}
			closed.get(1, TimeUnit.MINUTES);
		});
	}

	@Test
	void onKubernetesTheServerWaitsForItsClientsThoughItNeverRegistered() {
		this.server.withPropertyValues("spring.main.cloud-platform=kubernetes").run((context) -> {
			TcpServer server = context.getBean(TcpServer.class);
			CompletableFuture<Void> closed;
			try (Client client = new Client(server.port())) {
				client.call("a");
				closed = CompletableFuture.runAsync(context::close);
				await().during(Duration.ofMillis(500)).until(server::isRunning);
				assertThat(client.call("b")).isEqualTo("b");
			}
			closed.get(1, TimeUnit.MINUTES);
		});
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aFailedDeregistrationIsLoggedWithItsRootCause(CapturedOutput output) {
		Registrar failing = new Registrar(this.entry) {
			@Override
			public void stop() {
				super.stop();
				throw new UndeclaredThrowableException(new ConnectException("the registry is away"));
			}
		};
		this.server.withBean(Registrar.class, () -> failing).run((context) -> assertThat(context).hasNotFailed());
		assertThat(output).contains("clients may lose calls: ConnectException: the registry is away");
	}

	@Test
	@Tag("slow")
	void aDeregistrationThatOutlastsARestartIsMadeUpFor() {
		CompletableFuture<Void> answer = new CompletableFuture<>();
		List<String> seen = new CopyOnWriteArrayList<>();
		Registrar slow = new Registrar(this.entry) {
			@Override
			public void start() {
				super.start();
				seen.add("register");
			}

			@Override
			public void stop() {
				super.stop();
				answer.join();
				seen.add("deregister");
			}
		};
		this.server.withBean(Registrar.class, () -> slow).run((context) -> {
			context.pause();
			context.restart();
			answer.complete(null);
			await().untilAsserted(() -> assertThat(seen).contains("deregister").endsWith("register"));
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "nine", "0", "70000" })
	void aPublishedPortThatIsNoneStopsTheStart(String port) {
		this.entry.getMetadata().put("tcp-port", port);
		this.registered.run((context) -> assertThat(context).getFailure()
			.hasStackTraceContaining("metadata tcp-port is not a port: '" + port + "'"));
	}

	@Test
	void whatIsReachedByNameHasHints() {
		RuntimeHints hints = new RuntimeHints();
		BeanUtils
			.instantiateClass(
					TcpServerRegistrationAutoConfiguration.class.getAnnotation(ImportRuntimeHints.class).value()[0])
			.registerHints(hints, getClass().getClassLoader());
		AotServices.factories()
			.load(RuntimeHintsRegistrar.class)
			.stream()
			.filter((registrar) -> registrar.getClass().getName().startsWith("dev.tcppool."))
			.forEach((registrar) -> registrar.registerHints(hints, getClass().getClassLoader()));
		assertThat(hints)
			.matches(RuntimeHintsPredicates.reflection()
				.onType(AbstractAutoServiceRegistration.class)
				.withMemberCategory(MemberCategory.ACCESS_DECLARED_FIELDS))
			.matches(RuntimeHintsPredicates.reflection().onType(ReactiveWebApplicationContext.class))
			.matches(RuntimeHintsPredicates.reflection().onType(Flux.class));
	}

	static class Entry extends DefaultServiceInstance implements Registration {

		Entry() {
			super("orders-1", "orders", "127.0.0.1", 0, false, new HashMap<>());
		}

	}

	/**
	 * Registers in phase 0 and announces it, as Eureka does.
	 */
	static class Registrar implements AutoServiceRegistration, SmartLifecycle, ApplicationContextAware {

		private final List<String> events = new CopyOnWriteArrayList<>();

		private final Registration entry;

		private ApplicationContext context;

		private TcpServer server;

		private volatile boolean running;

		Registrar(Registration entry) {
			this.entry = entry;
		}

		@Override
		public void setApplicationContext(ApplicationContext context) {
			this.context = context;
		}

		@Override
		public void start() {
			this.server = this.context.getBean("configuredTcpServer", TcpServer.class);
			this.context.publishEvent(new InstancePreRegisteredEvent(this, this.entry));
			this.events
				.add("register " + this.entry.getMetadata().get("tcp-port") + " listening=" + this.server.isRunning());
			this.running = true;
		}

		@Override
		public void stop() {
			this.events.add("deregister listening=" + this.server.isRunning());
			this.running = false;
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

		@Override
		public int getPhase() {
			return 0;
		}

	}

}
