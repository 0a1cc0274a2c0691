package dev.tcppool.discovery;

import java.util.List;
import java.util.Map;

import com.netflix.appinfo.InstanceInfo.InstanceStatus;

import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.netflix.eureka.EurekaServiceInstance;

/**
 * Adds the status to Eureka's entries. Its client lists those that are not up when
 * {@code filter-only-up-instances} is off.
 */
final class EurekaEntries implements EntryDetails {

	@Override
	public List<ServiceInstance> addTo(List<ServiceInstance> entries) {
		return entries.stream().map(EurekaEntries::withStatus).toList();
	}

	private static ServiceInstance withStatus(ServiceInstance entry) {
		if (entry instanceof EurekaServiceInstance eureka
				&& eureka.getInstanceInfo().getStatus() != InstanceStatus.UP) {
			return EntryDetails.copy(entry,
					Map.of(DiscoveryInstanceSource.STATUS_KEY, String.valueOf(eureka.getInstanceInfo().getStatus())));
		}
		return entry;
	}

}
