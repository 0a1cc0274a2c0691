package dev.tcppool.discovery;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.consul.discovery.ConsulServiceInstance;
import org.springframework.cloud.consul.model.http.health.Check;
import org.springframework.cloud.consul.model.http.health.Check.CheckStatus;
import org.springframework.cloud.consul.model.http.health.HealthService;

/**
 * Adds the outcome of Consul's checks, and its own weights, to its entries.
 */
final class ConsulEntries implements EntryDetails {

	private final ConsulWeights weights;

	ConsulEntries(BeanFactory beans) {
		this.weights = new ConsulWeights(beans);
	}

	@Override
	public List<ServiceInstance> addTo(List<ServiceInstance> entries) {
		List<HealthService> known = entries.stream().map(ConsulEntries::health).filter(Objects::nonNull).toList();
		if (known.isEmpty()) {
			return entries;
		}
		Map<ConsulWeights.Key, ConsulWeights.Weights> weights = this.weights.of(known);
		return entries.stream().map((entry) -> {
			HealthService health = health(entry);
			return (health != null)
					? EntryDetails.copy(entry, details(health, weights.get(ConsulWeights.Key.of(health)))) : entry;
		}).toList();
	}

	private static @Nullable HealthService health(ServiceInstance entry) {
		return (entry instanceof ConsulServiceInstance consul) ? consul.getHealthService() : null;
	}

	/** The node's checks count too. Maintenance shows as a critical check. */
	private static Map<String, String> details(HealthService health, ConsulWeights.@Nullable Weights weights) {
		Map<String, String> details = new HashMap<>();
		boolean warned = false;
		for (Check check : Objects.requireNonNullElse(health.getChecks(), List.<Check>of())) {
			warned |= check.getStatus() == CheckStatus.WARNING;
			if (check.getStatus() == CheckStatus.CRITICAL) {
				details.put(DiscoveryInstanceSource.STATUS_KEY, "critical (" + check.getName() + ")");
			}
		}
		if (weights != null) {
			details.put(DiscoveryInstanceSource.CONSUL_WEIGHT_KEY, warned ? weights.warning() : weights.passing());
		}
		return details;
	}

}
