package dev.tcppool.registry;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import dev.tcppool.server.TcpHandler;
import org.junit.jupiter.api.Test;

import org.springframework.boot.WebApplicationType;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * Adds what holds for registries in which each application registers itself, with
 * metadata of its own.
 *
 * @param <R> the registry
 */
public abstract class RegistrationContract<R extends Registry> extends RegistryContract<R> {

	/**
	 * The properties with which an application registers itself as 127.0.0.1.
	 */
	protected abstract Map<String, Object> serverProperties(String instanceId);

	@Test
	void weightsInMetadataSetTheSharesAndABadEntryIsLeftOut() throws Exception {
		InetSocketAddress light = join("light", Map.of("weight", "0.5"));
		InetSocketAddress heavy = join("heavy", Map.of("weight", "1.5"));
		join("bad", Map.of("tcp-port", "none"));
		startClient(Map.of("tcp-pool.services.orders.load-balancer", "round-robin"));
		awaitInstances(light, heavy);
		List<String> answers = answers(400);
		assertThat(answers).containsOnly("light", "heavy");
		assertThat(Collections.frequency(answers, "light")).isBetween(98, 102);
	}

	@Test
	void webApplicationsAreFoundWithNoPortConfiguredAndRestartWithoutFailingACall() throws Exception {
		// At the pool's default interval, for which the server's default notice is made.
		restartOneByOne(WebApplicationType.SERVLET, "5s");
	}

	@Test
	void applicationsWithoutAWebServerAreFoundAndRestartWithoutFailingACall() throws Exception {
		restartOneByOne(WebApplicationType.NONE, "200ms");
	}

	private void restartOneByOne(WebApplicationType type, String refreshInterval) throws Exception {
		List<ConfigurableApplicationContext> servers = new ArrayList<>();
		for (int i = 0; i < 2; i++) {
			servers.add(startServer("old-" + i, type));
		}
		startClient(Map.of("tcp-pool.services.orders.discovery.refresh-interval", refreshInterval));
		await().atMost(PATIENCE).until(() -> pool().usable());
		try (Load load = new Load(template())) {
			load.awaitAnswersFrom("old-0", "old-1");
			for (int i = 0; i < 2; i++) {
				servers.get(i).close();
				startServer("new-" + i, type);
				load.awaitAnswersFrom("new-" + i);
			}
			await().atMost(PATIENCE).untilAsserted(() -> assertThat(pool().instances()).hasSize(2));
		}
	}

	private ConfigurableApplicationContext startServer(String name, WebApplicationType type) {
		Map<String, Object> properties = new HashMap<>(this.registry.clientProperties(this.registry.port()));
		properties.putAll(serverProperties(name));
		properties.put("spring.application.name", Registry.SERVICE);
		properties.put("tcp-pool.server.address", "127.0.0.1");
		properties.put("tcp-pool.server.port", 0);
		return closeLater(application(properties).web(type)
			.initializers(
					(GenericApplicationContext context) -> context.registerBean(TcpHandler.class, () -> handler(name)))
			.run());
	}

}
