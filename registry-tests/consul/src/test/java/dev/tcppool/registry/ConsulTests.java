package dev.tcppool.registry;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;

import org.junit.jupiter.api.Test;

class ConsulTests extends RegistrationContract<ConsulStandIn> {

	@Override
	protected ConsulStandIn startRegistry() throws IOException {
		return new ConsulStandIn();
	}

	@Override
	protected Map<String, Object> serverProperties(String instanceId) {
		return Map.of("spring.cloud.consul.discovery.instance-id", instanceId);
	}

	@Test
	void anInstanceThatFailsItsCheckIsLeftOnlyWithQueryPassing() throws Exception {
		InetSocketAddress passing = join("passing", Map.of());
		InetSocketAddress failing = join("failing", Map.of());
		this.registry.failCheck(failing);
		startClient(Map.of());
		awaitInstances(passing, failing);
		startClient(Map.of("spring.cloud.consul.discovery.query-passing", true));
		awaitInstances(passing);
	}

}
