package dev.tcppool.autoconfigure;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.util.Assert;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.autoconfigure.properties.PropertyReader;
import dev.tcppool.autoconfigure.properties.Section;
import dev.tcppool.autoconfigure.properties.SettingsException;
import dev.tcppool.internal.settings.PoolSettings;
import dev.tcppool.internal.settings.Spelling;
import dev.tcppool.standalone.TcpPoolFactory;

/**
 * The application's pools. Those from the properties are made when first needed, and at
 * the latest when the context starts.
 */
final class PoolRegistry implements TcpPools, SmartLifecycle, ApplicationListener<ContextClosedEvent> {

	private final ConfigurableApplicationContext context;

	private final PoolCloser closer;

	private final @Nullable PoolAvailability availability;

	private final ApplicationBeans beans;

	final Section global;

	private final TcpPoolFactory factory;

	private final Map<String, ManagedPool> pools = new ConcurrentSkipListMap<>();

	private volatile PropertyReader settings;

	private volatile boolean running;

	private volatile boolean paused;

	private volatile boolean closed;

	PoolRegistry(ConfigurableApplicationContext context, PoolCloser closer) {
		this.context = context;
		this.closer = closer;
		this.availability = context.getBeanProvider(PoolAvailability.class).getIfUnique();
		this.beans = new ApplicationBeans(context);
		this.settings = new PropertyReader(context.getEnvironment());
		this.global = this.settings.global();
		this.global.warnings.forEach(LoggerFactory.getLogger(PoolRegistry.class)::warn);
		this.settings.defaults();
		this.beans.reserveBalancers(this.settings.loadBalancerNames());
		this.settings.names().forEach((name) -> this.pools.put(name, newPool(name, null)));
		this.factory = (this.global.get("io-threads") instanceof Integer threads) ? new TcpPoolFactory(threads)
				: new TcpPoolFactory();
		closer.onDestroy(this::close);
		if (this.availability != null) {
			this.availability.watch(this);
		}
	}

	PropertyReader settings() {
		return this.settings;
	}

	/**
	 * Takes these settings for the pools made from now on, unless their defaults are bad.
	 */
	void use(PropertyReader settings) {
		checkDefaults(settings.defaults());
		this.beans.reserveBalancers(settings.loadBalancerNames());
		this.settings = settings;
	}

	/** The first pool to inherit a wrong bean name might be made days later. */
	private void checkDefaults(Section defaults) {
		try {
			PoolSettings.CATALOG.forEach((key, setting) -> this.beans.resolve(setting, defaults.get(key)));
		}
		catch (IllegalArgumentException ex) {
			throw defaults.report(ex);
		}
	}

	private ManagedPool newPool(String name, @Nullable TcpPoolCustomizer last) {
		return new ManagedPool(name, this.settings.service(name), last, this.beans);
	}

	Collection<ManagedPool> managed() {
		return this.pools.values();
	}

	/**
	 * Reads health.critical. No peer could reach an application that is down without one.
	 */
	boolean isCritical(String name, boolean ifUnset) {
		ManagedPool pool = this.pools.get(name);
		Boolean set = (pool != null) ? pool.critical() : null;
		return (set != null) ? set : ifUnset && (pool == null || !pool.hasOpenPort());
	}

	boolean isReady() {
		return managed().stream().allMatch(ManagedPool::isReady);
	}

	void forEachOpen(Consumer<TcpPool> action) {
		managed().forEach((pool) -> pool.ifOpen(action));
	}

	@Override
	public PooledTcpTemplate get(String name) {
		return pool(name).template();
	}

	@Override
	public TcpPool pool(String name) {
		ManagedPool pool = this.pools.get(name);
		Assert.notNull(pool, () -> "There is no pool " + Spelling.quote(name) + " among " + names());
		return pool.open(this.factory);
	}

	@Override
	public Set<String> names() {
		return Collections.unmodifiableSet(new TreeSet<>(this.pools.keySet()));
	}

	@Override
	public PooledTcpTemplate create(String name, TcpPoolCustomizer settings) {
		try {
			return add(name, settings);
		}
		catch (SettingsException ex) {
			throw new IllegalArgumentException(ex.oneLine(), ex);
		}
	}

	PooledTcpTemplate add(String name, @Nullable TcpPoolCustomizer settings) {
		Assert.hasText(name, "A pool needs a name");
		Assert.state(!this.closed, "The application has shut down");
		String taken = "There is already a pool " + Spelling.quote(name);
		Assert.isTrue(!this.pools.containsKey(name), taken);
		ManagedPool pool = newPool(name, settings);
		// The name is claimed last, so that names() never lists a pool with bad settings.
		TcpPool opened = pool.open(this.factory,
				() -> Assert.isTrue(this.pools.putIfAbsent(name, pool) == null, taken));
		synchronized (this) {
			if (this.running) {
				pool.ifOpen(TcpPool::start);
			}
		}
		return opened.template();
	}

	@Override
	public boolean remove(String name) {
		ManagedPool pool = this.pools.get(name);
		// The name stays taken until the pool's meters are gone.
		return pool != null && pool.close(() -> this.pools.remove(name, pool));
	}

	@Override
	public void start() {
		// All are checked before any of them dials.
		checkDefaults(this.settings.defaults());
		this.pools.values().forEach((pool) -> pool.open(this.factory));
		this.beans.events.release();
		synchronized (this) {
			this.running = true;
			this.paused = false;
			forEachOpen(TcpPool::start);
		}
	}

	/** A peer that dials during the shutdown is better off with another replica. */
	@Override
	public void onApplicationEvent(ContextClosedEvent event) {
		if (this.context.equals(event.getApplicationContext())) {
			managed().forEach(ManagedPool::closePort);
		}
	}

	@Override
	public void stop() {
		synchronized (this) {
			this.running = false;
		}
		if (this.context.isClosed()) {
			prepareToClose();
		}
		else {
			pause();
		}
	}

	/**
	 * Leaves the pools open for calls from beans that are being destroyed. Calls that are
	 * running end first, since their callbacks may need any bean.
	 */
	private void prepareToClose() {
		List<RunningCalls> running = new ArrayList<>();
		managed().forEach((each) -> each.ifOpen((pool) -> running.add(new RunningCalls(pool, each.drainTimeout()))));
		running.forEach(RunningCalls::await);
		this.beans.letGo();
		this.closer.orderDestruction(this.context.getBeanFactory());
	}

	private void pause() {
		this.closer.beforeDestruction(this.context.getBeanFactory(), this::reopenIfPaused);
		this.paused = true;
		SideBySide.stop(managed(), (pool) -> pool.ifOpen(TcpPool::stop));
	}

	/**
	 * Spring closes a paused context, and one that failed to start, without a restart.
	 */
	private void reopenIfPaused() {
		if (this.paused) {
			prepareToClose();
			managed().stream().filter((pool) -> !pool.listens()).forEach((pool) -> pool.ifOpen(TcpPool::start));
		}
	}

	@Override
	public boolean isRunning() {
		return this.running;
	}

	/** Negative, so that pools outlast the web server and the beans that call them. */
	@Override
	public int getPhase() {
		return Integer.MIN_VALUE / 2;
	}

	private void close() {
		this.closed = true;
		if (this.availability != null) {
			this.availability.forget(this);
		}
		this.beans.letGo();
		this.factory.close();
	}

}
