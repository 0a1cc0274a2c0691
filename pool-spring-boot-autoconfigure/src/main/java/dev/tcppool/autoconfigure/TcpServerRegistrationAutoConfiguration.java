package dev.tcppool.autoconfigure;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * Lists the configured server in the application's Spring Cloud registry.
 */
@AutoConfiguration(after = TcpServerAutoConfiguration.class)
@ConditionalOnClass(name = "org.springframework.cloud.client.serviceregistry.Registration")
@ConditionalOnBean(TcpServerLifecycle.class)
public final class TcpServerRegistrationAutoConfiguration {

	TcpServerRegistrationAutoConfiguration() {
	}

	@Bean
	TcpServerRegistration tcpServerRegistration(TcpServerLifecycle lifecycle, ConfigurableApplicationContext context) {
		return new TcpServerRegistration(lifecycle, context);
	}

}
