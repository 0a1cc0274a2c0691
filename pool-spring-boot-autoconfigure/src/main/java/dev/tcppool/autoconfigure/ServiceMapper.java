package dev.tcppool.autoconfigure;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

import org.springframework.util.StringUtils;

import dev.tcppool.TcpInstance;
import dev.tcppool.TcpPoolBuilder;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.balance.LoadBalancer;
import dev.tcppool.balance.LoadBalancers;

/**
 * Puts one service's properties on a builder, and then what its customizers ask for.
 */
final class ServiceMapper implements TcpPoolCustomizer {

	private final Section section;

	private final ServiceProperties properties;

	private final Customizations customizations;

	private final ApplicationBeans beans;

	ServiceMapper(Section section, Customizations customizations, ApplicationBeans beans) {
		this.section = section;
		this.properties = section.bind(ServiceProperties.class);
		this.customizations = customizations;
		this.beans = beans;
	}

	@Override
	public void customize(TcpPoolBuilder builder) {
		this.beans.applyTo(builder);
		weights(builder, instances(builder));
		balancing(builder);
		times(builder);
		sizes(builder);
		new ProtocolMapper(this.section, this.properties, this.customizations).applyTo(builder);
		sockets(builder);
		readiness();
		Mapping.set(this.properties.wireLog(), builder::wireLog);
		Mapping.set(this.properties.callbacks(),
				(name) -> Mapping.set(this.beans.callbacks(this.section, name), builder::callbacks));
		this.customizations.applyTo(builder);
	}

	/**
	 * Sets only the values that can be judged alone, on a pool that will never start. How
	 * they combine is up to each service that inherits them.
	 */
	void tryAsDefaults(TcpPoolBuilder builder) {
		times(builder);
		sizes(builder);
		Mapping.set(this.properties.loadBalancer(), (name) -> this.beans.balancer(this.section, name));
		Mapping.limit(this.properties.subsetSize(), builder::subsetSize);
		Mapping.limit(this.properties.slowStart(), builder::slowStart);
		Mapping.set(this.properties.pool().maxInFlight(), builder::maxInFlight);
		Mapping.set(this.properties.discovery().refreshInterval(), builder::refreshInterval);
		Mapping.set(this.properties.discovery().emptyGrace(), builder::emptyGrace);
		builder.instanceSource(List::of).minPerInstance(0).attemptTimeout(null);
	}

	/** Gives the fixed addresses that will be in force, if any. */
	private List<String> instances(TcpPoolBuilder builder) {
		ServiceProperties.Discovery discovery = this.properties.discovery();
		boolean fixed = !this.properties.addresses().isEmpty() && !this.section.overrides("service-id", "addresses");
		if (fixed && !this.section.overrides("addresses", "service-id")) {
			throw this.section.problem("service-id", "does not apply: addresses takes the place of discovery.",
					"Remove one of the two.");
		}
		if (fixed && !this.customizations.has("instanceSource")) {
			this.section.reject("discovery", "addresses", "addresses takes the place of discovery");
			this.section.reject("zone", "addresses", "only a registry tells an instance's zone");
		}
		else {
			Mapping.set(discovery.refreshInterval(), builder::refreshInterval);
			Mapping.set(discovery.emptyGrace(), builder::emptyGrace);
		}
		if (this.customizations.has("instanceSource")) {
			return List.of();
		}
		String[] customized = this.customizations.last("addresses", String[].class, null);
		if (customized != null) {
			return Stream.of(customized).map((address) -> address("addresses", address)).toList();
		}
		if (!fixed) {
			builder.instanceSource(this.beans.discovery(this.section,
					Objects.requireNonNullElse(this.properties.serviceId(), builder.name()),
					discovery.portMetadataKey()));
			return List.of();
		}
		List<String> addresses = new ArrayList<>();
		for (int i = 0; i < this.properties.addresses().size(); i++) {
			for (String address : StringUtils.tokenizeToStringArray(this.properties.addresses().get(i), ",")) {
				addresses.add(address("addresses[" + i + "]", address));
			}
		}
		builder.addresses(addresses.toArray(String[]::new));
		return addresses;
	}

	private void weights(TcpPoolBuilder builder, List<String> fixedAddresses) {
		Set<String> seen = new HashSet<>();
		for (int i = 0; i < this.properties.weights().size(); i++) {
			ServiceProperties.Weight weight = this.properties.weights().get(i);
			String key = "weights[" + i + "].address";
			String address = address(key, this.section.require(key, weight.address(), "a weight is for one instance"));
			if (!seen.add(address)) {
				throw this.section.problem(key, "gives " + address + " a second weight.", "Remove one of the two.");
			}
			double share = Objects.requireNonNullElse(weight.weight(), 1.0);
			// The library's own check could not tell which item of the list it was.
			if (share < 0 || Double.isInfinite(share)) {
				throw this.section.problem("weights[" + i + "].weight", "is wrong: it is out of range.",
						"Write 0 or more.");
			}
			if (fixedAddresses.isEmpty() || fixedAddresses.contains(address)) {
				builder.weight(address, share);
			}
			else {
				this.section.reject(key, "addresses", address + " is not among the addresses");
			}
		}
	}

	private String address(String key, String address) {
		try {
			return TcpInstance.of(address).address();
		}
		catch (IllegalArgumentException ex) {
			throw this.section.problem(key, "is wrong: " + ex.getMessage() + ".",
					"Write each address as host:port, with commas between several.");
		}
	}

	private void balancing(TcpPoolBuilder builder) {
		String name = this.properties.loadBalancer();
		LoadBalancer balancer = (name != null) ? this.beans.balancer(this.section, name)
				: this.customizations.has("loadBalancer") ? null : this.beans.defaultBalancer(this.section);
		Mapping.set(balancer, builder::loadBalancer);
		if (LoadBalancers.consistentHash()
			.equals(this.customizations.last("loadBalancer", LoadBalancer.class, balancer))) {
			this.section.reject("subset-size", "load-balancer", "consistent-hash needs every instance");
		}
		else {
			Mapping.limit(this.properties.subsetSize(), builder::subsetSize);
		}
		Mapping.limit(this.properties.zone(), builder::zone);
		Mapping.limit(this.properties.slowStart(), builder::slowStart);
	}

	private void times(TcpPoolBuilder builder) {
		Mapping.set(this.properties.timeout(), builder::timeout);
		Mapping.set(this.properties.connectTimeout(), builder::connectTimeout);
		Mapping.set(this.properties.handshakeTimeout(), builder::handshakeTimeout);
		Mapping.set(this.properties.drainTimeout(), builder::drainTimeout);
		ServiceProperties.Retry retry = this.properties.retry();
		Mapping.set(retry.maxAttempts(), builder::maxAttempts);
		Duration attempt = Mapping.valueOf(retry.attemptTimeout());
		Duration whole = this.customizations.last("timeout", Duration.class, this.properties.timeout());
		if (attempt != null && whole != null && attempt.compareTo(whole) >= 0) {
			this.section.reject("retry.attempt-timeout", "timeout", "it is not shorter than timeout");
		}
		else {
			Mapping.limit(retry.attemptTimeout(), builder::attemptTimeout);
		}
		Mapping.set(retry.idempotent(), builder::idempotent);
	}

	private void sizes(TcpPoolBuilder builder) {
		ServiceProperties.Pool pool = this.properties.pool();
		Mapping.set(pool.minPerInstance(), builder::minPerInstance);
		Mapping.set(pool.maxPerInstance(), builder::maxPerInstance);
		Mapping.limit(pool.maxTotal(), builder::maxTotal);
		Mapping.set(pool.maxPending(), builder::maxPending);
		Mapping.set(pool.maxPendingSize(), (size) -> builder.maxPendingSize(size.toBytes()));
		Mapping.limit(pool.maxIdleTime(), builder::maxIdleTime);
		Mapping.limit(pool.maxLifetime(), builder::maxLifetime);
		Mapping.limit(pool.maxUses(), builder::maxUses);
	}

	private void readiness() {
		if (Boolean.TRUE.equals(this.properties.health().readiness()) && this.beans.hasOwnAvailability()) {
			throw this.section.problem("health.readiness",
					"does not apply: the application has its own ApplicationAvailability bean.",
					"Remove one of the two. That bean can ask TcpPools.pool(name).snapshot().usable().");
		}
	}

	private void sockets(TcpPoolBuilder builder) {
		Mapping.limit(this.properties.socket().keepAlive(), builder::keepAlive);
		Mapping.set(this.properties.socket().localAddress(), builder::localAddress);
		ServiceProperties.Ssl ssl = this.properties.ssl();
		boolean enabled = (ssl.bundle() != null && this.section.overrides("ssl.bundle", "ssl.enabled"))
				|| Objects.requireNonNullElse(ssl.enabled(), ssl.bundle() != null);
		if (enabled) {
			builder.tls((ssl.bundle() != null) ? this.beans.tls().follow(this.section, "ssl.bundle", ssl.bundle())
					: BundleTls.systemDefault());
		}
		else {
			this.section.reject("ssl.bundle", "ssl.enabled", "TLS is off");
		}
		if (enabled || this.customizations.has("tls")) {
			Mapping.set(ssl.peerName(), builder::peerName);
		}
		else {
			this.section.reject("ssl.peer-name", "ssl.enabled", "TLS is off");
		}
	}

}
