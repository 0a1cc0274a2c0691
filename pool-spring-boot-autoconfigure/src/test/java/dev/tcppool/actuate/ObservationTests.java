package dev.tcppool.actuate;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;

import brave.Span;
import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.handler.DefaultTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.Ordered;

import dev.tcppool.ConversionException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpCallInterceptor;
import dev.tcppool.TcpPools;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

class ObservationTests {

	private final List<MutableSpan> spans = new CopyOnWriteArrayList<>();

	private final CountDownLatch release = new CountDownLatch(1);

	@AutoClose
	private final ScriptedServer server = ScriptedServer.start(Script.each((peer, request) -> {
		if (request.equals("held")) {
			this.release.await();
		}
		peer.write(request);
	}));

	@AutoClose
	private final Tracing brave = Tracing.newBuilder().addSpanHandler(new SpanHandler() {
		@Override
		public boolean end(brave.propagation.TraceContext context, MutableSpan span, Cause cause) {
			return ObservationTests.this.spans.add(span);
		}
	}).build();

	private final Tracer tracer = new BraveTracer(this.brave.tracer(),
			new BraveCurrentTraceContext(this.brave.currentTraceContext()));

	private final ObservationRegistry observations = ObservationRegistry.create();

	@AfterEach
	void releaseTheServer() {
		this.release.countDown();
	}

	@Test
	void everyKindOfCallIsOneClientSpanInTheCallersTrace() {
		traced().run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class)
				.withTimeout(Duration.ofMinutes(1))
				.withRoutingKey("key")
				.withPriority(1)
				.withInstance(this.server.address())
				.idempotent();
			Observation.createNotStarted("checkout", this.observations).observe(() -> {
				assertThat(template.sendAndReceive("a")).isEqualTo("a");
				assertThat(template.sendAndReceiveAsync("b").join()).isEqualTo("b");
				assertThat(template.exchangeAsync("c", String.class).join().body()).isEqualTo("c");
				assertThat(template.<String>execute((connection) -> connection.sendAndReceive("d"))).isEqualTo("d");
				template.send("e");
				template.sendAsync("f").join();
			});
			assertThat(this.spans).extracting(MutableSpan::name)
				.containsExactly("orders request", "orders request", "orders request", "orders execute", "orders send",
						"orders send", "checkout");
			assertThat(this.spans.subList(0, 6)).allSatisfy((span) -> {
				assertThat(span.kind()).isEqualTo(Span.Kind.CLIENT);
				assertThat(span.parentId()).isEqualTo(this.spans.get(6).id());
				assertThat(span.tags()).contains(entry("pool", "orders"), entry("outcome", "success"));
			});
			assertThat(this.spans.subList(0, 4)).extracting((span) -> span.tag("address"))
				.containsOnly(this.server.address());
		});
	}

	@Test
	void aCallbackOnAnotherThreadIsInTheCallsTrace() {
		traced().run((context) -> {
			CompletableFuture<String> seen = context.getBean(PooledTcpTemplate.class)
				.sendAndReceiveAsync("held")
				.thenApply((reply) -> this.tracer.currentSpan().context().traceId());
			assertThat(this.tracer.currentSpan()).isNull();
			this.release.countDown();
			// Not join, which may run the callback on this thread.
			await().until(seen::isDone);
			assertThat(seen).isCompletedWithValue(this.spans.get(0).traceId());
		});
	}

	@Test
	void futuresEndWhileTheirCallbacksWaitForAThreadAndThoseStayInTheTrace() {
		traced().withPropertyValues("tcp-pool.services.orders.mode=pipelined").run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class).withTimeout(Duration.ofMinutes(1));
			CompletableFuture<Void> free = new CompletableFuture<>();
			List<CompletableFuture<String>> calls = Stream.generate(() -> template.sendAndReceiveAsync("held"))
				.limit(1200)
				.toList();
			List<CompletableFuture<Boolean>> traced = calls.stream().map((call) -> call.thenApply((reply) -> {
				free.join();
				return this.tracer.currentSpan() != null;
			})).toList();
			this.release.countDown();
			try {
				await().until(() -> calls.stream().allMatch(CompletableFuture::isDone));
			}
			finally {
				free.complete(null);
			}
			await().until(() -> traced.stream().allMatch(CompletableFuture::isDone));
			assertThat(traced).allMatch(CompletableFuture::join);
		});
	}

	@Test
	void aFailureIsOnTheSpanAndReachesTheCallerUnwrapped() {
		traced().run((context) -> {
			PooledTcpTemplate hasty = context.getBean(PooledTcpTemplate.class).withTimeout(Duration.ofMillis(50));
			assertThatExceptionOfType(TcpTimeoutException.class).isThrownBy(() -> hasty.sendAndReceive("held"));
			assertThat(hasty.sendAndReceiveAsync("held").handle((reply, failure) -> failure).join())
				.isInstanceOf(TcpTimeoutException.class);
			assertThat(this.spans).hasSize(2).allSatisfy((span) -> {
				assertThat(span.error()).isInstanceOf(TcpTimeoutException.class);
				assertThat(span.tag("outcome")).isEqualTo("timeout");
			});
		});
	}

	@Test
	void aCallThatThrowsBeforeItHasAFutureStillEndsItsSpan() {
		traced().run((context) -> {
			assertThatThrownBy(() -> context.getBean(PooledTcpTemplate.class).execute((connection) -> {
				throw new AssertionError("mine");
			})).hasMessage("mine");
			assertThat(this.spans).extracting((span) -> span.tag("outcome")).containsExactly("error");
			assertThat(this.tracer.currentSpan()).isNull();
		});
	}

	@Test
	void waitingForACallOnAnIoThreadIsStillRefused() {
		traced().withPropertyValues("tcp-pool.services.orders.callbacks=io-thread").run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			CompletableFuture<String> held = template.sendAndReceiveAsync("held");
			List<CompletableFuture<String>> nested = List.of(
					held.thenApply((reply) -> template.sendAndReceiveAsync("a").join()),
					held.thenApply((reply) -> template.sendAndReceiveAsync("b").thenApply(String::strip).join()));
			this.release.countDown();
			await().until(() -> nested.stream().allMatch(CompletableFuture::isDone));
			assertThat(nested).allSatisfy((call) -> assertThatThrownBy(call::join).hasMessageContaining("I/O thread"));
		});
	}

	static Stream<Named<Consumer<CompletableFuture<String>>>> endings() {
		return Stream.of(Named.of("cancel", (call) -> call.cancel(true)),
				Named.of("complete", (call) -> call.complete("mine")),
				Named.of("orTimeout", (call) -> call.orTimeout(1, TimeUnit.MILLISECONDS)),
				Named.of("completeAsync", (call) -> call.completeAsync(() -> "mine", Runnable::run)));
	}

	@ParameterizedTest
	@MethodSource("endings")
	void aQueuedCallThatItsCallerEndsIsNeverWritten(Consumer<CompletableFuture<String>> ending) {
		traced().withPropertyValues("tcp-pool.services.orders.pool.max-per-instance=1").run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			CompletableFuture<String> first = template.sendAndReceiveAsync("held");
			CompletableFuture<String> queued = template.sendAndReceiveAsync("never");
			ending.accept(queued);
			await().until(queued::isDone);
			this.release.countDown();
			assertThat(first.join()).isEqualTo("held");
			template.sendAndReceive("last");
			assertThat(this.server.received()).containsExactly("held", "last");
			assertThat(this.spans).extracting((span) -> span.tag("outcome"))
				.containsExactly("cancelled", "success", "success");
		});
	}

	@Test
	void aBeanGivesTimersWithoutTracingAndTheyGoWithTheirPool() {
		MeterRegistry meters = new SimpleMeterRegistry();
		this.observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
		ApplicationContextRunner untraced = Applications.calling(this.server)
			.withBean(TcpPoolObservations.class, () -> new TcpPoolObservations(this.observations));
		untraced.run((context) -> {
			context.getBean(TcpPoolMetrics.class).bindTo(meters);
			context.getBean(PooledTcpTemplate.class).sendAndReceive("a");
			assertThat(meters.get("tcp.pool.call").tag("outcome", "success").timer().count()).isOne();
			context.getBean(TcpPools.class).remove("orders");
			assertThat(meters.getMeters()).isEmpty();
		});
	}

	@Test
	void withoutARealTracerCallsAreNotObserved() {
		MeterRegistry meters = new SimpleMeterRegistry();
		this.observations.observationConfig().observationHandler(new DefaultMeterObservationHandler(meters));
		ApplicationContextRunner plain = Applications.calling(this.server)
			.withBean(ObservationRegistry.class, () -> this.observations);
		for (ApplicationContextRunner runner : List.of(plain, plain.withBean(Tracer.class, () -> Tracer.NOOP))) {
			runner.run((context) -> {
				assertThat(context.getBean(PooledTcpTemplate.class).sendAndReceive("a")).isEqualTo("a");
				assertThat(context.getBeanProvider(TcpCallInterceptor.class).stream()).isEmpty();
				assertThat(meters.getMeters()).isEmpty();
			});
		}
	}

	@Test
	void thePoolsOwnTemplateIsTracedToo() {
		traced().run((context) -> {
			context.getBean(TcpPools.class).pool("orders").template().sendAndReceive("a");
			assertThat(this.spans).extracting(MutableSpan::name).containsExactly("orders request");
		});
	}

	@Test
	void anInterceptorCanPutTheIdsOfTheCallsSpanIntoTheMessage() {
		traced().withUserConfiguration(TraceIds.class).run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			List<String> echoed = List.of(template.sendAndReceive("a"), template.sendAndReceiveAsync("a").join(),
					template.execute((connection) -> connection.sendAndReceive("a")));
			assertThat(echoed).containsExactlyElementsOf(
					this.spans.stream().map((span) -> "00-" + span.traceId() + "-" + span.id() + "-01 a").toList());
		});
	}

	@Test
	void evenTheFirstInterceptorSeesTheEndInsideTheSpan() {
		List<String> seen = new CopyOnWriteArrayList<>();
		TcpCallInterceptor first = (
				call) -> call.onEnd((result) -> seen.add(this.tracer.currentSpan().context().spanId())).proceed();
		traced()
			.withBean(TcpCallInterceptor.class, () -> first,
					(bean) -> bean.setAttribute(AbstractBeanDefinition.ORDER_ATTRIBUTE, Ordered.HIGHEST_PRECEDENCE))
			.run((context) -> {
				context.getBean(PooledTcpTemplate.class).sendAndReceive("a");
				context.getBean(PooledTcpTemplate.class).sendAndReceiveAsync("b").join();
				assertThat(seen).hasSize(2).isEqualTo(this.spans.stream().map(MutableSpan::id).toList());
			});
	}

	@Test
	void aReplyThatCannotBeConvertedIsAnErrorOnTheSpan() {
		traced().run((context) -> {
			assertThatExceptionOfType(ConversionException.class)
				.isThrownBy(() -> context.getBean(PooledTcpTemplate.class).sendAndReceive("text", Integer.class));
			assertThat(this.spans.get(0).tags()).contains(entry("outcome", "error"),
					entry("address", this.server.address()));
		});
	}

	@Test
	void aConventionBeanChangesTheTags() {
		traced().withUserConfiguration(Priorities.class).run((context) -> {
			context.getBean(PooledTcpTemplate.class).withPriority(7).sendAndReceive("a");
			assertThat(this.spans.get(0).tags()).contains(entry("priority", "7"), entry("outcome", "success"));
		});
	}

	private ApplicationContextRunner traced() {
		this.observations.observationConfig()
			.observationHandler(new FirstMatchingCompositeObservationHandler(
					new PropagatingSenderTracingObservationHandler<>(this.tracer, new BravePropagator(this.brave)),
					new DefaultTracingObservationHandler(this.tracer)));
		return Applications.calling(this.server)
			.withBean(Tracer.class, () -> this.tracer)
			.withBean(ObservationRegistry.class, () -> this.observations);
	}

	@Configuration(proxyBeanMethods = false)
	static class TraceIds {

		@Bean
		TcpCallInterceptor traceIds(Tracer tracer) {
			return (call) -> {
				TraceContext span = tracer.currentSpan().context();
				String flags = Boolean.TRUE.equals(span.sampled()) ? "01" : "00";
				String traceParent = String.join("-", "00", span.traceId(), span.spanId(), flags);
				byte[] ids = (traceParent + " ").getBytes(StandardCharsets.US_ASCII);
				return call
					.mapRequest((body) -> ByteBuffer.allocate(ids.length + body.length).put(ids).put(body).array())
					.proceed();
			};
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Priorities {

		@Bean
		TcpCallObservationConvention priorityTag() {
			return new TcpCallObservationConvention() {
				@Override
				public KeyValues getLowCardinalityKeyValues(TcpCallObservationContext context) {
					int priority = context.getCall().options().priority();
					return super.getLowCardinalityKeyValues(context).and("priority", String.valueOf(priority));
				}
			};
		}

	}

}
