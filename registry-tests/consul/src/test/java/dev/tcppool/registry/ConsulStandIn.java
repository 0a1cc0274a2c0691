package dev.tcppool.registry;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import tools.jackson.databind.json.JsonMapper;

/**
 * The part of a Consul agent's HTTP API that discovery and registration use.
 */
final class ConsulStandIn implements Registry {

	private static final JsonMapper JSON = JsonMapper.shared();

	private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

	private final Map<Object, Map<?, ?>> services = new ConcurrentHashMap<>();

	private final Set<Object> failingChecks = ConcurrentHashMap.newKeySet();

	ConsulStandIn() throws IOException {
		this.server.createContext("/v1/health/service/" + SERVICE, this::listInstances);
		this.server.createContext("/v1/catalog/services", (exchange) -> reply(exchange, Map.of(SERVICE, List.of())));
		this.server.createContext("/v1/agent/service/register", (exchange) -> {
			Map<?, ?> service = JSON.readValue(exchange.getRequestBody(), Map.class);
			this.services.put(service.get("ID"), service);
			reply(exchange, null);
		});
		this.server.createContext("/v1/agent/service/deregister/", (exchange) -> {
			this.services.remove(exchange.getRequestURI().getPath().replaceAll(".*/", ""));
			reply(exchange, null);
		});
		this.server.start();
	}

	private void listInstances(HttpExchange exchange) throws IOException {
		boolean passingOnly = String.valueOf(exchange.getRequestURI().getQuery()).contains("passing=true");
		reply(exchange,
				this.services.values()
					.stream()
					.filter((service) -> !(passingOnly && this.failingChecks.contains(service.get("ID"))))
					.map((service) -> Map.of("Node", Map.of("Node", "agent", "Address", "127.0.0.1"), "Service",
							Map.of("ID", service.get("ID"), "Service", service.get("Name"), "Address",
									service.get("Address"), "Port", service.get("Port"), "Meta", service.get("Meta"))))
					.toList());
	}

	private static void reply(HttpExchange exchange, Object body) throws IOException {
		try (exchange) {
			exchange.getResponseHeaders().add("Content-Type", "application/json");
			exchange.getResponseHeaders().add("X-Consul-Index", "1");
			exchange.sendResponseHeaders(200, (body != null) ? 0 : -1);
			if (body != null) {
				exchange.getResponseBody().write(JSON.writeValueAsBytes(body));
			}
		}
	}

	@Override
	public int port() {
		return this.server.getAddress().getPort();
	}

	@Override
	public Map<String, Object> clientProperties(int port) {
		return Map.of("spring.cloud.consul.host", "127.0.0.1", "spring.cloud.consul.port", port,
				"spring.cloud.consul.discovery.hostname", "127.0.0.1");
	}

	@Override
	public void register(InetSocketAddress server, Map<String, String> metadata) {
		// With an empty address, the client takes the node's.
		this.services.put(Registry.id(server), Map.of("ID", Registry.id(server), "Name", SERVICE, "Address", "", "Port",
				HTTP_PORT, "Meta", Registry.withTcpPort(server, metadata)));
	}

	@Override
	public void deregister(InetSocketAddress server) {
		this.services.remove(Registry.id(server));
	}

	void failCheck(InetSocketAddress server) {
		this.failingChecks.add(Registry.id(server));
	}

	@Override
	public void close() {
		this.server.stop(0);
	}

}
