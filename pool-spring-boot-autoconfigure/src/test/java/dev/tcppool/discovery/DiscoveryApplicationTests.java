package dev.tcppool.discovery;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;

import dev.tcppool.InstanceSnapshot;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.discovery.DiscoveryLookupsTests.Reactive;
import dev.tcppool.testing.Docs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.discovery.composite.CompositeDiscoveryClientAutoConfiguration;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.cloud.client.discovery.simple.SimpleDiscoveryClientAutoConfiguration;
import org.springframework.cloud.commons.util.InetUtils;
import org.springframework.cloud.commons.util.InetUtilsProperties;
import org.springframework.context.annotation.Bean;

import static dev.tcppool.Waiting.await;
import static dev.tcppool.discovery.Applications.answers;
import static dev.tcppool.discovery.Applications.awaitUp;
import static dev.tcppool.discovery.Applications.pool;
import static org.assertj.core.api.Assertions.assertThat;

class DiscoveryApplicationTests {

	private static final AutoConfigurations SPRING_CLOUD = AutoConfigurations.of(NoHostLookup.class,
			SimpleDiscoveryClientAutoConfiguration.class, CompositeDiscoveryClientAutoConfiguration.class);

	private static final String EXAMPLE = Docs.block("docs/discovery.md", "yaml", "order-service:");

	@RegisterExtension
	final Applications applications = new Applications();

	@Test
	void theManualsSimpleDiscoveryGivesPortsAndWeights() throws Exception {
		this.applications.with(EXAMPLE)
			.withConfiguration(SPRING_CLOUD)

			.run((context) -> {
				awaitUp(context, 2);
				assertThat(pool(context).instances()).extracting(InstanceSnapshot::weight)
					.containsExactlyInAnyOrder(3.0, 1.0);
				assertThat(answers(context, 40)).containsOnlyKeys("9001", "9002");
			});
	}

	@Test
	void theManualsCanaryGetsItsShareAndTheCallsThatAskForIt() throws Exception {
		// Round robin, since the default strategy shifts the shares on a busy machine.
		this.applications.with(Docs.block("docs/balancing.md", "yaml", "version: v2"))
			.withPropertyValues("tcp-pool.defaults.load-balancer=round-robin")
			.withConfiguration(SPRING_CLOUD)
			.run((context) -> {
				awaitUp(context, 2);
				assertThat(answers(context, 100).get("9002")).isBetween(4L, 6L);
				PooledTcpTemplate canary = context.getBean(PooledTcpTemplate.class).withMetadata("version", "v2");
				assertThat(canary.sendAndReceive("balance")).isEqualTo("9002");
			});
	}

	@Test
	void aSimpleUriWithoutASchemeIsReportedWithItsCause() throws Exception {
		this.applications.with(EXAMPLE.replace("tcp://127.0.0.1", "localhost").replaceAll(".*(8081|metadata).*\n", ""))
			.withConfiguration(SPRING_CLOUD)

			.run((context) -> await()
				.untilAsserted(() -> assertThat(pool(context).discovery().problem()).containsIgnoringCase("host")));
	}

	@Test
	void anApplicationWithOnlyAReactiveClientFollowsItThroughAnOutage() throws Exception {
		AtomicReference<Flux<ServiceInstance>> registry = new AtomicReference<>(listing(9001));
		this.applications.with("tcp-pool.services.orders.discovery.refresh-interval: 100ms")
			.withConfiguration(SPRING_CLOUD)
			.withPropertyValues("spring.cloud.discovery.blocking.enabled=false")
			.withBean(ReactiveDiscoveryClient.class, () -> new Reactive(Flux.defer(registry::get)))
			.run((context) -> {
				assertThat(context.getBean(DiscoveryClient.class).getInstances("orders")).isEmpty();
				assertThat(answers(context, 5)).containsOnlyKeys("9001");
				registry.set(Flux.error(new IllegalStateException("away")));
				await().untilAsserted(() -> assertThat(pool(context).discovery().problem()).contains("away"));
				assertThat(answers(context, 5)).containsOnlyKeys("9001");
				registry.set(listing(9002));
				await().untilAsserted(() -> assertThat(answers(context, 5)).containsOnlyKeys("9002"));
			});
	}

	@Test
	void aHeartbeatBringsALookupOnlyWhenItsValueIsNew() throws Exception {
		AtomicReference<Flux<ServiceInstance>> registry = new AtomicReference<>(listing(9001));
		this.applications.with("tcp-pool.services.orders.discovery.refresh-interval: 10m")
			.withBean(ReactiveDiscoveryClient.class, () -> new Reactive(Flux.defer(registry::get)))
			.run((context) -> {
				awaitUp(context, 1);
				registry.set(Flux.concat(listing(9001), listing(9002)));
				context.publishEvent(new HeartbeatEvent(this, 7));
				awaitUp(context, 2);
				registry.set(Flux.concat(listing(9001), listing(9002), listing(9003)));
				context.publishEvent(new HeartbeatEvent(this, 7));
				await().during(Duration.ofMillis(600)).until(() -> pool(context).instances().size() == 2);
				context.publishEvent(new HeartbeatEvent(this, 8));
				awaitUp(context, 3);
			});
	}

	private Flux<ServiceInstance> listing(int server) {
		return Flux
			.just(new DefaultServiceInstance(null, "orders", "127.0.0.1", this.applications.port(server), false));
	}

	/**
	 * Spring Cloud would ask DNS for this machine's name.
	 */
	@EnableConfigurationProperties
	static class NoHostLookup {

		@Bean
		InetUtils inetUtils() {
			return new InetUtils(new InetUtilsProperties()) {
				@Override
				public HostInfo findFirstNonLoopbackHostInfo() {
					return new HostInfo("localhost");
				}
			};
		}

	}

}
