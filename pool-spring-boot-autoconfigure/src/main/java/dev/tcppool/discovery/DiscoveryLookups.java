package dev.tcppool.discovery;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.util.ClassUtils;

/**
 * Asks whichever registry client an application has.
 */
public final class DiscoveryLookups {

	private static final String REACTOR = "reactor.core.publisher.Flux";

	private static final String CONSUL = "org.springframework.cloud.consul.discovery.ConsulServiceInstance";

	private static final String EUREKA = "org.springframework.cloud.netflix.eureka.EurekaServiceInstance";

	private static final boolean REACTOR_PRESENT = isPresent(REACTOR);

	private final BeanFactory beans;

	private final List<EntryDetails> details = new ArrayList<>();

	/** Kept once found, because finding a bean by type is most of what a lookup costs. */
	private volatile @Nullable DiscoveryClient client;

	private DiscoveryLookups(BeanFactory beans) {
		this.beans = beans;
		if (isPresent(CONSUL)) {
			this.details.add(new ConsulEntries(beans));
		}
		if (isPresent(EUREKA)) {
			this.details.add(new EurekaEntries());
		}
	}

	private static boolean isPresent(String type) {
		return ClassUtils.isPresent(type, DiscoveryLookups.class.getClassLoader());
	}

	/**
	 * Makes a lookup that asks the {@link DiscoveryClient} and, if that finds nothing,
	 * the reactive one. Being there says nothing of the first: with blocking discovery
	 * turned off, Spring Cloud still defines one that is always empty.
	 * @param beans where the clients are found, which does not happen before the first
	 * lookup
	 * @return a function from a service id to its instances, which blocks
	 */
	public static Function<String, List<ServiceInstance>> of(BeanFactory beans) {
		return new DiscoveryLookups(beans)::lookUp;
	}

	private List<ServiceInstance> lookUp(String serviceId) {
		List<ServiceInstance> entries = ask(serviceId);
		for (EntryDetails registry : this.details) {
			entries = registry.addTo(entries);
		}
		return entries;
	}

	private List<ServiceInstance> ask(String serviceId) {
		DiscoveryClient blocking = this.client;
		if (blocking == null) {
			blocking = this.beans.getBeanProvider(DiscoveryClient.class).getIfAvailable();
			this.client = blocking;
		}
		List<ServiceInstance> found = (blocking != null) ? blocking.getInstances(serviceId) : null;
		if (found != null && !found.isEmpty()) {
			return found;
		}
		found = REACTOR_PRESENT ? ReactiveLookup.lookUp(this.beans, serviceId) : null;
		if (found == null && blocking == null) {
			throw new IllegalStateException("There is no DiscoveryClient or ReactiveDiscoveryClient bean to ask for '"
					+ serviceId + "'. Add a Spring Cloud discovery starter, or give the service its addresses.");
		}
		return (found != null) ? found : List.of();
	}

	static final class Hints implements RuntimeHintsRegistrar {

		@Override
		public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
			List.of(REACTOR, CONSUL, EUREKA)
				.forEach((type) -> hints.reflection().registerTypeIfPresent(classLoader, type));
		}

	}

}
