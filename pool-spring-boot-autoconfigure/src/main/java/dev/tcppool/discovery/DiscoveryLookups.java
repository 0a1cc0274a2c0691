package dev.tcppool.discovery;

import java.util.List;
import java.util.function.Function;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.util.ClassUtils;

/**
 * Asks whichever registry client an application has.
 */
public final class DiscoveryLookups {

	private static final boolean REACTOR_PRESENT = ClassUtils.isPresent("reactor.core.publisher.Flux",
			DiscoveryLookups.class.getClassLoader());

	private DiscoveryLookups() {
	}

	/**
	 * Makes a lookup that asks the {@link DiscoveryClient} and, if that finds nothing,
	 * the reactive one. Being there says nothing of the first: with blocking discovery
	 * turned off, Spring Cloud still defines one that is always empty.
	 * @param beans where the clients are found, at each lookup and not before
	 * @return a function from a service id to its instances, which blocks
	 */
	public static Function<String, List<ServiceInstance>> of(BeanFactory beans) {
		return (serviceId) -> lookUp(beans, serviceId);
	}

	private static List<ServiceInstance> lookUp(BeanFactory beans, String serviceId) {
		DiscoveryClient blocking = beans.getBeanProvider(DiscoveryClient.class).getIfAvailable();
		List<ServiceInstance> found = (blocking != null) ? blocking.getInstances(serviceId) : null;
		if (found != null && !found.isEmpty()) {
			return found;
		}
		found = REACTOR_PRESENT ? ReactiveLookup.lookUp(beans, serviceId) : null;
		if (found == null && blocking == null) {
			throw new IllegalStateException("There is no DiscoveryClient or ReactiveDiscoveryClient bean to ask for '"
					+ serviceId + "'. Add a Spring Cloud discovery starter, or give the service its addresses.");
		}
		return (found != null) ? found : List.of();
	}

}
