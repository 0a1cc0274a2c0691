package dev.tcppool.registry;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import dev.tcppool.InstanceSnapshot;
import dev.tcppool.PoolSnapshot;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * What an application with the starter and a registry's own Spring Cloud client must do,
 * whichever the registry.
 *
 * @param <R> the registry
 */
public abstract class RegistryContract<R extends Registry> {

	static final Duration PATIENCE = Duration.ofSeconds(90);

	private final Deque<AutoCloseable> resources = new ArrayDeque<>();

	protected R registry;

	private Relay relay;

	private ConfigurableApplicationContext client;

	protected abstract R startRegistry() throws Exception;

	/** Says where the next server listens. */
	protected InetSocketAddress nextAddress() {
		return new InetSocketAddress("127.0.0.1", 0);
	}

	@BeforeEach
	void start() throws Exception {
		this.registry = closeLater(startRegistry());
		this.relay = closeLater(new Relay(this.registry.port()));
	}

	@AfterEach
	void stop() throws Exception {
		// First, because a server that stops waits for its clients to leave.
		if (this.client != null) {
			this.client.close();
		}
		while (!this.resources.isEmpty()) {
			this.resources.pop().close();
		}
	}

	@Test
	void callsFollowInstancesThatJoinAndLeave() throws Exception {
		startClient(Map.of());
		assertThat(pool().instances()).isEmpty();
		InetSocketAddress first = join("first", Map.of());
		awaitInstances(first);
		try (Load load = new Load(template())) {
			InetSocketAddress second = join("second", Map.of());
			load.awaitAnswersFrom("first", "second");
			this.registry.deregister(first);
			awaitInstances(second);
			assertThat(answers(20)).containsOnly("second");
		}
	}

	@Test
	void callsGoOnThroughAnOutageAndTheListCatchesUpAfterIt() throws Exception {
		InetSocketAddress first = join("first", Map.of());
		startClient(Map.of());
		awaitInstances(first);
		try (Load load = new Load(template())) {
			this.relay.cut();
			await().atMost(PATIENCE).until(() -> this.relay.turnedAway() >= 3 && outageShows(pool().discovery()));
			InetSocketAddress second = join("second", Map.of());
			load.awaitAnswersFrom("first");
			awaitInstances(first);
			this.relay.repair();
			awaitInstances(first, second);
			load.awaitAnswersFrom("first", "second");
			assertThat(pool().discovery().problem()).isNull();
		}
	}

	/** Whether the pool says what it can of an outage. A caching client hides it. */
	protected boolean outageShows(PoolSnapshot.Discovery discovery) {
		return discovery.problem() != null;
	}

	protected InetSocketAddress join(String name, Map<String, String> metadata) throws Exception {
		InetSocketAddress wanted = nextAddress();
		TcpServer server = closeLater(
				TcpServer.builder(handler(name)).address(wanted.getAddress()).port(wanted.getPort()).build())
			.start();
		InetSocketAddress address = new InetSocketAddress(wanted.getAddress(), server.port());
		this.registry.register(address, metadata);
		return address;
	}

	static TcpHandler handler(String name) {
		return TcpHandler.text((request) -> name + " " + request);
	}

	protected void startClient(Map<String, Object> extra) {
		Map<String, Object> properties = new HashMap<>(this.registry.clientProperties(this.relay.port()));
		properties.put("spring.application.name", "client");
		properties.put("spring.cloud.service-registry.auto-registration.enabled", false);
		properties.put("tcp-pool.services.orders.discovery.refresh-interval", "200ms");
		properties.putAll(extra);
		this.client = closeLater(application(properties).web(WebApplicationType.NONE).run());
	}

	static SpringApplicationBuilder application(Map<String, Object> properties) {
		return new SpringApplicationBuilder(Application.class).environment(environment(properties));
	}

	/**
	 * Makes an environment without the machine's variables, which could name a real
	 * registry.
	 */
	public static StandardEnvironment environment(Map<String, Object> properties) {
		var environment = new StandardEnvironment();
		var sources = environment.getPropertySources();
		sources.remove(StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME);
		sources.addFirst(new MapPropertySource("loopback", Map.of("server.address", "127.0.0.1", "server.port", 0,
				"spring.main.banner-mode", "off", "spring.cloud.inetutils.ignored-interfaces", ".*")));
		sources.addFirst(new MapPropertySource("test", properties));
		return environment;
	}

	protected void awaitInstances(InetSocketAddress... servers) {
		List<String> expected = Stream.of(servers)
			.map((server) -> server.getAddress().getHostAddress() + ":" + server.getPort() + " UP")
			.toList();
		await().atMost(PATIENCE)
			.untilAsserted(() -> assertThat(pool().instances())
				.extracting((InstanceSnapshot instance) -> instance.address() + " " + instance.state())
				.containsExactlyInAnyOrderElementsOf(expected));
	}

	/**
	 * Makes calls one after another, and gives the names of the servers that answered.
	 */
	protected List<String> answers(int calls) {
		return Stream.generate(() -> template().sendAndReceive("?").split(" ")[0]).limit(calls).toList();
	}

	protected PooledTcpTemplate template() {
		return this.client.getBean(PooledTcpTemplate.class);
	}

	protected PoolSnapshot pool() {
		return this.client.getBean(TcpPools.class).pool(Registry.SERVICE).snapshot();
	}

	<T extends AutoCloseable> T closeLater(T resource) {
		this.resources.push(resource);
		return resource;
	}

	@EnableAutoConfiguration
	static class Application {

	}

}
