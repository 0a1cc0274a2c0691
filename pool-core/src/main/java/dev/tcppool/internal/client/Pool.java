package dev.tcppool.internal.client;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.CallOptions;
import dev.tcppool.PoolSnapshot;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstance;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.internal.cluster.Instance;
import dev.tcppool.internal.connection.Messages;
import dev.tcppool.internal.loop.Notifier;
import dev.tcppool.internal.loop.Resources;
import dev.tcppool.internal.loop.Stats;
import dev.tcppool.internal.settings.Addresses;
import dev.tcppool.internal.settings.FixedSettings;
import dev.tcppool.internal.settings.LiveSettings;
import dev.tcppool.internal.settings.PoolSettings;
import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.IoThreads;

/**
 * A pool as other threads see it. Each start makes a new {@link Engine}, so a restart
 * inherits nothing but the settings and the counters.
 */
public final class Pool implements TcpPool {

	private static final long SNAPSHOT_WAIT = Nanos.seconds(1);

	/** Only a reactor that application code has blocked takes this long. */
	private static final long COMMAND_WAIT = Nanos.seconds(10);

	private final String name;

	private final FixedSettings fixed;

	final Resources resources;

	final Stats stats = new Stats();

	final Notifier notifier;

	private final Template template;

	private final Lock lock = new ReentrantLock();

	/** The changes that the reactor has yet to take or refuse. */
	private final AtomicInteger changesUnderWay = new AtomicInteger();

	/** Guarded by the lock. It may be under way, or have been refused. */
	private Change latest;

	private volatile Change inUse;

	private volatile @Nullable Engine engine;

	private volatile PoolSnapshot lastSnapshot;

	private volatile boolean closed;

	public Pool(String name, TcpPoolCustomizer customizer, Resources resources) {
		this.name = name;
		PoolSettings settings = PoolSettings.of(name, customizer);
		this.latest = new Change(0, settings);
		this.inUse = this.latest;
		this.fixed = settings.fixed;
		this.resources = resources;
		this.template = new Template(new EngineTarget(name, this, new Messages(name, this.fixed), null),
				this.fixed.interceptors, CallOptions.DEFAULT);
		this.notifier = new Notifier(name, this.fixed, resources, this.stats);
		this.lastSnapshot = stoppedSnapshot();
	}

	@Override
	public String name() {
		return this.name;
	}

	@Override
	public PooledTcpTemplate template() {
		return this.template;
	}

	@Override
	public int port() {
		Engine engine = this.engine;
		return (engine != null) ? engine.port() : -1;
	}

	/**
	 * Whether peers dial in to a pool, also while its port is closed.
	 */
	public static boolean listens(TcpPool pool) {
		return pool instanceof Pool own && own.fixed.listen != null;
	}

	/**
	 * Takes no more peers until the next start after a stop. Those that it has can still
	 * be called.
	 */
	public void closePort() {
		Engine engine = this.engine;
		if (engine != null && engine.port() >= 0) {
			await(onReactor(engine, engine::closePort), COMMAND_WAIT);
		}
	}

	/**
	 * Gives an instance's name as the pool spells it. Only a peer's is free text.
	 */
	String instanceName(String given) {
		return (this.fixed.listen != null) ? given.strip() : TcpInstance.of(given).address();
	}

	public boolean isClosed() {
		Engine engine = this.engine;
		return this.closed && engine != null && engine.loop().stopped.isDone();
	}

	public LiveSettings live() {
		return this.inUse.settings().live;
	}

	@Nullable Engine engineIfStarted() {
		return this.engine;
	}

	Engine engine() {
		Engine engine = this.engine;
		return (engine != null) ? engine : locked(() -> (this.engine != null) ? this.engine : startEngine());
	}

	@Override
	public void start() {
		Engine engine = locked(this::startIfStopped);
		while (!engine.isOpen()) {
			// Two engines at once would exceed the connection limits.
			awaitStop(engine.loop().stopped);
			if (!engine.loop().stopped.isDone()) {
				throw new IllegalStateException("Pool '" + this.name + "' is still stopping");
			}
			engine = locked(this::startIfStopped);
		}
	}

	private Engine startIfStopped() {
		if (this.closed) {
			throw new IllegalStateException("Pool '" + this.name + "' is closed");
		}
		Engine engine = this.engine;
		return (engine == null || engine.loop().stopped.isDone()) ? startEngine() : engine;
	}

	private Engine startEngine() {
		Engine engine = newEngine();
		engine.start();
		this.engine = engine;
		return engine;
	}

	private Engine newEngine() {
		return new Engine(this.name, this.fixed, live(), this.resources, this.stats, this.notifier);
	}

	/**
	 * Begins to stop, without waiting.
	 * @param forGood whether the pool may never start again
	 * @return completes when every socket is closed
	 */
	public CompletableFuture<@Nullable Void> beginStop(boolean forGood) {
		return locked(() -> {
			this.closed |= forGood;
			Engine running = this.engine;
			Engine engine = (running != null) ? running : newEngine();
			if (engine.isOpen()) {
				engine.close(running != null);
			}
			this.engine = engine;
			return engine.loop().stopped;
		});
	}

	@Override
	public void stop() {
		awaitStop(beginStop(false));
	}

	@Override
	public void close() {
		awaitStop(beginStop(true));
	}

	private void awaitStop(CompletableFuture<?> stopped) {
		await(stopped, live().drainTimeout + COMMAND_WAIT);
	}

	@Override
	public PoolSnapshot snapshot() {
		Engine engine = this.engine;
		if (engine == null || engine.loop().stopped.isDone()) {
			return stoppedSnapshot();
		}
		await(onReactor(engine, () -> this.lastSnapshot = engine.snapshot()), SNAPSHOT_WAIT);
		return this.lastSnapshot;
	}

	private PoolSnapshot stoppedSnapshot() {
		return new PoolSnapshot(this.name, false, 0, List.of(), new PoolSnapshot.Discovery(null, null),
				this.stats.totals(), Duration.ZERO, live().addressed);
	}

	@Override
	public void reconfigure(TcpPoolCustomizer customizer) {
		await(locked(() -> {
			Change before = (this.changesUnderWay.get() > 0) ? this.latest : this.inUse;
			Change change = new Change(this.latest.number() + 1, before.settings().changedBy(customizer));
			this.latest = change;
			Engine engine = this.engine;
			if (engine == null || !engine.isOpen()) {
				use(change);
				return CompletableFuture.completedFuture(change);
			}
			this.changesUnderWay.incrementAndGet();
			return onReactor(engine, () -> apply(change, engine));
		}), COMMAND_WAIT);
	}

	private void apply(Change change, Engine engine) {
		try {
			if (change.isAfter(this.inUse)) {
				engine.cluster().reconfigure(change.settings().live);
				use(change);
			}
		}
		finally {
			this.changesUnderWay.decrementAndGet();
		}
	}

	/** Not under the lock, which is held while a customizer runs. */
	private synchronized void use(Change change) {
		if (change.isAfter(this.inUse)) {
			this.inUse = change;
		}
	}

	@Override
	public void refreshInstances() {
		Engine engine = this.engine;
		if (engine != null) {
			engine.loop().post(engine.cluster().feed::refreshSoon);
		}
	}

	@Override
	public void drain(String address) {
		steer(address, "was drained", Instance::drain);
	}

	@Override
	public void resume(String address) {
		steer(address, "was resumed", Instance::resume);
	}

	@Override
	public void reweigh(String address, double weight) {
		Addresses.checkWeight("weight", weight);
		steer(address, "was given weight " + weight, (instance) -> instance.reweigh(weight));
	}

	@Override
	public void reconnect(String address) {
		steer(address, "was told to reconnect", Instance::reconnect);
	}

	private void steer(String address, String what, Consumer<Instance> change) {
		String key = instanceName(address);
		Engine engine = this.engine;
		if (engine == null || !engine.isOpen()) {
			throw new IllegalArgumentException(
					"Pool '" + this.name + "' is not running, so it has no instance " + Printable.text(key));
		}
		await(onReactor(engine, () -> {
			Instance instance = engine.cluster().find(key);
			if (instance == null) {
				throw new IllegalArgumentException("Pool '" + this.name + "' has no instance " + Printable.text(key));
			}
			change.accept(instance);
			instance.review();
			engine.cluster().changed();
			this.notifier.info(key + " " + what);
		}), COMMAND_WAIT);
	}

	/**
	 * Runs a task on the reactor. Callbacks on that thread run only where the engine's
	 * state is whole, so for them it can run at once.
	 */
	private static CompletableFuture<?> onReactor(Engine engine, Runnable task) {
		if (engine.loop().reactor.inReactor()) {
			engine.loop().enter();
			return CompletableFuture.runAsync(task, Runnable::run);
		}
		return CompletableFuture.runAsync(task, engine.loop()::post);
	}

	/**
	 * Waits if this thread may, and throws what the task threw. An interrupt does not cut
	 * the wait short: a thread that was interrupted out of a call often goes on to close
	 * the pool.
	 */
	private void await(CompletableFuture<?> done, long nanos) {
		boolean mayWait = !IoThreads.isCurrent() && !this.resources.reactor().inReactor();
		long deadline = System.nanoTime() + nanos;
		boolean interrupted = false;
		try {
			while (mayWait || done.isDone()) {
				try {
					done.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
					return;
				}
				catch (InterruptedException ex) {
					interrupted = true;
				}
			}
		}
		catch (ExecutionException ex) {
			throw (ex.getCause() instanceof RuntimeException cause) ? cause : new IllegalStateException(ex);
		}
		catch (TimeoutException ex) {
			this.notifier.problem("its I/O thread", "no response; does a callback, picker or framing block it?");
		}
		finally {
			if (interrupted) {
				Thread.currentThread().interrupt();
			}
		}
	}

	private <T> T locked(Supplier<T> action) {
		this.lock.lock();
		try {
			return action.get();
		}
		finally {
			this.lock.unlock();
		}
	}

	/**
	 * Settings that include the changes before them. One that is made on the reactor, or
	 * while the pool stops, can overtake those, which are then skipped.
	 */
	private record Change(long number, PoolSettings settings) {

		boolean isAfter(Change other) {
			return this.number > other.number;
		}

	}

}
