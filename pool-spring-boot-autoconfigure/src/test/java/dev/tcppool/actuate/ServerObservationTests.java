package dev.tcppool.actuate;

import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

import brave.Span;
import brave.Tracing;
import brave.handler.MutableSpan;
import brave.handler.SpanHandler;
import brave.propagation.TraceContext;
import io.micrometer.common.KeyValues;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationHandler.FirstMatchingCompositeObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.brave.bridge.BraveCurrentTraceContext;
import io.micrometer.tracing.brave.bridge.BravePropagator;
import io.micrometer.tracing.brave.bridge.BraveTracer;
import io.micrometer.tracing.brave.bridge.W3CPropagation;
import io.micrometer.tracing.handler.PropagatingReceiverTracingObservationHandler;
import io.micrometer.tracing.handler.PropagatingSenderTracingObservationHandler;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.micrometer.observation.autoconfigure.ObservationAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import dev.tcppool.TcpPools;
import dev.tcppool.autoconfigure.TcpServerAutoConfiguration;
import dev.tcppool.autoconfigure.TcpServerObservationAutoConfiguration;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.server.TcpServerBuilder;
import dev.tcppool.server.TcpServerCustomizer;
import dev.tcppool.testing.Client;
import dev.tcppool.testing.Docs;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

class ServerObservationTests {

	private static final String DISTRIBUTION = "management.metrics.distribution.";

	private final List<MutableSpan> spans = new CopyOnWriteArrayList<>();

	@AutoClose
	private final Tracing brave = Tracing.newBuilder()
		.traceId128Bit(true)
		.supportsJoin(false)
		.propagationFactory(new W3CPropagation())
		.addSpanHandler(new SpanHandler() {
			@Override
			public boolean end(TraceContext context, MutableSpan span, Cause cause) {
				return ServerObservationTests.this.spans.add(span);
			}
		})
		.build();

	private final Tracer tracer = new BraveTracer(this.brave.tracer(),
			new BraveCurrentTraceContext(this.brave.currentTraceContext()));

	/** Answers with the id of the span that it runs in. */
	private final TcpHandler handler = TcpHandler.text((request) -> {
		if (request.endsWith("fail")) {
			throw new IllegalStateException();
		}
		return (this.tracer.currentSpan() != null) ? this.tracer.currentSpan().context().spanId() : "no span";
	}).onError((request, failure) -> Client.bytes("sorry"));

	@Test
	void theHandlerRunsInAServerSpanThatContinuesTheCallersTrace() {
		traced().withUserConfiguration(ObservationTests.TraceIds.class, Traces.class).run((context) -> {
			String inHandler = context.getBean(TcpPools.class)
				.create("orders", (pool) -> pool.addresses("127.0.0.1:" + port(context)))
				.sendAndReceive("tea");
			await().until(() -> this.spans.size() == 2);
			MutableSpan served = this.spans.get(0);
			MutableSpan called = this.spans.get(1);
			assertThat(served.kind()).isEqualTo(Span.Kind.SERVER);
			assertThat(served.name()).isEqualTo("shop handle");
			assertThat(served.id()).isEqualTo(inHandler);
			assertThat(served.traceId()).isEqualTo(called.traceId());
			assertThat(served.parentId()).isEqualTo(called.id());
			assertThat(served.tags()).contains(entry("server", "shop"), entry("outcome", "success"),
					entry("client.address", "127.0.0.1"));
		});
	}

	@Test
	void aRequestWithoutValidIdsStartsItsOwnTraceAndAnAnsweredFailureIsAnError() {
		traced().withUserConfiguration(Traces.class).run((context) -> {
			try (Client client = new Client(port(context))) {
				assertThat(client.send("short", "x".repeat(60) + "fail").receive(2)).last().isEqualTo("sorry");
			}
			assertThat(this.spans).extracting((span) -> span.tag("outcome")).containsExactly("success", "error");
			assertThat(this.spans).extracting(MutableSpan::parentId).containsOnlyNulls();
			assertThat(this.spans.get(1).error()).isInstanceOf(IllegalStateException.class);
		});
	}

	@Test
	void aConventionBeanChangesTheTags() {
		traced().withBean(TcpRequestObservationConvention.class, () -> new TcpRequestObservationConvention() {
			@Override
			public KeyValues getLowCardinalityKeyValues(TcpRequestObservationContext context) {
				return KeyValues.of("size", String.valueOf(context.getRequest().length));
			}
		}).run((context) -> {
			call(context);
			assertThat(this.spans.get(0).tags()).containsEntry("size", "3").doesNotContainKey("outcome");
		});
	}

	@Test
	void theManualsPropertyGivesAHistogramWithoutTracing() {
		metered().withClassLoader(new FilteredClassLoader(Tracer.class))
			.withPropertyValues(Docs.block("docs/reference/monitoring.md", "properties", "histogram").strip())
			.run((context) -> {
				call(context);
				assertThat(context.getBean(PrometheusMeterRegistry.class).scrape()).contains(
						"tcp_server_request_seconds_bucket{error=\"none\",outcome=\"success\",server=\"shop\",le=\"+Inf\"} 1",
						"tcp_server_requests_total");
			});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			value = { "percentiles-histogram.tcp.server=true|_bucket", "percentiles-histogram.tcp=true|_bucket",
					"percentiles-histogram.all=true|_bucket", "percentiles-histogram[tcp.server.request]=true|_bucket",
					"slo.tcp.server.request=7ms,1s|le=\"0.007\"", "slo.tcp.server.request[0]=7ms|le=\"0.007\"",
					"percentiles.tcp.server.request=0.5,0.99|quantile=\"0.99\"" })
	void everyWayOfAskingBootForADistributionGivesOne(String property, String expected) {
		metered().withPropertyValues(DISTRIBUTION + property).run((context) -> {
			call(context);
			assertThat(context.getBean(PrometheusMeterRegistry.class).scrape().lines())
				.anyMatch((line) -> line.startsWith("tcp_server_request_seconds") && line.contains(expected));
		});
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void askingForAHistogramOfTheMeterThatCannotHaveOneNamesTheRightKey(CapturedOutput output) {
		metered().withPropertyValues(DISTRIBUTION + "percentiles-histogram.tcp.server.handler=true")
			.run((context) -> assertThat(output).contains(DISTRIBUTION + "percentiles-histogram.tcp.server.request"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "percentiles-histogram.http.server.requests=true", "slo.tcp.serv=1s",
			"percentiles-histogram.all=true percentiles-histogram.tcp.server=false" })
	void nothingIsObservedUnlessTheApplicationAsks(String properties) {
		metered().withBean(Tracer.class, () -> Tracer.NOOP)
			.withPropertyValues(Stream.of(properties.split(" ")).map(DISTRIBUTION::concat).toArray(String[]::new))
			.run((context) -> {
				call(context);
				assertThat(context.getBean(MeterRegistry.class).find(TcpServerObservations.NAME).meters()).isEmpty();
			});
	}

	@Test
	void aServerOfOnesOwnGetsMetersAndTheConfiguredOneKeepsIts() {
		metered().withPropertyValues(DISTRIBUTION + "percentiles-histogram.tcp.server.request=true")
			.withUserConfiguration(OwnServer.class)
			.run((context) -> {
				call(context);
				MeterRegistry meters = context.getBean(MeterRegistry.class);
				assertThat(meters.get(TcpServerObservations.NAME).tag("server", "own").timer().count()).isOne();
				assertThat(meters.get("tcp.server.accepted").meters()).map((meter) -> meter.getId().getTag("server"))
					.containsExactlyInAnyOrder("own", "shop");
			});
	}

	private static int port(ApplicationContext context) {
		return context.getBean(TcpServer.class).port();
	}

	private static void call(ApplicationContext context) throws Exception {
		try (Client client = new Client(port(context))) {
			client.call("tea");
		}
	}

	private ApplicationContextRunner serving() {
		return Applications.empty()
			.withConfiguration(AutoConfigurations.of(TcpServerAutoConfiguration.class,
					TcpServerObservationAutoConfiguration.class))
			.withPropertyValues("tcp-pool.servers.shop.port=0", "tcp-pool.servers.shop.address=127.0.0.1")
			.withBean("shop", TcpHandler.class, () -> this.handler);
	}

	private ApplicationContextRunner metered() {
		return serving()
			.withConfiguration(
					AutoConfigurations.of(MetricsAutoConfiguration.class, ObservationAutoConfiguration.class))
			.withBean(PrometheusMeterRegistry.class, () -> new PrometheusMeterRegistry(PrometheusConfig.DEFAULT));
	}

	private ApplicationContextRunner traced() {
		BravePropagator propagator = new BravePropagator(this.brave);
		ObservationRegistry observations = ObservationRegistry.create();
		observations.observationConfig()
			.observationHandler(new FirstMatchingCompositeObservationHandler(
					new PropagatingSenderTracingObservationHandler<>(this.tracer, propagator),
					new PropagatingReceiverTracingObservationHandler<>(this.tracer, propagator)));
		return serving().withBean(Tracer.class, () -> this.tracer)
			.withBean(ObservationRegistry.class, () -> observations);
	}

	@Configuration(proxyBeanMethods = false)
	static class OwnServer {

		@Bean
		TcpServer own(ObjectProvider<TcpServerCustomizer> customizers) {
			TcpServerBuilder builder = TcpServer.builder("own", (request) -> request)
				.address(InetAddress.getLoopbackAddress());
			customizers.orderedStream().forEach((customizer) -> customizer.customize(builder));
			return builder.build();
		}

		@Bean
		TcpServerMetrics ownMetrics(TcpServer own) {
			return new TcpServerMetrics(own);
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Traces {

		@Bean
		TcpTraceReader traceParent() {
			return (server, request) -> Map.of("traceparent", new String(request, 0, 55, StandardCharsets.US_ASCII));
		}

	}

}
