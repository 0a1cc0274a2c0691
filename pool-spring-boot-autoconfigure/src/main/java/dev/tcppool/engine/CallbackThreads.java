package dev.tcppool.engine;

import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs callbacks on as few threads as keep up. One thread takes a whole burst, which
 * costs one wake-up; a watcher adds threads when tasks wait behind ones that block.
 */
public final class CallbackThreads implements BurstExecutor {

	private static final int MAX_THREADS = 1024;

	private static final long TICK = Limits.millis(2);

	/**
	 * Fewer tasks than this for each thread in a tick, 50 µs apiece, suggests blocking.
	 */
	private static final int BRISK = 40;

	/**
	 * The watcher stays for this many idle ticks, so that steady traffic finds it there.
	 */
	private static final int IDLE_TICKS = 10;

	private static final int SPARE_CORES = Runtime.getRuntime().availableProcessors() - 1;

	private final Executor threads;

	private final BurstQueue tasks = new BurstQueue();

	private final AtomicInteger running = new AtomicInteger();

	private final LongAdder taken = new LongAdder();

	private final AtomicBoolean watching = new AtomicBoolean();

	/** The running threads that the watcher last saw stuck in one task. */
	private volatile int stuck;

	/**
	 * Makes the executor.
	 * @param threads starts each task at once, on a thread of its own
	 */
	public CallbackThreads(Executor threads) {
		this.threads = threads;
	}

	@Override
	public void execute(Runnable... tasks) {
		this.tasks.add(tasks);
		if (claim()) {
			this.threads.execute(this::drain);
		}
		if (!this.watching.get() && this.watching.compareAndSet(false, true)) {
			this.threads.execute(this::watch);
		}
	}

	private boolean claim() {
		int count = this.running.get();
		return count <= this.stuck && count < MAX_THREADS && this.running.compareAndSet(count, count + 1);
	}

	private void drain() {
		do {
			try {
				Runnable task;
				while ((task = this.tasks.poll()) != null) {
					this.taken.increment();
					task.run();
					// One callback's interrupt must not fail the next one's calls.
					Thread.interrupted();
				}
			}
			finally {
				this.running.decrementAndGet();
			}
		}
		while (!this.tasks.isEmpty() && claim());
	}

	private void watch() {
		long seen = this.taken.sum();
		boolean waitedBefore = false;
		int idle = 0;
		while (idle < IDLE_TICKS || !retire()) {
			LockSupport.parkNanos(this, TICK);
			Thread.interrupted();
			long progress = this.taken.sum() - seen;
			seen += progress;
			int count = this.running.get();
			this.stuck = (progress == 0) ? count : Math.min(this.stuck, Math.max(0, count - 1));
			boolean waiting = !this.tasks.isEmpty();
			if (waiting && progress <= (long) BRISK * count) {
				add(Math.max(1, count));
			}
			else if (waiting && (count == 0 || (waitedBefore && count < SPARE_CORES))) {
				add(1);
			}
			waitedBefore = waiting;
			idle = (waiting || progress > 0) ? 0 : idle + 1;
		}
	}

	/**
	 * Stops watching, unless a task came that saw the watcher still there.
	 */
	private boolean retire() {
		this.watching.set(false);
		return this.tasks.isEmpty() || !this.watching.compareAndSet(false, true);
	}

	private void add(int wanted) {
		for (int left = this.tasks.count(wanted); left > 0 && this.running.get() < MAX_THREADS; left--) {
			this.running.incrementAndGet();
			this.threads.execute(this::drain);
		}
	}

}
