package dev.tcppool.sample;

import java.util.Map;
import java.util.Set;

import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

import dev.tcppool.balance.LoadBalancers;

/**
 * Switches the balancing strategy as a configuration server would: the property changes,
 * and Spring Cloud's refresh event tells the running pool.
 */
@Component
class Strategy {

	private static final String KEY = "tcp-pool.services." + SampleApplication.SERVICE + ".load-balancer";

	private final ConfigurableEnvironment environment;

	private final ApplicationEventPublisher events;

	Strategy(ConfigurableEnvironment environment, ApplicationEventPublisher events) {
		this.environment = environment;
		this.events = events;
	}

	String current() {
		return this.environment.getRequiredProperty(KEY);
	}

	synchronized void use(String name) {
		if (!LoadBalancers.names().contains(name)) {
			throw new ResponseStatusException(HttpStatus.BAD_REQUEST,
					"There is no strategy '" + name + "' among " + LoadBalancers.names());
		}
		this.environment.getPropertySources().addFirst(new MapPropertySource("strategy", Map.of(KEY, name)));
		this.events.publishEvent(new EnvironmentChangeEvent(Set.of(KEY)));
	}

}
