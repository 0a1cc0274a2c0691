package dev.tcppool.registry;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;

import com.netflix.appinfo.DataCenterInfo;
import com.netflix.appinfo.InstanceInfo;
import com.netflix.appinfo.LeaseInfo;
import com.netflix.appinfo.MyDataCenterInfo;
import com.netflix.eureka.cluster.PeerEurekaNodes;
import com.netflix.eureka.registry.PeerAwareInstanceRegistry;

import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cloud.netflix.eureka.server.EnableEurekaServer;
import org.springframework.context.ConfigurableApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * A real Eureka server, on its own.
 */
final class EurekaRegistry implements Registry {

	private final int port = Registry.freePort();

	private final ConfigurableApplicationContext server = new SpringApplicationBuilder(Server.class)
		.environment(RegistryContract
			.environment(Map.of("eureka.client.register-with-eureka", false, "eureka.client.fetch-registry", false,
					// It replicates to the servers of its zone, so it must be the only
					// one.
					"server.port", this.port, "eureka.client.service-url.defaultZone", url(this.port),
					"eureka.instance.hostname", "127.0.0.1", "eureka.server.use-read-only-response-cache", false,
					"eureka.dashboard.enabled", false)))
		.run();

	private final PeerAwareInstanceRegistry instances = this.server.getBean(PeerAwareInstanceRegistry.class);

	EurekaRegistry() throws IOException {
		assertThat(this.server.getBean(PeerEurekaNodes.class).getPeerEurekaNodes()).isEmpty();
	}

	private static String url(int port) {
		return "http://127.0.0.1:" + port + "/eureka/";
	}

	@Override
	public int port() {
		return this.port;
	}

	@Override
	public Map<String, Object> clientProperties(int port) {
		return Map.of("eureka.client.service-url.defaultZone", url(port),
				"eureka.client.registry-fetch-interval-seconds", 1, "eureka.instance.hostname", "127.0.0.1",
				"eureka.client.register-with-eureka", false,
				// Jersey is here for the server. An application would not have it.
				"eureka.client.jersey.enabled", false);
	}

	@Override
	public void register(InetSocketAddress server, Map<String, String> metadata) {
		this.instances.register(InstanceInfo.Builder.newBuilder()
			.setAppName(SERVICE)
			.setVIPAddress(SERVICE)
			.setInstanceId(Registry.id(server))
			.setHostName(server.getHostString())
			.setIPAddr(server.getHostString())
			.setPort(HTTP_PORT)
			.setDataCenterInfo(new MyDataCenterInfo(DataCenterInfo.Name.MyOwn))
			.setLeaseInfo(LeaseInfo.Builder.newBuilder().setDurationInSecs(600).build())
			.setMetadata(Registry.withTcpPort(server, metadata))
			.build(), false);
	}

	@Override
	public void deregister(InetSocketAddress server) {
		assertThat(this.instances.cancel("ORDERS", Registry.id(server), false)).isTrue();
	}

	@Override
	public void close() {
		this.server.close();
	}

	@EnableAutoConfiguration
	@EnableEurekaServer
	static class Server {

	}

}
