package dev.tcppool.actuate;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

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

	static ConditionFactory await() {
		return Awaitility.await().atMost(Duration.ofSeconds(60)).pollInterval(Duration.ofMillis(20));
	}

}
