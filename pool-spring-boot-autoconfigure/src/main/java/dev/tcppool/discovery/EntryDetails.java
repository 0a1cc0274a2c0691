package dev.tcppool.discovery;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;

/**
 * Turns what one registry knows of its entries into the metadata that
 * {@link DiscoveryInstanceSource} reads. Entries of other registries pass unchanged.
 */
interface EntryDetails {

	List<ServiceInstance> addTo(List<ServiceInstance> entries);

	/** Copies, because the application's other users of discovery may share the entry. */
	static ServiceInstance copy(ServiceInstance entry, Map<String, String> details) {
		Map<String, String> own = entry.getMetadata();
		Map<String, String> metadata = (own != null) ? new HashMap<>(own) : new HashMap<>();
		metadata.putAll(details);
		return new DefaultServiceInstance(entry.getInstanceId(), entry.getServiceId(), entry.getHost(), entry.getPort(),
				entry.isSecure(), metadata);
	}

}
