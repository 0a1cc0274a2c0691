package dev.tcppool.autoconfigure;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.cloud.client.discovery.event.HeartbeatMonitor;
import org.springframework.cloud.client.discovery.event.InstanceRegisteredEvent;
import org.springframework.cloud.client.discovery.event.ParentHeartbeatEvent;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScopeRefreshedEvent;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.core.env.Environment;

import dev.tcppool.TcpPool;

/**
 * Hands Spring Cloud's events to the pools. A test may have replaced those with a mock.
 */
final class CloudListeners {

	private CloudListeners() {
	}

	/**
	 * Looks the instances up at once when the registry may have changed.
	 */
	static final class Registry implements ApplicationListener<ApplicationEvent> {

		private final ObjectProvider<PoolRegistry> pools;

		/** One for each kind of sender, since two registries count differently. */
		private final Map<Class<?>, HeartbeatMonitor> monitors = new ConcurrentHashMap<>();

		Registry(ObjectProvider<PoolRegistry> pools) {
			this.pools = pools;
		}

		@Override
		public void onApplicationEvent(ApplicationEvent event) {
			if ((event instanceof HeartbeatEvent own && isNews(own, own.getValue()))
					|| (event instanceof ParentHeartbeatEvent parent && isNews(parent, parent.getValue()))
					|| event instanceof InstanceRegisteredEvent) {
				this.pools.ifAvailable(
						(registry) -> registry.managed().forEach((pool) -> pool.ifOpen(TcpPool::refreshInstances)));
			}
		}

		/** Consul's heartbeats come every few seconds, and repeat an unchanged value. */
		private boolean isNews(ApplicationEvent heartbeat, @Nullable Object value) {
			return value == null
					|| this.monitors.computeIfAbsent(heartbeat.getSource().getClass(), (type) -> new HeartbeatMonitor())
						.update(value);
		}

	}

	/**
	 * Reconfigures the pools when the environment has changed, and again once the beans
	 * that customizers may read have been refreshed.
	 */
	static final class Refresh implements ApplicationListener<ApplicationEvent> {

		private final @Nullable PoolRefresher refresher;

		Refresh(ObjectProvider<PoolRegistry> pools, Environment environment) {
			PoolRegistry registry = pools.getIfAvailable();
			this.refresher = (registry != null) ? new PoolRefresher(registry, environment) : null;
		}

		@Override
		public void onApplicationEvent(ApplicationEvent event) {
			if (this.refresher != null
					&& (event instanceof EnvironmentChangeEvent || event instanceof RefreshScopeRefreshedEvent)) {
				this.refresher.refresh(event instanceof EnvironmentChangeEvent);
			}
		}

	}

}
