package dev.tcppool.autoconfigure;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.security.KeyStore;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.pkitesting.X509Bundle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslManagerBundle;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.ApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

import dev.tcppool.protocol.Framings;
import dev.tcppool.protocol.JsonConverter;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.server.TcpServerCustomizer;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.Client;

import static dev.tcppool.autoconfigure.Contexts.settingsFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

/**
 * From properties and a handler bean to a listening server.
 */
class TcpServerAutoConfigurationTests {

	private final ApplicationContextRunner bare = new ApplicationContextRunner()
		.withConfiguration(AutoConfigurations.of(TcpServerAutoConfiguration.class))
		.withPropertyValues("tcp-pool.server.address=127.0.0.1");

	private final ApplicationContextRunner listening = this.bare.withPropertyValues("tcp-pool.server.port=0");

	private final ApplicationContextRunner echo = this.listening.withBean(TcpHandler.class, () -> (request) -> request);

	private static int port(ApplicationContext context) {
		return context.getEnvironment().getRequiredProperty("local.tcp.port", int.class);
	}

	private static String call(ApplicationContext context, String request) throws Exception {
		try (Client client = new Client(port(context))) {
			return client.call(request);
		}
	}

	private static HealthIndicator health(ApplicationContext context) {
		return context.getBean("tcpServerHealthContributor", HealthIndicator.class);
	}

	@ParameterizedTest
	@ValueSource(strings = { "other=1", "tcp-pool.server.port=none", "tcp-pool.server.port=0,tcp-pool.enabled=false" })
	void thereIsNoServerWithoutAPort(String properties) {
		this.bare.withPropertyValues(properties.split(","))
			.run((context) -> assertThat(context).doesNotHaveBean(TcpServer.class));
	}

	@Test
	void theServerFollowsTheContextAndItsHealthFollowsTheServer() {
		this.echo.run((context) -> {
			HealthIndicator health = health(context);
			assertThat(call(context, "a")).isEqualTo("a");
			assertThat(health.health().getStatus()).isEqualTo(Status.UP);
			assertThat(health.health().getDetails()).containsEntry("port", port(context));
			context.stop();
			assertThat(health.health().getStatus()).isEqualTo(Status.DOWN);
			context.start();
			assertThat(call(context, "b")).isEqualTo("b");
		});
	}

	@Test
	void environmentVariablesSetTheFramingAndTheHeartbeat() {
		Map<String, Object> variables = Map.of("TCP_POOL_SERVER_FRAMING_TYPE", "lf", "TCPPOOL_SERVER_HEARTBEAT_REQUEST",
				"PING", "TCP_POOL_SERVER_HEARTBEAT_REPLY", "PONG");
		this.echo
			.withInitializer((context) -> context.getEnvironment()
				.getPropertySources()
				.addFirst(new SystemEnvironmentPropertySource("test-systemEnvironment", variables)))
			.run((context) -> {
				try (Client client = new Client(port(context))) {
					assertThat(client.exchangeRaw("a\nPING\n")).isEqualTo("a\nPONG\n");
				}
			});
	}

	@Test
	void aCustomizerBeatsTheProperties() {
		this.echo.withBean(TcpServerCustomizer.class, () -> (builder) -> builder.framing(Framings.fixed(2)))
			.run((context) -> {
				try (Client client = new Client(port(context))) {
					assertThat(client.exchangeRaw("abcde")).isEqualTo("abcd");
				}
			});
	}

	@Test
	void jsonUsesTheApplicationsMapper() {
		TcpHandler handler = TcpHandler.json(Order.class, (order) -> new Order(order.itemCount() + 1))
			.onError((request, failure) -> failure.toString().getBytes(StandardCharsets.UTF_8));
		this.listening.withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
			.withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
			.withBean(TcpHandler.class, () -> handler)
			.run((context) -> assertThat(call(context, "{\"item_count\":1}")).isEqualTo("{\"item_count\":2}"));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aWrappedJsonHandlerUsesTheApplicationsMapper(boolean onAnotherThread) {
		TcpHandler inner = TcpHandler.json(Order.class, (order) -> new Order(order.itemCount() + 1));
		TcpHandler wrapper = (request) -> {
			FutureTask<byte[]> task = new FutureTask<>(() -> inner.handle(request));
			Executor executor = onAnotherThread ? ForkJoinPool.commonPool() : Runnable::run;
			executor.execute(task);
			return task.get(30, TimeUnit.SECONDS);
		};
		this.listening.withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
			.withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
			.withBean(TcpHandler.class, () -> wrapper)
			.run((context) -> assertThat(call(context, "{\"item_count\":1}")).isEqualTo("{\"item_count\":2}"));
	}

	@Test
	void twoApplicationsThatWrapOneHandlerEachKeepTheirMapper() {
		TcpHandler inner = TcpHandler.json(Order.class, (order) -> order);
		ApplicationContextRunner runner = this.listening
			.withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
			.withBean(TcpHandler.class, () -> inner::handle);
		runner.run((camel) -> runner.withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
			.run((snake) -> {
				assertThat(call(snake, "{\"item_count\":1}")).isEqualTo("{\"item_count\":1}");
				assertThat(call(camel, "{\"itemCount\":1}")).isEqualTo("{\"itemCount\":1}");
			}));
	}

	@ParameterizedTest
	@ValueSource(strings = { "own", "tcpServer" })
	void aServerBeanRunsBesideTheConfiguredOne(String name) {
		TcpServer own = TcpServer.builder(TcpHandler.text((request) -> "own"))
			.address(InetAddress.getLoopbackAddress())
			.build();
		this.echo.withBean(name, TcpServer.class, () -> own).run((context) -> {
			assertThat(call(context, "configured")).isEqualTo("configured");
			try (Client client = new Client(own.port())) {
				assertThat(client.call("a")).isEqualTo("own");
			}
			assertThat(context.getBean(TcpServer.class)).isSameAs(own);
			assertThat(health(context).health().getDetails()).containsEntry("port", port(context));
			context.stop();
			assertThat(own.isRunning()).isFalse();
		});
	}

	@Test
	void aBundleFromAStrongerSourceTurnsTlsOn() {
		Authority authority = new Authority("ours");
		this.echo.withBean(SslBundles.class, () -> new DefaultSslBundleRegistry("server", bundle(authority)))
			.withPropertyValues("tcp-pool.server.ssl.enabled=false")
			.withInitializer((context) -> context.getEnvironment()
				.getPropertySources()
				.addFirst(new MapPropertySource("stronger", Map.of("tcp-pool.server.ssl.bundle", "server"))))
			.run((context) -> assertThat(callOverTls(context, authority, null)).isEqualTo("a"));
	}

	@Test
	void aHandlersOwnConverterBeatsTheApplicationsMapper() {
		this.listening.withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
			.withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
			.withBean(TcpHandler.class,
					() -> TcpHandler.json(Order.class, (order) -> order).withConverter(new JsonConverter()))
			.run((context) -> assertThat(call(context, "{\"itemCount\":1}")).isEqualTo("{\"itemCount\":1}"));
	}

	@Test
	@EnabledForJreRange(minVersion = 21)
	void workersAreVirtualWhenTheApplicationSaysSo() {
		ApplicationContextRunner runner = this.listening.withBean(TcpHandler.class,
				() -> TcpHandler.text((request) -> Thread.currentThread().toString()));
		runner.run((context) -> assertThat(call(context, "")).startsWith("Thread["));
		runner.withPropertyValues("spring.threads.virtual.enabled=true")
			.run((context) -> assertThat(call(context, "")).startsWith("VirtualThread["));
	}

	@Test
	void metersCountRequestsEvenIfTheHandlerUsesTheRegistry() {
		this.listening.withConfiguration(AutoConfigurations.of(MetricsAutoConfiguration.class))
			.withBean(SimpleMeterRegistry.class)
			.withBean(CountingHandler.class)
			.run((context) -> {
				MeterRegistry meters = context.getBean(MeterRegistry.class);
				try (Client client = new Client(port(context))) {
					client.call("a");
					assertThat(meters.get("tcp.server.connections").gauge().value()).isOne();
					assertThat(client.send("").isCut()).isTrue();
				}
				assertThat(meters.get("tcp.server.requests").functionCounters()).hasSize(2)
					.allMatch((counter) -> counter.count() == 1);
				assertThat(meters.get("tcp.server.handler").functionTimer().count()).isEqualTo(2);
				assertThat(meters.get("tcp.server.dropped").tag("reason", "missing-reply").functionCounter().count())
					.isOne();
			});
	}

	@Test
	void theOptionalLibrariesAreNotNeeded() {
		this.echo
			.withClassLoader(new FilteredClassLoader("io.micrometer", "tools.jackson", "org.springframework.cloud",
					"org.springframework.boot.health"))
			.run((context) -> {
				assertThat(call(context, "a")).isEqualTo("a");
				assertThat(context).doesNotHaveBean("tcpServerMetrics").doesNotHaveBean("tcpServerRegistration");
			});
	}

	@Test
	void aBundleGivesMutualTlsAndItsRenewalReachesNewConnections() {
		Authority first = new Authority("first");
		Authority second = new Authority("second");
		DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry("server", bundle(first));
		this.echo.withBean(SslBundles.class, () -> bundles)
			.withPropertyValues("tcp-pool.server.ssl.bundle=server", "tcp-pool.server.ssl.client-auth=need")
			.run((context) -> {
				assertThat(callOverTls(context, first, first.issue("client"))).isEqualTo("a");
				assertThatIOException().isThrownBy(() -> callOverTls(context, first, null));
				bundles.updateBundle("server", bundle(second));
				assertThat(callOverTls(context, second, second.issue("client"))).isEqualTo("a");
			});
	}

	@Test
	void aBundleThatLacksAStoreIsReported() throws Exception {
		KeyStore store = new Authority("ours").issue("localhost").toKeyStore(new char[0]);
		DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry();
		bundles.registerBundle("key", SslBundle.of(SslStoreBundle.of(store, "", null), SslBundleKey.of("")));
		bundles.registerBundle("trust", SslBundle.of(SslStoreBundle.of(null, null, store)));
		ApplicationContextRunner runner = this.echo.withBean(SslBundles.class, () -> bundles);
		runner.withPropertyValues("tcp-pool.server.ssl.bundle=trust")
			.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("without a key"));
		runner.withPropertyValues("tcp-pool.server.ssl.bundle=key", "tcp-pool.server.ssl.client-auth=need")
			.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("no truststore"));
		runner.withPropertyValues("tcp-pool.server.ssl.bundle=key")
			.withBean(TcpServerCustomizer.class, () -> (builder) -> builder.clientAuth(true))
			.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("no truststore"));
	}

	@Test
	void aCustomizerIsRefusedAKeyThatOnlyAPropertyCanSet() {
		this.echo.withBean(TcpServerCustomizer.class, () -> (builder) -> builder.set("registration.enabled", false))
			.run((context) -> assertThat(settingsFailure(context))
				.hasMessageContainingAll("registration.enabled can only be set as a property"));
	}

	private static SslBundle bundle(Authority authority) {
		try {
			return SslBundle.of(SslStoreBundle.NONE, SslBundleKey.NONE, SslOptions.NONE, "TLS", SslManagerBundle
				.of(authority.issue("localhost").toKeyManagerFactory(), authority.root().toTrustManagerFactory()));
		}
		catch (Exception ex) {
			throw new IllegalStateException(ex);
		}
	}

	private static String callOverTls(ApplicationContext context, Authority trust, X509Bundle identity)
			throws Exception {
		try (Client client = new Client(trust.trustedBy(identity)
			.getSocketFactory()
			.createSocket(InetAddress.getLoopbackAddress(), port(context)))) {
			return client.call("a");
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			prot=1                               | prot
			port=70000                           | port must be at most 65535
			threading=many                       | threading
			max-connections=0                    | max-connections must be at least 1
			max-buffered-size=1KB                | max-buffered-size must be at least
			frame-timeout=0s                     | frame-timeout must be at least 1ms
			threading=single;worker-threads=2    | worker-threads
			threading=workers;io-threads=2       | io-threads
			framing.type=lf;framing.size=2       | framing.size
			heartbeat.reply=PONG                 | heartbeat.reply
			framing.type=fixed;framing.size=2;heartbeat.request=PING | heartbeat.request cannot be framed
			heartbeat.request=hex:0000;heartbeat.framed=false | heartbeat.request is also how frames start
			registration.notice-timeout=-1s      | registration.notice-timeout
			ssl.enabled=false;ssl.client-auth=need | ssl.client-auth
			ssl.enabled=true                     | ssl.bundle is missing
			ssl.bundle=absent                    | ssl.bundle
			ssl.client-auth=need                 | ssl.client-auth does not apply
			""")
	void aBadSettingStopsStartUpAndIsNamed(String settings, String expected) {
		this.echo.withPropertyValues(settings.replaceAll("(^|;)", "$1tcp-pool.server.").split(";"))
			.run((context) -> assertThat(settingsFailure(context))
				.hasMessageContainingAll("tcp-pool.server." + expected));
	}

	@Test
	void aServerThatWasDecidedAheadOfTimeOpensNoPortByItself() {
		this.echo
			.withBean(BeanFactoryPostProcessor.class,
					() -> (beans) -> TestPropertyValues.of("tcp-pool.server.port=none")
						.applyTo(beans.getBean(ConfigurableEnvironment.class)))
			.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("tcp-pool.server.port",
					"ahead of time"));
	}

	@Test
	void aMissingOrAmbiguousHandlerIsReported() {
		this.listening
			.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("no TcpHandler bean"));
		this.echo.withBean("second", TcpHandler.class, () -> (request) -> null)
			.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("tcpHandler, second"));
	}

	@Test
	void aPortInUseIsReported() throws Exception {
		try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			this.echo.withPropertyValues("tcp-pool.server.port=" + taken.getLocalPort())
				.run((context) -> assertThat(settingsFailure(context)).hasMessageContainingAll("tcp-pool.server.port",
						"cannot be used"));
		}
	}

	record CountingHandler(MeterRegistry meters) implements TcpHandler {

		@Override
		public byte[] handle(byte[] request) {
			this.meters.summary("first.byte").record(request[0]);
			return request;
		}

	}

	record Order(int itemCount) {
	}

}
