package dev.tcppool.benchmarks.clients;

import java.util.HashMap;
import java.util.Map;

import io.micrometer.core.instrument.MeterRegistry;

import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A Spring Boot application on the starter, as a user would have it.
 */
@EnableAutoConfiguration
public final class Application {

	/** What a service's properties start with. */
	public static final String SERVICES = "tcp-pool.services.";

	private Application() {
	}

	/**
	 * Starts it, and makes sure that Actuator's meters are on.
	 * @param properties its configuration
	 * @param beans its own beans
	 * @return the running context
	 */
	public static ConfigurableApplicationContext start(Map<String, String> properties, Object... beans) {
		ConfigurableApplicationContext context = new SpringApplicationBuilder(Application.class)
			.bannerMode(Banner.Mode.OFF)
			.registerShutdownHook(false)
			.properties(new HashMap<String, Object>(properties))
			.properties("spring.cloud.discovery.reactive.enabled=false")
			.initializers((starting) -> {
				for (int i = 0; i < beans.length; i++) {
					starting.getBeanFactory().registerSingleton("benchmarkBean" + i, beans[i]);
				}
			})
			.run();
		boolean metered = context.getBean(MeterRegistry.class)
			.getMeters()
			.stream()
			.anyMatch((meter) -> meter.getId().getName().startsWith("tcp.pool."));
		if (!metered && properties.keySet().stream().anyMatch((key) -> key.startsWith(SERVICES))) {
			context.close();
			throw new IllegalStateException("The pools have no meters");
		}
		return context;
	}

	/**
	 * Makes whole keys of a service's settings.
	 * @param service its name
	 * @param settings keys below it, or whole keys of tcp-pool or Spring
	 * @return properties to which more can be added
	 */
	public static Map<String, String> properties(String service, Map<String, String> settings) {
		Map<String, String> properties = new HashMap<>();
		settings.forEach((key, value) -> properties
			.put(key.matches("(tcp-pool|spring|management)\\..*") ? key : SERVICES + service + "." + key, value));
		return properties;
	}

}
