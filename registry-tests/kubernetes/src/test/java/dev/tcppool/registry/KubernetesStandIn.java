package dev.tcppool.registry;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

import io.fabric8.kubernetes.api.model.EndpointAddress;
import io.fabric8.kubernetes.api.model.EndpointAddressBuilder;
import io.fabric8.kubernetes.api.model.EndpointPortBuilder;
import io.fabric8.kubernetes.api.model.EndpointSubsetBuilder;
import io.fabric8.kubernetes.api.model.EndpointsBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.NonDeletingOperation;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;

/**
 * Fabric8's in-memory API server, holding one Service with the ports http and tcp.
 */
final class KubernetesStandIn implements Registry {

	private static final String NAMESPACE = "shop";

	static {
		// Spring Cloud also makes clients of its own, which must not find the user's
		// cluster.
		System.setProperty(Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, "false");
		System.setProperty(Config.KUBERNETES_AUTH_TRYSERVICEACCOUNT_SYSTEM_PROPERTY, "false");
		System.setProperty(Config.KUBERNETES_TRYNAMESPACE_PATH_SYSTEM_PROPERTY, "false");
		System.setProperty(Config.KUBERNETES_NO_PROXY, "127.0.0.1");
		// Vert.x's own resolver would ignore the tests' hosts file.
		System.setProperty("vertx.disableDnsResolver", "true");
	}

	private final KubernetesMockServer server = new KubernetesMockServer(new Context(), new MockWebServer(),
			new HashMap<>(), new KubernetesCrudDispatcher(), false);

	private final KubernetesClient admin;

	private final Map<InetSocketAddress, Boolean> readiness = new LinkedHashMap<>();

	KubernetesStandIn() {
		this.server.init(InetAddress.getLoopbackAddress(), 0);
		System.setProperty(Config.KUBERNETES_MASTER_SYSTEM_PROPERTY, url(port()));
		this.admin = new KubernetesClientBuilder()
			.withConfig(new ConfigBuilder(Config.empty()).withMasterUrl(url(port())).build())
			.build();
		annotate(Map.of());
	}

	private static String url(int port) {
		return "http://127.0.0.1:" + port;
	}

	@Override
	public int port() {
		return this.server.getPort();
	}

	@Override
	public Map<String, Object> clientProperties(int port) {
		return Map.of("spring.main.cloud-platform", "kubernetes", "spring.cloud.kubernetes.client.master-url",
				url(port), "spring.cloud.kubernetes.client.namespace", NAMESPACE);
	}

	/** The metadata goes on the Service: the client reports none of a single pod. */
	@Override
	public void register(InetSocketAddress server, Map<String, String> metadata) {
		annotate(metadata);
		setReady(server, true);
	}

	@Override
	public void deregister(InetSocketAddress server) {
		this.readiness.remove(server);
		publishEndpoints(server.getPort());
	}

	void setReady(InetSocketAddress server, boolean ready) {
		this.readiness.put(server, ready);
		publishEndpoints(server.getPort());
	}

	private void annotate(Map<String, String> annotations) {
		this.admin
			.resource(new ServiceBuilder().withMetadata(meta(annotations))
				.withNewSpec()
				.withType("ClusterIP")
				.endSpec()
				.build())
			.createOr(NonDeletingOperation::update);
	}

	private void publishEndpoints(int tcpPort) {
		var subset = new EndpointSubsetBuilder().withAddresses(addresses(true))
			.withNotReadyAddresses(addresses(false))
			.withPorts(new EndpointPortBuilder().withName("http").withPort(HTTP_PORT).build(),
					new EndpointPortBuilder().withName("tcp").withPort(tcpPort).build());
		this.admin.resource(new EndpointsBuilder().withMetadata(meta(Map.of())).withSubsets(subset.build()).build())
			.createOr(NonDeletingOperation::update);
	}

	private List<EndpointAddress> addresses(boolean ready) {
		return this.readiness.keySet()
			.stream()
			.filter((server) -> this.readiness.get(server) == ready)
			.map((server) -> new EndpointAddressBuilder().withIp(server.getHostString()).build())
			.toList();
	}

	private static ObjectMeta meta(Map<String, String> annotations) {
		return new ObjectMetaBuilder().withName(SERVICE).withNamespace(NAMESPACE).withAnnotations(annotations).build();
	}

	@Override
	public void close() {
		this.admin.close();
		this.server.destroy();
	}

}
