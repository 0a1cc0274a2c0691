package dev.tcppool.actuate;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

import dev.tcppool.TcpInstance;
import dev.tcppool.autoconfigure.TcpPoolActuatorAutoConfiguration;
import dev.tcppool.autoconfigure.TcpPoolAutoConfiguration;
import dev.tcppool.testing.ScriptedServer;

/**
 * What this package's tests have in common.
 */
final class Applications {

	private Applications() {
	}

	static ApplicationContextRunner empty() {
		return new ApplicationContextRunner()
			.withConfiguration(
					AutoConfigurations.of(TcpPoolAutoConfiguration.class, TcpPoolActuatorAutoConfiguration.class))
			.withPropertyValues("tcp-pool.defaults.timeout=60s", "tcp-pool.defaults.drain-timeout=1s");
	}

	/** An application whose service "orders" is this server. */
	static ApplicationContextRunner calling(ScriptedServer server) {
		return empty().withPropertyValues("tcp-pool.services.orders.addresses=" + server.address());
	}

	/** Instances of weight 0, which are listed and never dialled. */
	static List<TcpInstance> idleFleet(int first, int size) {
		return IntStream.range(first, first + size)
			.mapToObj((i) -> new TcpInstance("127.0.0.1", 1000 + i, 0, Map.of()))
			.toList();
	}

	static Health health(ApplicationContext context, String service) {
		return ((HealthIndicator) context.getBean(TcpPoolHealthContributor.class).getContributor(service)).health();
	}

}
