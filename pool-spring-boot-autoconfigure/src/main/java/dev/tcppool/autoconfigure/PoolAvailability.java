package dev.tcppool.autoconfigure;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.availability.ApplicationAvailabilityBean;
import org.springframework.boot.availability.AvailabilityState;
import org.springframework.boot.availability.ReadinessState;

/**
 * Boot's availability, which also asks the pools before it says that the application is
 * ready. Publishing events instead would overwrite those of Boot and the application.
 */
final class PoolAvailability extends ApplicationAvailabilityBean {

	/** Child contexts share this bean, and add their pools. */
	private final Set<PoolRegistry> pools = ConcurrentHashMap.newKeySet();

	void watch(PoolRegistry registry) {
		this.pools.add(registry);
	}

	void forget(PoolRegistry registry) {
		this.pools.remove(registry);
	}

	@Override
	public <S extends AvailabilityState> @Nullable S getState(Class<S> type) {
		S state = super.getState(type);
		if (state == ReadinessState.ACCEPTING_TRAFFIC && !this.pools.stream().allMatch(PoolRegistry::isReady)) {
			return type.cast(ReadinessState.REFUSING_TRAFFIC);
		}
		return state;
	}

}
