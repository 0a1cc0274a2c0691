package dev.tcppool.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

import jakarta.annotation.PreDestroy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Configuration;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolBuilder;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.PATIENCE;
import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Calls that are made, or still running, while the application shuts down.
 */
class LastCallsTests {

	@AutoClose
	private final ScriptedServer server = ScriptedServer.start(Script.echo());

	private final ApplicationContextRunner application = Contexts.from()
		.orders("timeout=60s; pool.max-per-instance=1; addresses=" + this.server.address())
		.runner();

	@AfterEach
	void everyConnectionIsClosedInTheEnd() {
		await().until(() -> this.server.open() == 0);
	}

	@ParameterizedTest
	@ValueSource(classes = { WithTemplate.class, WithPools.class, WithProvider.class })
	void aBeanCanCallWhileItIsDestroyed(Class<?> bean) {
		this.application.withBean(bean).run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.server.received()).containsExactly("last");
	}

	@Test
	void soItCanAfterAPauseAndARestart() {
		this.application.withBean(WithTemplate.class).run((context) -> {
			context.pause();
			context.restart();
		});
		assertThat(this.server.received()).containsExactly("last");
	}

	@Test
	void soItCanIfTheContextIsClosedWhilePaused() {
		this.application.withBean(WithTemplate.class).withBean(Farewell.class).run((context) -> {
			context.pause();
			context.restart();
			context.pause();
			assertThat(context.getBean(TcpPools.class).pool("orders").snapshot().running()).isFalse();
		});
		assertThat(this.server.received()).endsWith("last", "BYE");
	}

	@Test
	void soItCanIfAnotherBeanFailsToStart() {
		this.application.withBean(WithTemplate.class)
			.withBean(Farewell.class)
			.withBean(CannotStart.class)
			.run((context) -> assertThat(context).getFailure().hasRootCauseMessage("the port is in use"));
		assertThat(this.server.received()).endsWith("last", "BYE");
	}

	@Test
	void aContextThatIsClosedWhilePausedCallsTheInstancesThatItKnew() {
		AtomicInteger lookups = new AtomicInteger();
		Contexts.from()
			.orders("timeout=60s; discovery.refresh-interval=10m")
			.runner()
			.withBean(DiscoveryClient.class, () -> Contexts.registry((id) -> {
				lookups.incrementAndGet();
				return List.of(this.server);
			}))
			.withBean(WithTemplate.class)
			.run((context) -> {
				context.getBean(PooledTcpTemplate.class).sendAndReceive("first");
				context.pause();
			});
		assertThat(this.server.received()).containsExactly("first", "last");
		assertThat(lookups).hasValue(1);
	}

	@Test
	void workThatTheExecutorsAwaitCanCall() {
		this.application
			.withConfiguration(
					AutoConfigurations.of(TaskExecutionAutoConfiguration.class, TaskSchedulingAutoConfiguration.class))
			.withPropertyValues("spring.task.execution.shutdown.await-termination=true",
					"spring.task.execution.shutdown.await-termination-period=60s",
					"spring.task.scheduling.shutdown.await-termination=true",
					"spring.task.scheduling.shutdown.await-termination-period=60s")
			.withBean(Progress.class)
			.withUserConfiguration(Tasks.class)
			.withBean(LateWork.class)
			// It would have the pools closed first, were the executors not waited for.
			.withBean(Farewell.class)
			.run((context) -> {
				context.getBean(LateWork.class).async();
				context.getBean(Progress.class).working.await();
			});
		assertThat(this.server.received()).contains("async", "scheduled").endsWith("BYE");
	}

	@Test
	void aCallThatIsRunningEndsBeforeAnyBeanIsDestroyed() {
		this.server.script(Script.silent());
		List<String> order = new CopyOnWriteArrayList<>();
		this.application.withBean("store", DisposableBean.class, () -> () -> order.add("destroyed")).run((context) -> {
			CompletableFuture<String> reply = context.getBean(PooledTcpTemplate.class).sendAndReceiveAsync("?");
			await().until(() -> this.server.received().size() == 1);
			PoolRegistry pools = context.getBean(PoolRegistry.class);
			CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
			await().until(() -> !pools.isRunning());
			await().during(Duration.ofMillis(200)).until(order::isEmpty);
			this.server.peers().get(0).write("done");
			assertThat(closed).succeedsWithin(PATIENCE);
			assertThat(reply).isCompletedWithValue("done");
		});
		assertThat(order).containsExactly("destroyed");
	}

	@Test
	void aCustomizerOutlastsThePoolsWhichOutlastTheirCallers() {
		this.application.withBean(WithTemplate.class)
			.withBean(Farewell.class)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.server.received()).containsExactly("last", "BYE");
	}

	@Test
	void aCallerThatACustomizerNeedsCanCallToo() {
		this.application.withBean(WithPools.class)
			.withBean(NeedsCaller.class)
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.server.received()).containsExactly("last");
	}

	@Test
	void theRegistryIsNotAskedOnceItsClientMayHaveBeenDestroyed() {
		AtomicInteger lookups = new AtomicInteger();
		List<Integer> counted = new CopyOnWriteArrayList<>();
		Contexts.from()
			.orders("timeout=60s; discovery.refresh-interval=100ms")
			.runner()
			.withBean(DiscoveryClient.class, () -> Contexts.registry((id) -> {
				lookups.incrementAndGet();
				return List.of(this.server);
			}))
			.withBean(WithProvider.class)
			.withBean("slow", DisposableBean.class, () -> () -> {
				int before = lookups.get();
				await().pollDelay(Duration.ofMillis(600)).until(() -> counted.add(lookups.get() - before));
			})
			.run((context) -> context.getBean(PooledTcpTemplate.class).sendAndReceive("first"));
		assertThat(counted).singleElement().satisfies((count) -> assertThat(count).as("one under way").isLessThan(2));
		assertThat(this.server.received()).containsExactly("first", "last");
	}

	record WithTemplate(PooledTcpTemplate orders) {

		@PreDestroy
		void last() {
			this.orders.sendAndReceive("last");
		}

	}

	record WithPools(TcpPools pools) {

		@PreDestroy
		void last() {
			this.pools.get("orders").sendAndReceive("last");
		}

	}

	record WithProvider(ObjectProvider<PooledTcpTemplate> orders) {

		@PreDestroy
		void last() {
			this.orders.getObject().sendAndReceive("last");
		}

	}

	record NeedsCaller(WithPools caller) implements TcpPoolCustomizer {

		@Override
		public void customize(TcpPoolBuilder pool) {
		}

	}

	static class Farewell implements TcpPoolCustomizer {

		private volatile String word = "BYE";

		@Override
		public void customize(TcpPoolBuilder pool) {
			pool.farewell((connection) -> connection.sendAndReceive(this.word));
		}

		@PreDestroy
		void forget() {
			this.word = "destroyed";
		}

	}

	static class CannotStart implements SmartLifecycle {

		@Override
		public void start() {
			throw new IllegalStateException("the port is in use");
		}

		@Override
		public void stop() {
		}

		@Override
		public boolean isRunning() {
			return false;
		}

	}

	@Configuration(proxyBeanMethods = false)
	@EnableAsync
	@EnableScheduling
	static class Tasks {

	}

	static class Progress {

		private final CountDownLatch working = new CountDownLatch(2);

	}

	/** Calls a while after the lifecycle has stopped. */
	static class LateWork {

		private final PoolRegistry pools;

		private final Progress progress;

		LateWork(PoolRegistry pools, Progress progress) {
			this.pools = pools;
			this.progress = progress;
		}

		@Async
		void async() {
			call("async");
		}

		@Scheduled(fixedDelay = 3_600_000)
		void scheduled() {
			call("scheduled");
		}

		private void call(String request) {
			this.progress.working.countDown();
			await().during(Duration.ofMillis(300)).until(() -> !this.pools.isRunning());
			this.pools.get("orders").sendAndReceive(request);
		}

	}

}
