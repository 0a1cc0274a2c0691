package dev.tcppool.sample;

import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.EnableScheduling;

/**
 * Starts the sample. {@link Greeter} is the part that an application of yours would have;
 * {@link Fleet} and {@link FleetDiscoveryClient} stand in for your servers and registry.
 */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
public class SampleApplication {

	/** The name under {@code tcp-pool.services}, and in the registry. */
	static final String SERVICE = "greeter";

	public static void main(String[] args) {
		SpringApplication.run(SampleApplication.class, args);
	}

	@EventListener
	void announce(ApplicationReadyEvent event) {
		LoggerFactory.getLogger(SampleApplication.class)
			.info("Open http://localhost:{}/ and stop with Ctrl-C",
					event.getApplicationContext().getEnvironment().getProperty("local.server.port"));
	}

}
