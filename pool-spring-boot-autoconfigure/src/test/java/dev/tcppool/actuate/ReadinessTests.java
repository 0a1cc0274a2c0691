package dev.tcppool.actuate;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.availability.ApplicationAvailabilityAutoConfiguration;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration;
import org.springframework.boot.health.autoconfigure.actuate.endpoint.HealthEndpointAutoConfiguration;
import org.springframework.boot.health.autoconfigure.registry.HealthContributorRegistryAutoConfiguration;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

class ReadinessTests {

	private static final String READINESS = "tcp-pool.services.orders.health.readiness=true";

	@AutoClose
	private final ScriptedServer server = ScriptedServer.stopped("127.0.0.1", 0, Script.echo());

	private final ApplicationContextRunner application = Applications.calling(this.server)
		.withConfiguration(AutoConfigurations.of(ApplicationAvailabilityAutoConfiguration.class,
				AvailabilityProbesAutoConfiguration.class, HealthContributorRegistryAutoConfiguration.class,
				HealthEndpointAutoConfiguration.class))
		.withPropertyValues("spring.jmx.enabled=true");

	@Test
	void readinessFollowsTheServiceEvenIfItIsNotCriticalAndLivenessDoesNot() {
		this.application.withPropertyValues(READINESS, "tcp-pool.defaults.health.critical=false").run((context) -> {
			started(context);
			assertThat(probe(context, "readiness")).isEqualTo(Status.OUT_OF_SERVICE);
			assertThat(probe(context, "liveness")).isEqualTo(Status.UP);
			this.server.listen();
			await().until(() -> probe(context, "readiness").equals(Status.UP));
			this.server.close();
			await().until(() -> probe(context, "readiness").equals(Status.OUT_OF_SERVICE));
			context.getBean(TcpPools.class).remove("orders");
			assertThat(probe(context, "readiness")).isEqualTo(Status.UP);
		});
	}

	@Test
	void aCustomizerCanSetBothKeysOfHealth() {
		this.application
			.withBean(TcpPoolCustomizer.class,
					() -> (pool) -> pool.set("health.critical", false).set("health.readiness", true))
			.run((context) -> {
				started(context);
				assertThat(probe(context, "tcpPool")).isEqualTo(Status.UNKNOWN);
				assertThat(probe(context, "readiness")).isEqualTo(Status.OUT_OF_SERVICE);
			});
	}

	@Test
	void byDefaultADeadServiceLeavesTheApplicationReady() {
		this.application.run((context) -> {
			started(context);
			assertThat(probe(context, "tcpPool")).isEqualTo(Status.DOWN);
			assertThat(probe(context, "readiness")).isEqualTo(Status.UP);
		});
	}

	@Test
	void aUsableServiceDoesNotMakeAnApplicationReadyThatSaysItIsNot() {
		this.application.withPropertyValues(READINESS).run((context) -> {
			started(context);
			AvailabilityChangeEvent.publish(context, ReadinessState.REFUSING_TRAFFIC);
			this.server.listen();
			await().until(() -> probe(context, "tcpPool").equals(Status.UP));
			assertThat(probe(context, "readiness")).isEqualTo(Status.OUT_OF_SERVICE);
		});
	}

	@Test
	void theKeyIsRefusedWhereTheApplicationKeepsItsOwnAvailability() {
		ApplicationContextRunner own = this.application.withBean(ApplicationAvailabilityBean.class);
		own.run((context) -> assertThat(context).hasNotFailed());
		own.withPropertyValues(READINESS)
			.run((context) -> assertThat(context).getFailure()
				.hasStackTraceContaining("health.readiness does not apply"));
	}

	@Test
	void aChildContextSharesItsParentsReadinessUntilItCloses() {
		this.application.run((parent) -> {
			this.application.withParent(parent).withPropertyValues(READINESS).run((child) -> {
				started(child);
				assertThat(readiness(child)).isEqualTo(ReadinessState.REFUSING_TRAFFIC);
				this.server.listen();
				await().until(() -> readiness(child) == ReadinessState.ACCEPTING_TRAFFIC);
				AvailabilityChangeEvent.publish(parent, ReadinessState.REFUSING_TRAFFIC);
				assertThat(readiness(child)).isEqualTo(ReadinessState.REFUSING_TRAFFIC);
			});
			started(parent);
			assertThat(readiness(parent)).isEqualTo(ReadinessState.ACCEPTING_TRAFFIC);
		});
	}

	private static ReadinessState readiness(ApplicationContext context) {
		return context.getBean(ApplicationAvailability.class).getReadinessState();
	}

	/** Says what SpringApplication says once the application has started. */
	private static void started(ApplicationContext context) {
		AvailabilityChangeEvent.publish(context, LivenessState.CORRECT);
		AvailabilityChangeEvent.publish(context, ReadinessState.ACCEPTING_TRAFFIC);
	}

	private static Status probe(ApplicationContext context, String path) {
		return context.getBean(HealthEndpoint.class).healthForPath(path).getStatus();
	}

}
