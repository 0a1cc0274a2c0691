package dev.tcppool.registry;

import java.io.IOException;
import java.util.Map;

import dev.tcppool.PoolSnapshot;

class EurekaTests extends RegistrationContract<EurekaRegistry> {

	@Override
	protected EurekaRegistry startRegistry() throws IOException {
		return new EurekaRegistry();
	}

	@Override
	protected Map<String, Object> serverProperties(String instanceId) {
		return Map.of("eureka.client.register-with-eureka", true, "eureka.instance.instance-id", instanceId);
	}

	@Override
	protected boolean outageShows(PoolSnapshot.Discovery discovery) {
		return discovery.problem() == null;
	}

}
