package dev.tcppool.autoconfigure;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.CompositeHealthContributor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.micrometer.metrics.autoconfigure.MetricsAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;

import dev.tcppool.actuate.TcpPoolsEndpoint;
import dev.tcppool.autoconfigure.registration.TcpServerRegistrationAutoConfiguration;
import dev.tcppool.protocol.Framing;
import dev.tcppool.protocol.FramingWrapper;
import dev.tcppool.protocol.Framings;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.server.TcpServerCustomizer;
import dev.tcppool.testing.Client;
import dev.tcppool.testing.Docs;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Several servers in one application.
 */
class NamedServersTests {

	/** Keeps every server on loopback, whatever a test's properties say. */
	private static ApplicationContextRunner runner(Contexts settings, String... handlers) {
		ApplicationContextRunner runner = settings.runner()
			.withConfiguration(AutoConfigurations.of(TcpServerAutoConfiguration.class))
			.withBean("loopback", TcpServerCustomizer.class,
					() -> (server) -> server.address(InetAddress.getLoopbackAddress()));
		for (String name : handlers) {
			runner = runner.withBean(name, TcpHandler.class, () -> TcpHandler.text((request) -> name));
		}
		return runner;
	}

	private static Contexts keys(String keys) {
		return Contexts.from().properties(Contexts.prefixed("tcp-pool.", keys));
	}

	private static int port(ApplicationContext context, String server) {
		return context.getEnvironment()
			.getRequiredProperty(server.isEmpty() ? "local.tcp.port" : "local.tcp." + server + ".port", int.class);
	}

	private static String call(ApplicationContext context, String server) throws IOException {
		try (Client client = new Client(port(context, server))) {
			return client.call("who");
		}
	}

	@Test
	void theManualsServersEachHaveTheirPortFramingAndHandler() {
		String yaml = Docs.block("docs/server.md", "yaml", "servers:").replaceAll("port: \\d+", "port: 0");
		runner(Contexts.from().yaml(yaml), "admissions", "console").run((context) -> {
			try (Client admissions = new Client(port(context, "admissions"));
					Client admin = new Client(port(context, "admin"))) {
				assertThat(admissions.exchangeRaw("\013MSH\034\r")).isEqualTo("\013admissions\034\r");
				assertThat(admin.exchangeRaw("help\n")).isEqualTo("console\n");
			}
			assertThat(context.getBeansOfType(TcpServer.class)).containsOnlyKeys("admissionsTcpServer",
					"adminTcpServer");
			assertThat(context.getEnvironment().containsProperty("local.tcp.port")).isFalse();
		});
	}

	@Test
	void theDefaultServerTakesTheHandlerThatNoOtherTakesEvenIfThatIsOff() {
		runner(keys("server.port=0; servers.lab-results.port=0; servers.off.port=none"), "labResults", "off", "quotes")
			.run((context) -> {
				assertThat(call(context, "")).isEqualTo("quotes");
				assertThat(call(context, "lab-results")).isEqualTo("labResults");
				assertThat(context.getBeansOfType(TcpServer.class)).containsOnlyKeys("configuredTcpServer",
						"labResultsTcpServer");
				assertThat(BeanFactoryAnnotationUtils
					.qualifiedBeanOfType(context.getBeanFactory(), TcpServer.class, "lab-results")
					.port()).isEqualTo(port(context, "lab-results"));
			});
	}

	@Test
	void theDefaultServerTakesThePrimaryHandlerOrTheOneThatItNames() {
		runner(keys("server.port=0; servers.a.port=0"), "a", "b")
			.withBean("c", TcpHandler.class, () -> TcpHandler.text((request) -> "c"), (bean) -> bean.setPrimary(true))
			.run((context) -> assertThat(call(context, "")).isEqualTo("c"));
		runner(keys("server.port=0; server.handler=a; servers.a.port=0"), "a", "b")
			.run((context) -> assertThat(List.of(call(context, ""), call(context, "a"))).containsOnly("a"));
	}

	@Test
	void variablesOverrideAServerAndDefineAnother() {
		runner(keys("servers.lab-results.port=none").variables("TCP_POOL_SERVERS_LAB_RESULTS_PORT=0",
				"TCPPOOL_SERVERS_PAYMENTS_PORT=0 "), "labResults", "payments")
			.run((context) -> assertThat(List.of(call(context, "lab-results"), call(context, "payments")))
				.containsExactly("labResults", "payments"));
	}

	@Test
	void theServersSplitTheDefaultMemoryAndKeepWhatIsSet() {
		runner(keys(
				"servers.a.port=0; servers.a.framing.max-frame-size=1KB; servers.b.port=0; servers.b.max-buffered-size=40MB"),
				"a", "b")
			.run((context) -> assertThat(context.getBeansOfType(TcpServer.class).values())
				.extracting("settings.maxBufferedSize")
				.containsExactly(Runtime.getRuntime().maxMemory() / 16, 40L << 20));
	}

	@Test
	void aCustomizerTellsTheServersApart() {
		runner(keys("server.port=0; servers.a.port=0"), "a", "other")
			.withBean(TcpServerCustomizer.class, () -> (server) -> {
				if (server.name().equals("a")) {
					server.framing(Framings.lf());
				}
			})
			.run((context) -> {
				assertThat(call(context, "")).isEqualTo("other");
				try (Client client = new Client(port(context, "a"))) {
					assertThat(client.exchangeRaw("who\n")).isEqualTo("a\n");
				}
			});
	}

	@Test
	void eachHasItsHealthMetersAndEntryInTheEndpoint() {
		runner(keys("server.port=0; servers.a.port=0"), "a", "other")
			.withConfiguration(
					AutoConfigurations.of(MetricsAutoConfiguration.class, TcpPoolActuatorAutoConfiguration.class))
			.withPropertyValues("management.endpoints.web.exposure.include=tcppools")
			.withBean(SimpleMeterRegistry.class)
			.run((context) -> {
				call(context, "a");
				context.getBean("aTcpServer", TcpServer.class).stop();
				assertThat(context.getBean("tcpServerHealthContributor", CompositeHealthContributor.class).stream())
					.map((entry) -> entry.name() + " " + ((HealthIndicator) entry.contributor()).health().getStatus())
					.containsExactlyInAnyOrder("default UP", "a DOWN");
				assertThat(context.getBean(MeterRegistry.class).get("tcp.server.accepted").functionCounters())
					.map((counter) -> counter.getId().getTag("server") + " " + counter.count())
					.containsExactlyInAnyOrder("default 0.0", "a 1.0");
				JsonNode servers = JsonMapper.shared()
					.valueToTree(context.getBean(TcpPoolsEndpoint.class).pools().get("servers"));
				assertThat(servers.at("/a/requests/success").asInt()).isOne();
				assertThat(servers.at("/default/port").asInt()).isEqualTo(port(context, ""));
				assertThat(context.getBean("tcpPoolSettings", Map.class).get("servers.a.port")).isEqualTo("0");
			});
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void theyShareTheirThreadsAndReturnToTheirPortsAfterAPause(CapturedOutput output) {
		Set<Thread> threads = ConcurrentHashMap.newKeySet();
		Framing noting = new FramingWrapper(Framings.lf()) {
			@Override
			protected byte[] finish(byte[] payload, ByteBuffer rest) {
				threads.add(Thread.currentThread());
				return payload;
			}
		};
		runner(keys("servers.a.port=0; servers.b.port=0"), "a", "b")
			.withBean(TcpServerCustomizer.class, () -> (server) -> server.ioThreads(1).framing(noting))
			.run((context) -> {
				Map<String, Integer> ports = Map.of("a", port(context, "a"), "b", port(context, "b"));
				context.pause();
				context.restart();
				threads.clear();
				for (String name : ports.keySet()) {
					try (Client client = new Client(ports.get(name))) {
						assertThat(client.exchangeRaw("who\n")).isEqualTo(name + "\n");
					}
				}
				assertThat(threads).hasSize(1);
				assertThat(output).contains("Server 'b': TCP server listening on /127.0.0.1:" + ports.get("b"));
			});
	}

	@Test
	void theyDrainSideBySideAndAnswerWhatWasRunning() {
		CountDownLatch release = new CountDownLatch(1);
		TcpHandler held = (request) -> {
			release.await();
			return request;
		};
		runner(keys(
				"servers.a.port=0; servers.b.port=0; servers.b.handler=a; servers.a.drain-timeout=5m; servers.b.drain-timeout=5m"))
			.withBean("a", TcpHandler.class, () -> held)
			.run((context) -> {
				Collection<TcpServer> servers = context.getBeansOfType(TcpServer.class).values();
				CompletableFuture<Void> closed;
				try (Client a = new Client(port(context, "a")).send("1");
						Client b = new Client(port(context, "b")).send("2")) {
					await().until(() -> servers.stream().allMatch((each) -> each.snapshot().inFlight() == 1));
					closed = CompletableFuture.runAsync(context::close);
					await().until(() -> servers.stream().noneMatch(TcpServer::isRunning));
					release.countDown();
					assertThat(List.of(a.receive(), b.receive())).containsExactly("1", "2");
				}
				finally {
					release.countDown();
				}
				closed.get(1, TimeUnit.MINUTES);
			});
	}

	@Test
	void theApplicationRegistersOnceWithEveryPortThatWantsListing() {
		TcpServerRegistrationTests.Entry entry = new TcpServerRegistrationTests.Entry();
		entry.getMetadata().put("tcp-port-mapped", "19000");
		runner(keys(
				"server.port=0; servers.a.port=0; servers.mapped.port=0; servers.admin.port=0; servers.admin.registration.enabled=false"),
				"a", "mapped", "admin", "other")
			.withConfiguration(AutoConfigurations.of(TcpServerRegistrationAutoConfiguration.class))
			.withBean(TcpServerRegistrationTests.Registrar.class, () -> new TcpServerRegistrationTests.Registrar(entry))
			.run((context) -> assertThat(entry.getMetadata()).isEqualTo(Map.of("tcp-port", "" + port(context, ""),
					"tcp-port-a", "" + port(context, "a"), "tcp-port-mapped", "19000")));
	}

	@Test
	void aPortThatTwoServersWantIsReportedAndLeftClosed() throws IOException {
		int port;
		try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			port = free.getLocalPort();
		}
		assertThat(Contexts.report(runner(keys("servers.a.port=" + port + "; servers.b.port=" + port), "a", "b")))
			.contains("tcp-pool.servers.b.port cannot be used", "another server of this application");
		runner(keys("servers.a.port=" + port), "a").run((context) -> assertThat(call(context, "a")).isEqualTo("a"));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '"',
			textBlock = """
					servers.a.port=0; servers.a.idle-timout=1s | a     | servers.a.idle-timout is not a known key | Did you mean tcp-pool.servers.a.idle-timeout?
					servers.a.port=0; servers.a.max-connections=0 | a  | servers.a.max-connections must be at least 1 | Change it
					servers.a.framing.type=lf          | a     | servers.a.port is missing             | none turns the server off
					servers.port=0                     | a     | servers.port cannot have a value      | tcp-pool.servers.orders.port
					servers[0].port=0                  | a     | servers[0].port is an item of a list  | Remove the dash
					servers[a.b].port=0                | a     | servers[a.b].port has characters      | digits and dashes
					servers.a/b.port=0                 | a     | servers.a/b.port has characters       | digits and dashes
					servers.default.port=0             | a     | servers.default.port takes a name     | choose another name
					servers.a-b.port=0; servers.ab.address=127.0.0.1 | a | servers.ab.address is for both 'a-b' and 'ab' | Two servers must differ
					server.a.port=0                    | a     | server.a.port is not a known key      | go under tcp-pool.servers
					server.ssl.bundle=x; servers.a.port=0 | a  | server.ssl.bundle has no effect       | Move it to each server
					servers.a.port=0                   | b c   | servers.a.handler is missing, and there is no TcpHandler bean named 'a' | one of [b, c]
					servers.a.port=0; servers.a.handler=x | a  | servers.a.handler is 'x', and there is no TcpHandler bean | one of [a]
					servers.a.port=0; servers.a.handler=loopback | a | servers.a.handler is 'loopback', and there is no TcpHandler bean | one of [a]
					servers.a-b.port=0                 | aB a_b | servers.a-b.handler is missing, and any of the beans aB, a_b | Name one there
					server.port=0; servers.a.port=0    | a     | server.handler is missing, and there is no TcpHandler bean left | set tcp-pool.server.handler
					server.port=0; servers.a.port=0    | a b c | server.handler is missing, and any of the beans b, c | @Primary
					servers.a.port=0                   | a aTcpServer | servers.a.port makes the bean aTcpServer | Rename that bean
					""")
	void aMistakeIsReportedWithItsOriginAndAFix(String keys, String handlers, String problem, String fix) {
		assertThat(Contexts.report(runner(keys(keys), handlers.split(" ")))).contains("tcp-pool." + problem, "Origin: ",
				"application.properties", fix);
	}

}
