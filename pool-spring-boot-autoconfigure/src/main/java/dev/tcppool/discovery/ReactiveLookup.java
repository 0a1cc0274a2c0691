package dev.tcppool.discovery;

import java.time.Duration;
import java.util.List;

import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.discovery.composite.reactive.ReactiveCompositeDiscoveryClient;

/**
 * Asks the {@link ReactiveDiscoveryClient}. It is a class of its own because Reactor may
 * be absent.
 */
final class ReactiveLookup {

	/** Cancels a lookup that hangs, so that it does not hold its thread for good. */
	private static final Duration TIMEOUT = Duration.ofSeconds(30);

	private ReactiveLookup() {
	}

	/** Gives null if the application has no reactive client. */
	static @Nullable List<ServiceInstance> lookUp(BeanFactory beans, String serviceId) {
		ReactiveDiscoveryClient client = beans.getBeanProvider(ReactiveDiscoveryClient.class).getIfAvailable();
		if (client == null) {
			return null;
		}
		Flux<ServiceInstance> instances = client.getInstances(serviceId);
		if (client instanceof ReactiveCompositeDiscoveryClient composite) {
			// It can turn a member's error into an empty answer, which would pass an
			// outage off as a service with no instances. The members tell which it is.
			for (ReactiveDiscoveryClient member : composite.getDiscoveryClients()) {
				instances = instances.switchIfEmpty(Flux.defer(() -> member.getInstances(serviceId)));
			}
		}
		return instances.collectList().block(TIMEOUT);
	}

}
