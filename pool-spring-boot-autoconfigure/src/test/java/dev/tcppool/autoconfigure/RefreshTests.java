package dev.tcppool.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.context.ConfigurationPropertiesAutoConfiguration;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.refresh.ContextRefresher;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import static dev.tcppool.Waiting.PATIENCE;
import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Edits an application's file and refreshes it through Spring Cloud.
 */
@ExtendWith(OutputCaptureExtension.class)
class RefreshTests {

	@AutoClose
	private final ScriptedServer first = ScriptedServer.start(Script.replying((request) -> "first " + request));

	@AutoClose
	private final ScriptedServer second = ScriptedServer.start(Script.replying((request) -> "second " + request));

	@TempDir
	private Path directory;

	private ConfigurableApplicationContext context;

	@AfterEach
	void close() {
		this.context.close();
	}

	@ParameterizedTest
	@ValueSource(strings = { "exclusive", "pipelined" })
	void noCallFailsWhileAddressesWeightsSizesAndStrategyChange(String mode) throws Exception {
		String one = "'" + this.first.address() + "'";
		String two = "'" + this.second.address() + "'";
		String service = "orders: { mode: " + mode + ", %s }";
		start(service.formatted("addresses: " + one));
		PooledTcpTemplate template = this.context.getBean(PooledTcpTemplate.class);
		AtomicBoolean done = new AtomicBoolean();
		ExecutorService threads = Executors.newFixedThreadPool(8);
		List<Future<?>> callers = new ArrayList<>();
		for (int i = 0; i < 8; i++) {
			String caller = i + "/";
			callers.add(threads.submit(() -> {
				for (int n = 0; !done.get(); n++) {
					assertThat(template.sendAndReceive(caller + n)).endsWith(" " + caller + n);
				}
			}));
		}
		try {
			for (String strategy : List.of("round-robin", "least-latency")) {
				refresh(service
					.formatted("addresses: " + two + ", pool.max-per-instance: 1, load-balancer: " + strategy));
				awaitOnly(this.second, this.first);
				assertThat(this.second.open()).isEqualTo(1);
				refresh(service
					.formatted("addresses: [" + one + ", " + two + "], pool.min-per-instance: 4, timeout: 50s, "
							+ "weights: [{ address: " + two + ", weight: 0 }]"));
				awaitOnly(this.first, this.second);
				await().until(() -> this.first.open() >= 4);
			}
		}
		finally {
			done.set(true);
			threads.shutdown();
		}
		callers.forEach((caller) -> assertThat(caller).succeedsWithin(PATIENCE));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			timeout: 10               | orders.timeout cannot be '10'
			pool.max-per-instance: 0  | orders.pool.max-per-instance must
			timeot: 1s                | orders.timeot is not a known key
			load-balancer: ${UNSET}   | orders.load-balancer has a placeholder
			""")
	void aServiceWithABadValueKeepsItsSettingsWhileOthersChange(String key, String report, CapturedOutput output)
			throws IOException {
		start(at("orders", this.first) + at("cards", this.first));
		refresh(at("orders", this.second) + "  " + key + "\n" + at("cards", this.second));
		await().until(() -> call("cards").equals("second ?"));
		assertThat(call("orders")).isEqualTo("first ?");
		assertThat(output).containsOnlyOnce("The pool 'orders' keeps its settings: tcp-pool.services." + report);
	}

	@Test
	void aKeyThatNeedsARestartIsReportedAndTheOthersApply(CapturedOutput output) throws IOException {
		start(at("orders", this.first));
		refresh(at("orders", this.second) + "  framing.max-frame-size: 1MB");
		await().until(() -> call("orders").equals("second ?"));
		assertThat(output).containsOnlyOnce("takes a restart").contains("orders.framing.max-frame-size has changed");
	}

	@ParameterizedTest
	@ValueSource(strings = { "ssl.enabled: true", "framing.type: lf", "charset: IBM037", "reply.last-frame: END" })
	void newInstancesAreNotCalledInTheOldProtocol(String key, CapturedOutput output) throws IOException {
		start(at("orders", this.first));
		refresh(at("orders", this.second) + "  " + key);
		assertThat(call("orders")).isEqualTo("first ?");
		assertThat(this.second.accepted()).isZero();
		assertThat(output).containsOnlyOnce("The pool 'orders' keeps its settings")
			.contains(key.split(":")[0] + " has changed, which takes a restart");
	}

	@Test
	void aNewServiceGetsAPoolAndARemovedOneKeepsItsOwn(CapturedOutput output) throws IOException {
		start(at("orders", this.first));
		refresh(at("cards", this.second));
		assertThat(call("cards")).isEqualTo("second ?");
		assertThat(call("orders")).isEqualTo("first ?");
		assertThat(output).containsOnlyOnce("tcp-pool.services.orders is gone");
	}

	@Test
	void aPoolMadeAtRunTimeFollowsTheDefaultsAndKeepsItsOwnSettings() throws IOException {
		start("");
		this.context.getBean(TcpPools.class).create("late", (pool) -> pool.addresses(this.first.address()));
		refresh("", "tcp-pool.defaults.pool.min-per-instance: 3");
		await().until(() -> this.first.open() == 3);
	}

	@Test
	void aKeyThatIsRemovedReturnsToItsDefault() throws IOException {
		start(at("orders", this.first) + "  pool.max-per-instance: 1");
		refresh(at("orders", this.first) + "  pool.min-per-instance: 3");
		await().until(() -> this.first.open() == 3);
	}

	@Test
	void whatConfigpropsShowsFollowsARefresh(CapturedOutput output) throws IOException {
		start(at("orders", this.first) + "  pool.max-uses: 5");
		Map<?, ?> shown = this.context.getBean("tcpPoolSettings", Map.class);
		assertThat(shown.get("services.orders.pool.max-uses")).isEqualTo("5");
		refresh(at("orders", this.first));
		assertThat(shown.get("services.orders.pool.max-uses")).isNull();
		assertThat(output).doesNotContain("WARN");
	}

	@Test
	void aBadDefaultIsReportedAndPoolsMadeLaterGetTheOldOne(CapturedOutput output) throws IOException {
		start("");
		refresh("", "tcp-pool.defaults.pool.max-per-instance: 0");
		assertThat(output).containsOnlyOnce("keep their settings: tcp-pool.defaults.pool.max-per-instance must");
		this.context.getBean(TcpPools.class).create("late", (pool) -> pool.addresses(this.first.address()));
		assertThat(call("late")).isEqualTo("first ?");
	}

	@Test
	void aServersChangesAreReportedAndNotShownAsTaken(CapturedOutput output) throws IOException {
		String server = "tcp-pool.server: { port: 0, address: 127.0.0.1, handler: echo, proxy-protocol.from: 10.0.0.5, %s }";
		start("", server.formatted("allow: 10.0.0.1"), "tcp-pool.servers.echo: { port: 0, address: 127.0.0.1 }");
		refresh("", server.formatted("allow: 10.0.0.2, framing.type: lf"), "tcp-pool.servers.new.port: 0");
		assertThat(output.getAll().lines()).filteredOn((line) -> line.contains("restart"))
			.map((line) -> line.substring(line.lastIndexOf("tcp-pool.")))
			.containsExactlyInAnyOrder("tcp-pool.server.allow has changed, which takes a restart",
					"tcp-pool.server.framing.type has changed, which takes a restart",
					"tcp-pool.servers.new is new, which takes a restart",
					"tcp-pool.servers.echo is gone, but its server stays as it was until a restart");
		assertThat(this.context.getBean("tcpPoolSettings", Map.class).keySet().toString()).contains("server.allow")
			.doesNotContain("framing.type");
	}

	@Test
	void aServersBadValueIsReportedAndThePoolsStillChange(CapturedOutput output) throws IOException {
		start(at("orders", this.first));
		refresh(at("orders", this.second), "tcp-pool.server.prot: 0");
		await().until(() -> call("orders").equals("second ?"));
		assertThat(output).containsOnlyOnce("All servers keep their settings: tcp-pool.server.prot is not a known key");
	}

	@Test
	void aDiscoveredServiceKeepsItsConnectionsUntilItsServiceIdChanges() throws IOException {
		start("orders: { service-id: first, pool.max-per-instance: 1 }");
		assertThat(call("orders")).isEqualTo("first ?");
		refresh("orders: { service-id: first, pool.max-per-instance: 1, timeout: 50s }");
		assertThat(call("orders")).isEqualTo("first ?");
		assertThat(this.first.accepted()).isEqualTo(1);
		refresh("orders: { service-id: second, discovery.refresh-interval: 1h }");
		await().until(() -> call("orders").equals("second ?"));
	}

	private void awaitOnly(ScriptedServer used, ScriptedServer unused) {
		int calls = used.received().size();
		await().until(() -> unused.open() == 0 && used.received().size() > calls + 100);
	}

	private String call(String service) {
		return Contexts.call(this.context, service);
	}

	private static String at(String service, ScriptedServer server) {
		return service + ":\n  addresses: " + server.address() + "\n";
	}

	private void start(String services, String... lines) throws IOException {
		SpringApplication application = new SpringApplication(Application.class);
		application.setWebApplicationType(WebApplicationType.NONE);
		application.addInitializers((context) -> context.getBeanFactory()
			.registerSingleton("registry",
					Contexts.registry((id) -> List.of(id.equals("first") ? this.first : this.second))));
		this.context = application.run("--spring.config.location=" + write(services, lines).toUri(),
				"--tcp-pool.defaults.timeout=60s");
	}

	private void refresh(String services, String... lines) throws IOException {
		write(services, lines);
		this.context.getBean(ContextRefresher.class).refresh();
	}

	private Path write(String services, String... lines) throws IOException {
		return Files.writeString(this.directory.resolve("application.yml"),
				"tcp-pool.services:\n" + services.indent(2) + String.join("\n", lines));
	}

	@Configuration(proxyBeanMethods = false)
	@ImportAutoConfiguration({ TcpPoolAutoConfiguration.class, TcpServerAutoConfiguration.class,
			RefreshAutoConfiguration.class, ConfigurationPropertiesAutoConfiguration.class,
			ConfigurationPropertiesRebinderAutoConfiguration.class })
	static class Application {

		@Bean
		TcpHandler echo() {
			return (request) -> request;
		}

	}

}
