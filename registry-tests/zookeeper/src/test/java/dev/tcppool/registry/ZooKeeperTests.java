package dev.tcppool.registry;

import java.net.InetSocketAddress;
import java.util.Map;

import org.junit.jupiter.api.Test;

class ZooKeeperTests extends RegistrationContract<ZooKeeperRegistry> {

	@Override
	protected ZooKeeperRegistry startRegistry() throws Exception {
		return new ZooKeeperRegistry();
	}

	@Test
	void anInstanceThatIsListedAsOutOfServiceIsLeft() throws Exception {
		InetSocketAddress first = join("first", Map.of("instance_status", "UP"));
		InetSocketAddress second = join("second", Map.of());
		startClient(Map.of());
		awaitInstances(first, second);
		this.registry.register(first, Map.of("instance_status", "OUT_OF_SERVICE"));
		awaitInstances(second);
	}

}
