package dev.tcppool.autoconfigure;

import java.util.Map;

import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.ClassUtils;

/**
 * The starter brings Spring Cloud Commons, which refuses to start on any Boot but its own
 * train's. An application that uses no more of Spring Cloud has chosen no train, and what
 * the pools take from Commons works on every Boot 4, so there the check is off.
 */
final class LoneCloudCommons implements EnvironmentPostProcessor {

	/** From spring-cloud-context, which every Spring Cloud starter brings. */
	static final String CLOUD_CONTEXT = "org.springframework.cloud.context.environment.EnvironmentChangeEvent";

	@Override
	public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
		if (!ClassUtils.isPresent(CLOUD_CONTEXT, application.getClassLoader())) {
			environment.getPropertySources()
				.addLast(new MapPropertySource("tcpPoolDefaults",
						Map.of("spring.cloud.compatibility-verifier.enabled", false)));
		}
	}

}
