package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicReference;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Mockito;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.cloud.client.discovery.event.InstanceRegisteredEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.Order;

import dev.tcppool.PoolClosedException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstanceEvent;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.actuate.PoolInstrumentation;
import dev.tcppool.balance.LoadBalancer;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static dev.tcppool.autoconfigure.Contexts.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

class TcpPoolAutoConfigurationTests {

	@AutoClose
	private final ScriptedServer first = Contexts.answering("first");

	@AutoClose
	private final ScriptedServer second = Contexts.answering("second");

	@AutoClose
	private final ScriptedServer echo = ScriptedServer.start(Script.echo());

	private final Contexts twoServices = Contexts.from()
		.orders("addresses=" + this.first.address())
		.properties("tcp-pool.services.card-host.addresses=" + this.second.address());

	@Test
	void aServiceIsLookedUpUnderItsNameOrItsServiceId() {
		Contexts.from()
			.yaml("tcp-pool.services: { orders: , cards: { service-id: BANK } }")
			.runner()
			.withBean(DiscoveryClient.class,
					() -> Contexts.registry(Map.of("orders", List.of(this.first), "BANK", List.of(this.second))::get))
			.run((context) -> {
				assertThat(call(context, "orders")).isEqualTo("first");
				assertThat(call(context, "cards")).isEqualTo("second");
			});
	}

	@Test
	void theServicesNameQualifiesItsTemplateEvenIfAnotherBeanHasThatName() {
		this.twoServices.runner()
			.withBean("orders", String.class, () -> "unrelated")
			.withBean(Callers.class)
			.run((context) -> {
				Callers callers = context.getBean(Callers.class);
				assertThat(callers.one().sendAndReceive("?")).isEqualTo("first");
				assertThat(callers.other().sendAndReceive("?")).isEqualTo("second");
				assertThat(callers.other()).isSameAs(context.getBean("cardHostTcpTemplate"))
					.isSameAs(context.getBean("card-hostTcpTemplate"))
					.isSameAs(context.getBean(TcpPools.class).get("card-host"));
			});
	}

	@Test
	void theApplicationsOwnTemplateTakesThePlaceOfOurs() {
		PooledTcpTemplate own = Mockito.mock(PooledTcpTemplate.class);
		this.twoServices.runner()
			.withBean("ordersTcpTemplate", PooledTcpTemplate.class, () -> own)
			.withBean(Callers.class)
			.run((context) -> assertThat(context.getBean(Callers.class).one()).isSameAs(own));
	}

	@ParameterizedTest
	@CsvSource({ "false, 0", "off, 0", "yes, 2", "'', 2" })
	void enabledSwitchesEveryBean(String enabled, int templates) {
		this.twoServices.variables("TCPPOOL_ENABLED=" + enabled).runner().run((context) -> {
			assertThat(context.getBeansOfType(PooledTcpTemplate.class)).hasSize(templates);
			assertThat(context.getBeansOfType(TcpPools.class)).hasSize(templates / 2);
		});
	}

	@Test
	void customizersApplyAfterThePropertiesInTheirOrder() {
		this.twoServices.runner()
			.withBean(ScriptedServer.class, () -> this.echo)
			.withUserConfiguration(OrderedCustomizers.class)
			.run((context) -> {
				assertThat(call(context, "orders")).isEqualTo("?");
				assertThat(call(context, "card-host")).isEqualTo("second");
			});
	}

	@Test
	void aLoadBalancerBeanIsTheDefaultUnlessAServiceNamesIt() {
		Set<String> uses = ConcurrentHashMap.newKeySet();
		this.twoServices.orders("load-balancer=special")
			.runner()
			.withBean("special", LoadBalancer.class, () -> noting("special", uses))
			.withBean("general", LoadBalancer.class, () -> noting("general", uses))
			.run((context) -> {
				call(context, "orders");
				call(context, "card-host");
				assertThat(uses).containsExactlyInAnyOrder("special for orders", "general for card-host");
			});
	}

	@Test
	void ofTwoUnnamedLoadBalancersOneMustBePrimary() {
		Set<String> uses = ConcurrentHashMap.newKeySet();
		ApplicationContextRunner runner = this.twoServices.runner()
			.withBean("a", LoadBalancer.class, () -> noting("a", uses));
		assertThat(Contexts.report(runner.withBean("b", LoadBalancer.class, () -> noting("b", uses))))
			.contains("load-balancer is missing", "[a, b]", "@Primary");
		runner.withBean("b", LoadBalancer.class, () -> noting("b", uses), (definition) -> definition.setPrimary(true))
			.run((context) -> {
				call(context, "orders");
				assertThat(uses).contains("b for orders").noneMatch((use) -> use.startsWith("a"));
			});
	}

	@Test
	void futuresCompleteOnTheNamedExecutor() {
		BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
		this.twoServices.orders("callbacks=mine")
			.runner()
			.withBean("mine", Executor.class, () -> tasks::add)
			.run((context) -> {
				CompletableFuture<String> reply = context.getBean(TcpPools.class)
					.get("orders")
					.sendAndReceiveAsync("?");
				await().until(() -> !tasks.isEmpty());
				assertThat(reply).isNotDone();
				tasks.forEach(Runnable::run);
				assertThat(reply).isCompletedWithValue("first");
			});
	}

	@ParameterizedTest
	@CsvSource({ "executor, tcp-pool-callback-", "io-thread, tcp-pool-io-" })
	void futuresCompleteOnTheLibrarysThreadsOfTheChosenKind(String callbacks, String thread) {
		CompletableFuture<String> answer = new CompletableFuture<>();
		try (ScriptedServer server = ScriptedServer.start(Script.replying((request) -> answer.join()))) {
			Contexts.from()
				.orders("addresses=" + server.address() + "; timeout=60s; callbacks=" + callbacks)
				.runner()
				.run((context) -> {
					CompletableFuture<String> completer = context.getBean(PooledTcpTemplate.class)
						.sendAndReceiveAsync("?")
						.thenApply((reply) -> Thread.currentThread().getName());
					answer.complete("!");
					await().until(completer::isDone);
					assertThat(completer.join()).startsWith(thread);
				});
		}
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 3 })
	void poolsAreSpreadOverTheGivenNumberOfIoThreads(int count) {
		Set<Thread> threads = ConcurrentHashMap.newKeySet();
		LoadBalancer noting = (pool) -> (candidates, key) -> {
			threads.add(Thread.currentThread());
			return candidates.get(0);
		};
		Contexts.from()
			.properties("tcp-pool.io-threads=" + count, "tcp-pool.defaults.addresses=" + this.echo.address())
			.yaml("tcp-pool.services: { a: , b: , c: , d: }")
			.runner()
			.withBean(LoadBalancer.class, () -> noting)
			.run((context) -> {
				List.of("a", "b", "c", "d").forEach((service) -> call(context, service));
				assertThat(threads).hasSize(count);
			});
	}

	@Test
	void thePortComesFromTheConfiguredMetadataKey() {
		DiscoveryClient registry = Mockito.mock(DiscoveryClient.class);
		Map<String, String> metadata = Map.of("tcp-port", "" + this.first.port(), "iso", "" + this.second.port());
		Mockito.when(registry.getInstances("orders"))
			.thenReturn(List
				.of(new DefaultServiceInstance(null, "orders", "127.0.0.1", this.echo.port(), false, metadata)));
		Contexts.from()
			.orders("discovery.port-metadata-key=iso")
			.runner()
			.withBean(DiscoveryClient.class, () -> registry)
			.run((context) -> assertThat(call(context, "orders")).isEqualTo("second"));
	}

	@Test
	void objectsGoThroughTheApplicationsJsonMapper() {
		Contexts.from()
			.orders("addresses=" + this.echo.address())
			.runner()
			.withBean(JsonMapper.class,
					() -> JsonMapper.builder().propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE).build())
			.run((context) -> {
				assertThat(context.getBean(PooledTcpTemplate.class).sendAndReceive(new Purchase(7), Purchase.class))
					.isEqualTo(new Purchase(7));
				assertThat(this.echo.received()).containsExactly("{\"item_count\":7}");
			});
	}

	@Test
	void springCloudsEventsCauseALookupAndInstanceEventsArePublished() {
		AtomicReference<ScriptedServer> listed = new AtomicReference<>(this.first);
		Contexts.from()
			.orders("discovery.refresh-interval=1h")
			.runner()
			.withBean(DiscoveryClient.class, () -> Contexts.registry((id) -> List.of(listed.get())))
			.withBean(Joins.class)
			.run((context) -> {
				List<String> joined = context.getBean(Joins.class).addresses;
				await().until(() -> joined.contains(this.first.address()));
				listed.set(this.second);
				context.publishEvent(new HeartbeatEvent(this, 1));
				await().until(() -> joined.contains(this.second.address()));
				listed.set(this.echo);
				context.publishEvent(new InstanceRegisteredEvent<>(this, "registration"));
				await().until(() -> joined.contains(this.echo.address()));
			});
	}

	@Test
	void aPoolMadeAtRunTimeGetsTheDefaultsCustomizersAndInstrumentation() {
		List<String> notes = new CopyOnWriteArrayList<>();
		Contexts.from()
			.properties("tcp-pool.defaults.pool.min-per-instance=3", "tcp-pool.defaults.health.critical=false",
					"tcp-pool.defaults.weights[0].address=" + this.second.address())
			.runner()
			.withBean(TcpPoolCustomizer.class, () -> (pool) -> notes.add("customized " + pool.name()))
			.withBean(PoolInstrumentation.class, () -> new Noting(notes))
			.run((context) -> {
				PoolRegistry pools = context.getBean(PoolRegistry.class);
				PooledTcpTemplate template = pools.create("late", (pool) -> pool.addresses(this.first.address()));
				await().until(() -> this.first.open() == 3);
				assertThat(template).isSameAs(pools.get("late")).isSameAs(pools.pool("late").template());
				assertThat(pools.isCritical("late", true)).isFalse();
				assertThat(pools.remove("late")).isTrue();
				assertThat(pools.remove("late")).isFalse();
				assertThat(pools.names()).isEmpty();
				assertThat(notes).containsExactly("customized late", "added late", "removed late");
				assertThatExceptionOfType(PoolClosedException.class).isThrownBy(() -> template.sendAndReceive("?"));
				await().until(() -> this.first.open() == 0);
			});
	}

	@Test
	void aRefusedPoolLeavesNothingBehind() {
		this.twoServices.runner().run((context) -> {
			TcpPools pools = context.getBean(TcpPools.class);
			assertThatIllegalArgumentException()
				.isThrownBy(() -> pools.create("orders", (pool) -> pool.addresses(this.echo.address())))
				.withMessageContaining("already a pool 'orders'");
			assertThatIllegalArgumentException()
				.isThrownBy(() -> pools.create("late", (pool) -> pool.addresses(this.echo.address()).maxPerInstance(0)))
				.withMessageContaining("late.pool.max-per-instance");
			assertThatIllegalArgumentException().isThrownBy(() -> pools.get("late"))
				.withMessageContaining("[card-host, orders]");
			assertThat(call(context, "orders")).isEqualTo("first");
			assertThat(this.echo.accepted()).isZero();
		});
	}

	@Test
	void customizersAndInstrumentationMayDependOnThePools() {
		this.twoServices.runner()
			.withUserConfiguration(NeedsPools.class)
			.withBean(Callers.class)
			.run((context) -> assertThat(call(context, "orders")).isEqualTo("first"));
	}

	private static LoadBalancer noting(String name, Set<String> uses) {
		return (pool) -> {
			uses.add(name + " for " + pool.service());
			return (candidates, key) -> candidates.get(0);
		};
	}

	record Callers(@Qualifier("orders") PooledTcpTemplate one, @Qualifier("card-host") PooledTcpTemplate other) {
	}

	record Purchase(int itemCount) {
	}

	record Noting(List<String> notes) implements PoolInstrumentation {

		@Override
		public void added(TcpPool pool) {
			this.notes.add("added " + pool.name());
		}

		@Override
		public void removed(TcpPool pool) {
			this.notes.add("removed " + pool.name());
		}

	}

	static class Joins {

		final List<String> addresses = new CopyOnWriteArrayList<>();

		@EventListener
		void on(TcpInstanceEvent event) {
			if (event.type() == TcpInstanceEvent.Type.JOINED) {
				this.addresses.add(event.instance());
			}
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class OrderedCustomizers {

		@Bean
		@Order(2)
		TcpPoolCustomizer later(ScriptedServer server) {
			return TcpPoolCustomizer.forService("orders", (pool) -> pool.addresses(server.address()));
		}

		@Bean
		@Order(1)
		TcpPoolCustomizer earlier() {
			return TcpPoolCustomizer.forService("orders", (pool) -> pool.instanceSource(List::of));
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class NeedsPools {

		@Bean
		TcpPoolCustomizer customizer(TcpPools pools) {
			return (pool) -> assertThat(pools.names()).contains(pool.name());
		}

		@Bean
		PoolInstrumentation instrumentation(TcpPools pools) {
			assertThat(pools.names()).hasSize(2);
			return new PoolInstrumentation() {

				@Override
				public void added(TcpPool pool) {
					assertThat(pools.pool(pool.name())).isSameAs(pool);
				}

			};
		}

	}

}
