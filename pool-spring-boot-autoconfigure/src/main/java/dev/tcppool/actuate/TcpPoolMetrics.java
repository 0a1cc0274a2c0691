package dev.tcppool.actuate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

import dev.tcppool.TcpInstanceEvent;
import dev.tcppool.TcpPool;

/**
 * Gives every pool its meters in every registry, whichever of the two comes first. The
 * meters read snapshots, so they cost a call nothing.
 */
public final class TcpPoolMetrics implements MeterBinder, PoolInstrumentation, AutoCloseable {

	private final List<MeterRegistry> registries = new ArrayList<>();

	private final Map<String, MeteredPool> pools = new ConcurrentHashMap<>();

	private final ScheduledThreadPoolExecutor background;

	public TcpPoolMetrics() {
		CustomizableThreadFactory threads = new CustomizableThreadFactory("tcp-pool-meters-");
		threads.setDaemon(true);
		this.background = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
		this.background.setKeepAliveTime(10, TimeUnit.SECONDS);
		this.background.allowCoreThreadTimeOut(true);
	}

	@Override
	public synchronized void bindTo(MeterRegistry registry) {
		this.registries.add(registry);
		this.pools.values().forEach((pool) -> pool.bindTo(registry));
	}

	@Override
	public synchronized void added(TcpPool pool) {
		MeteredPool metered = new MeteredPool(pool, this.background);
		this.pools.put(pool.name(), metered);
		this.registries.forEach(metered::bindTo);
	}

	@Override
	public synchronized void removed(TcpPool pool) {
		MeteredPool metered = this.pools.remove(pool.name());
		if (metered != null) {
			metered.unbind();
		}
	}

	@EventListener
	void instancesChanged(TcpInstanceEvent event) {
		MeteredPool pool = this.pools.get(event.service());
		if (pool != null) {
			pool.followInstancesSoon();
		}
	}

	@Override
	public synchronized void close() {
		this.background.shutdownNow();
		this.pools.values().forEach(MeteredPool::unbind);
		this.pools.clear();
	}

}
