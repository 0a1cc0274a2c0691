package dev.tcppool.actuate;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.mockito.AdditionalAnswers;
import org.mockito.Mockito;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.CompositeMeterRegistryAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstance;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPools;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.standalone.TcpPoolFactory;
import dev.tcppool.testing.Docs;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class MetersTests {

	@AutoClose
	private final ScriptedServer server = ScriptedServer
		.start(Script.replying((request) -> request.equals("ignored") ? null : request));

	private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

	private final AtomicReference<List<TcpInstance>> listed = new AtomicReference<>(List.of());

	@Test
	void aPrometheusScrapeShowsWhatHappened() {
		metered(Applications.calling(this.server)).run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			for (int i = 0; i < 3; i++) {
				template.sendAndReceive("a");
			}
			await().untilAsserted(() -> assertThat(this.registry.scrape().lines()).contains(
					"tcp_pool_calls_total{outcome=\"success\",pool=\"orders\"} 3.0",
					"tcp_pool_queue_time_seconds_count{pool=\"orders\"} 3",
					"tcp_pool_wire_time_seconds_count{pool=\"orders\"} 3",
					"tcp_pool_instances{pool=\"orders\",state=\"up\"} 1.0",
					"tcp_pool_connections{pool=\"orders\",state=\"busy\"} 0.0",
					"tcp_pool_discovery_age_seconds{pool=\"orders\"} 0.0",
					"tcp_pool_instance_calls_total{address=\"%s\",pool=\"orders\"} 3.0"
						.formatted(this.server.address())));
			assertThat(this.registry.get("tcp.pool.wire.time").functionTimer().mean(TimeUnit.SECONDS))
				.isStrictlyBetween(1e-6, 60.0);

			assertThatExceptionOfType(TcpTimeoutException.class)
				.isThrownBy(() -> template.withTimeout(Duration.ofMillis(50)).sendAndReceive("ignored"));
			System.gc();
			await().untilAsserted(() -> assertThat(this.registry.scrape().lines())
				.contains("tcp_pool_calls_total{outcome=\"timeout\",pool=\"orders\"} 1.0"));
		});
	}

	@Test
	void aCommonTagCalledServiceIsKept() {
		metered(Applications.calling(this.server)).withPropertyValues("management.metrics.tags.service=shop")
			.run((context) -> assertThat(this.registry.scrape().lines())
				.contains("tcp_pool_waiting{pool=\"orders\",service=\"shop\"} 0.0"));
	}

	@Test
	void aFrameThatNobodyAskedForIsCountedAsDropped() {
		metered(Applications.calling(this.server)).run((context) -> {
			context.getBean(PooledTcpTemplate.class).sendAndReceive("a");
			this.server.peers().stream().filter((peer) -> !peer.received().isEmpty()).findFirst().get().write("stray");
			await().untilAsserted(() -> assertThat(this.registry.scrape().lines()).contains(
					"tcp_pool_dropped_total{pool=\"orders\",reason=\"stray-frame\"} 1.0",
					"tcp_pool_dropped_total{pool=\"orders\",reason=\"late-reply\"} 0.0"));
		});
	}

	@Test
	void theManualListsEveryMeter() {
		metered(Applications.calling(this.server)).run((context) -> {
			await().until(() -> !meteredAddresses().isEmpty());
			Set<String> documented = Pattern.compile("(?m)^\\| `(tcp\\.pool\\.[a-z0-9.]+)`")
				.matcher(Docs.read("docs/reference/monitoring.md"))
				.results()
				.map((match) -> match.group(1))
				.collect(Collectors.toSet());
			assertThat(this.registry.getMeters().stream().map((meter) -> meter.getId().getName()).distinct())
				.containsExactlyInAnyOrderElementsOf(documented);
		});
	}

	@Test
	void theInstancesMetersCanBeTurnedOffAlone() {
		metered(Applications.calling(this.server))
			.withPropertyValues("management.metrics.enable.tcp.pool.instance=false")
			.run((context) -> {
				await().until(() -> this.registry.scrape().contains("state=\"up\"} 1.0"));
				await().during(Duration.ofMillis(300)).until(() -> this.registry.getMeters().size() == 43);
			});
	}

	@Test
	void aScrapeTakesOneSnapshotAndNotOnePerMeter() {
		try (TcpPoolFactory factory = new TcpPoolFactory(); TcpPoolMetrics metrics = new TcpPoolMetrics()) {
			TcpPool real = factory.create("orders",
					(builder) -> builder.instanceSource(() -> Applications.idleFleet(0, 20)));
			real.start();
			await().until(() -> real.snapshot().instances().size() == 20);
			TcpPool pool = Mockito.mock(TcpPool.class, AdditionalAnswers.delegatesTo(real));
			metrics.added(pool);
			metrics.bindTo(this.registry);
			await().until(() -> meteredAddresses().size() == 20);
			Mockito.clearInvocations(pool);

			long start = System.nanoTime();
			assertThat(this.registry.scrape().lines()).hasSizeGreaterThan(180);
			int seconds = (int) Duration.ofNanos(System.nanoTime() - start).toSeconds();
			Mockito.verify(pool, Mockito.atLeastOnce()).snapshot();
			Mockito.verify(pool, Mockito.atMost(1 + seconds)).snapshot();
		}
	}

	@Test
	void metersStayFlatWhileFiveHundredAddressesRotateThroughTheRegistry() {
		metered(Applications.empty()).run((context) -> {
			TcpPool pool = follow(context.getBean(TcpPools.class));
			list(pool, Applications.idleFleet(0, 50));
			int meters = this.registry.getMeters().size();
			for (int first = 50; first < 500; first += 50) {
				list(pool, Applications.idleFleet(first, 50));
			}
			await().untilAsserted(() -> assertThat(this.registry.getMeters()).hasSize(meters));
			assertThat(this.registry.scrape()).contains("127.0.0.1:1499").doesNotContain("127.0.0.1:1449");
		});
	}

	@Test
	void onlySoManyInstancesGetMetersAndAFreedPlaceIsFilled() {
		metered(Applications.empty()).run((context) -> {
			TcpPool pool = follow(context.getBean(TcpPools.class));
			list(pool, Applications.idleFleet(1900, 100));
			Set<String> first = meteredAddresses();

			this.listed.set(Applications.idleFleet(0, 1999));
			pool.refreshInstances();
			await().untilAsserted(() -> {
				assertThat(this.registry.scrape()).contains("state=\"draining\"} 1999.0");
				assertThat(meteredAddresses()).hasSize(100).doesNotContain("127.0.0.1:2999");
			});
			assertThat(meteredAddresses()).filteredOn(first::contains).hasSize(99);
		});
	}

	@Test
	void anInstanceThatLeavesWithACallRunningLosesItsMetersWhenTheCallEnds() {
		this.listed.set(List.of(TcpInstance.of(this.server.address())));
		metered(Applications.empty()).withPropertyValues("tcp-pool.defaults.drain-timeout=60s").run((context) -> {
			TcpPool pool = follow(context.getBean(TcpPools.class));
			var call = pool.template().sendAndReceiveAsync("ignored");
			await().until(() -> !this.server.received().isEmpty());
			this.listed.set(Applications.idleFleet(0, 1));
			pool.refreshInstances();
			await().until(() -> meteredAddresses().size() == 2);
			call.cancel(false);
			await()
				.untilAsserted(() -> assertThat(this.registry.scrape()).doesNotContain(this.server.address() + "\""));
		});
	}

	@Test
	void aRemovedPoolTakesItsMetersAlongEvenIfAFilterRetaggedThem() {
		metered(Applications.empty())
			.withBean(MeterFilter.class, () -> MeterFilter.commonTags(Tags.of("region", "north")))
			.run((context) -> {
				TcpPools pools = context.getBean(TcpPools.class);
				pools.create("device", (builder) -> builder.addresses(this.server.address())).sendAndReceive("a");
				await().until(() -> !meteredAddresses().isEmpty());
				assertThat(this.registry.scrape()).contains("region=\"north\"");
				pools.remove("device");
				assertThat(this.registry.getMeters()).isEmpty();

				pools.create("device", (builder) -> builder.addresses(this.server.address()));
				assertThat(this.registry.get("tcp.pool.calls").tag("outcome", "success").functionCounter().count())
					.isZero();
			});
	}

	private ApplicationContextRunner metered(ApplicationContextRunner runner) {
		return runner.withBean(MeterRegistry.class, () -> this.registry)
			.withPropertyValues("management.metrics.use-global-registry=false")
			.withConfiguration(AutoConfigurations.of(MetricsAutoConfiguration.class,
					CompositeMeterRegistryAutoConfiguration.class));
	}

	private TcpPool follow(TcpPools pools) {
		pools.create("orders",
				(builder) -> builder.refreshInterval(Duration.ofMillis(100)).instanceSource(this.listed::get));
		return pools.pool("orders");
	}

	/** Changes the list, and waits for the meters to follow without any scrape. */
	private void list(TcpPool pool, List<TcpInstance> instances) {
		this.listed.set(instances);
		pool.refreshInstances();
		Set<String> addresses = instances.stream().map(TcpInstance::address).collect(Collectors.toSet());
		await().until(() -> meteredAddresses().equals(addresses));
	}

	private Set<String> meteredAddresses() {
		return this.registry.find("tcp.pool.instance.latency")
			.meters()
			.stream()
			.map(Meter::getId)
			.map((id) -> id.getTag("address"))
			.collect(Collectors.toSet());
	}

}
