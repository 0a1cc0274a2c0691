package dev.tcppool.autoconfigure;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.actuate.PoolInstrumentation;
import dev.tcppool.autoconfigure.properties.Section;
import dev.tcppool.internal.client.Pool;
import dev.tcppool.internal.settings.PoolSettings;
import dev.tcppool.standalone.TcpPoolFactory;

/**
 * One pool, with the settings that it came from.
 */
final class ManagedPool {

	final String name;

	final Section initial;

	private final @Nullable TcpPoolCustomizer last;

	private final ApplicationBeans beans;

	private final AtomicBoolean closed = new AtomicBoolean();

	private volatile Section section;

	private volatile @Nullable TcpPool pool;

	private volatile List<PoolInstrumentation> instrumentations = List.of();

	private volatile Duration drainTimeout = Duration.ZERO;

	ManagedPool(String name, Section section, @Nullable TcpPoolCustomizer last, ApplicationBeans beans) {
		this.name = name;
		this.initial = section;
		this.section = section;
		this.last = last;
		this.beans = beans;
	}

	Section section() {
		return this.section;
	}

	/** Makes the pool, unless that is done. */
	TcpPool open(TcpPoolFactory factory) {
		TcpPool existing = this.pool;
		return (existing != null) ? existing : open(factory, () -> {
		});
	}

	/**
	 * Once the settings have proved good, the claim runs, and may refuse the pool by
	 * throwing.
	 */
	TcpPool open(TcpPoolFactory factory, Runnable claim) {
		// Fetching beans runs application code, which may ask for this very pool.
		List<PoolInstrumentation> instrumentations = this.beans.all(PoolInstrumentation.class);
		TcpPool made = factory.create(this.name, resolve(this.section));
		try {
			synchronized (this) {
				if (this.pool == null) {
					claim.run();
					this.instrumentations = instrumentations;
					this.pool = made;
					instrumentations.forEach((instrumentation) -> instrumentation.added(made));
				}
				return this.pool;
			}
		}
		finally {
			if (!made.equals(this.pool)) {
				made.close();
			}
		}
	}

	void reconfigure(Section changed) {
		ifOpen((pool) -> pool.reconfigure(resolve(changed)));
		this.section = changed;
	}

	/** Starts from the defaults, so that a key that was removed returns to its own. */
	private TcpPoolCustomizer resolve(Section section) {
		PoolSettings settings = this.beans.settings(this.name, section, this.last);
		this.drainTimeout = Duration.ofNanos(settings.live.drainTimeout);
		return settings.whole();
	}

	boolean listens() {
		TcpPool pool = this.pool;
		return pool != null && Pool.listens(pool);
	}

	boolean hasOpenPort() {
		TcpPool pool = this.pool;
		return pool != null && pool.port() >= 0;
	}

	void closePort() {
		if (this.pool instanceof Pool open) {
			open.closePort();
		}
	}

	void ifOpen(Consumer<TcpPool> action) {
		TcpPool pool = this.pool;
		if (pool != null && !this.closed.get()) {
			action.accept(pool);
		}
	}

	Duration drainTimeout() {
		return this.drainTimeout;
	}

	/** Gives health.critical, if the pool is made and has it set. */
	@Nullable Boolean critical() {
		return (this.pool instanceof Pool open) ? open.live().healthCritical : null;
	}

	/** False while a service with health.readiness has no usable instance. */
	boolean isReady() {
		if (this.pool instanceof Pool open) {
			return !open.live().healthReadiness || open.snapshot().usable();
		}
		return !Boolean.TRUE.equals(this.section.get("health.readiness"));
	}

	/** Closes the pool and then forgets it; false if someone else does that. */
	boolean close(Runnable forget) {
		if (!this.closed.compareAndSet(false, true)) {
			return false;
		}
		TcpPool pool;
		synchronized (this) {
			pool = this.pool;
		}
		try {
			if (pool != null) {
				pool.close();
				this.instrumentations.forEach((instrumentation) -> instrumentation.removed(pool));
			}
		}
		finally {
			forget.run();
		}
		return true;
	}

}
