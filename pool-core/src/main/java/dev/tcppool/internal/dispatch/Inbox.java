package dev.tcppool.internal.dispatch;

import java.util.concurrent.atomic.AtomicLongArray;

import org.jspecify.annotations.Nullable;

import dev.tcppool.CallOptions;
import dev.tcppool.PoolClosedException;
import dev.tcppool.PoolExhaustedException;
import dev.tcppool.internal.callback.Completion;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.settings.LiveSettings;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.Reactor;

/**
 * Carries calls from any thread to the reactor, and bounds those that are not yet written
 * and the bytes that requests take. Only the caller who finds it empty wakes the reactor.
 */
public final class Inbox {

	private static final int COUNT_SHIFT = 40;

	private static final long ONE_CALL = 1L << COUNT_SHIFT;

	/** A count in the middle of an array shares its cache line with nothing else. */
	private static final int MIDDLE = 8;

	private final Loop loop;

	private final Reactor reactor;

	private final Errors errors;

	private final CallList.Concurrent submitted = new CallList.Concurrent();

	/** Reactor only: collected or made there, and not yet looked at. */
	private final CallList arrivals = new CallList();

	/** The calls in the high bits and their bytes in the low, to reserve both at once. */
	private final AtomicLongArray reserved = new AtomicLongArray(2 * MIDDLE);

	private volatile boolean open = true;

	/** Reactor only: what was released since the last {@link #settle()}. */
	private final long[] released = new long[2 * MIDDLE];

	public Inbox(Loop loop, Errors errors) {
		this.loop = loop;
		this.reactor = loop.reactor;
		this.errors = errors;
	}

	@SuppressWarnings("FutureReturnValueIgnored")
	public void submit(Call call, LiveSettings live) {
		if (!this.open) {
			throw closed(call);
		}
		reserve(call, live);
		// The short cut would overtake what other threads have submitted.
		if (this.reactor.inReactor() && call.options.orderingKey() == null) {
			if (this.arrivals.isEmpty()) {
				this.loop.requestTurn();
			}
			this.arrivals.add(call);
			return;
		}
		if (this.submitted.add(call)) {
			this.loop.wake();
		}
		// If it is still open, the reactor's last look at it is yet to come.
		if (!this.open) {
			this.loop.stopped.thenRun(this::refuseStragglers);
		}
	}

	/**
	 * Runs a task on the reactor, after the calls with an ordering key that were
	 * submitted before it, and before those that follow.
	 */
	public void post(Runnable task) {
		if (this.submitted.add(new Task(task))) {
			this.loop.wake();
		}
	}

	/**
	 * Ends the calls that came too late for the reactor, which may be gone by now.
	 */
	private void refuseStragglers() {
		CallList stragglers = new CallList();
		this.submitted.moveTo(stragglers);
		Call call;
		while ((call = stragglers.poll()) != null) {
			if (call instanceof Task) {
				continue;
			}
			RuntimeException failure = closed(call);
			this.loop.stats.refused(failure);
			if (call.finish(failure)) {
				this.loop.background.execute((call instanceof Completion async) ? async : call::deliver);
			}
		}
	}

	private void reserve(Call call, LiveSettings live) {
		long cost = ONE_CALL + call.payload().length;
		while (true) {
			long before = this.reserved.get(MIDDLE);
			long calls = before >>> COUNT_SHIFT;
			long bytes = before & (ONE_CALL - 1);
			if (calls >= live.maxPending) {
				throw exhausted(call, "the queue has " + Printable.count(calls, "call") + " (pool.max-pending is "
						+ live.maxPending + ")");
			}
			if (bytes + call.payload().length > live.maxPendingSize) {
				throw exhausted(call,
						"it has " + Printable.count(call.payload().length, "byte") + ", beside " + bytes
								+ " waiting to be written or kept for a retry (pool.max-pending-size is "
								+ live.maxPendingSize + ")");
			}
			if (this.reserved.compareAndSet(MIDDLE, before, before + cost)) {
				return;
			}
		}
	}

	/**
	 * Collects the calls that other threads have submitted so far.
	 */
	void collect() {
		this.submitted.moveTo(this.arrivals);
	}

	@Nullable Call poll() {
		Call call = this.arrivals.poll();
		for (; call instanceof Task task; call = this.arrivals.poll()) {
			task.action.run();
		}
		if (call != null) {
			call.takenAt(this.loop.now());
		}
		return call;
	}

	boolean hasArrivals() {
		return !this.arrivals.isEmpty();
	}

	/**
	 * Stops counting a call as waiting.
	 * @param keepPayload whether it may be written again
	 */
	void release(Call call, boolean keepPayload) {
		this.released[MIDDLE] += call.reserved ? ONE_CALL : 0;
		call.reserved = false;
		if (!keepPayload) {
			this.released[MIDDLE] += call.payload().length;
			call.dropPayload();
		}
	}

	/**
	 * Counts bytes that are held elsewhere, or with a negative number no longer.
	 */
	void hold(long bytes) {
		this.released[MIDDLE] -= bytes;
	}

	void reserveAgain(Call call) {
		call.reserved = true;
		this.released[MIDDLE] -= ONE_CALL;
	}

	/**
	 * Publishes the releases, once for a whole turn.
	 */
	public void settle() {
		if (this.released[MIDDLE] != 0) {
			this.reserved.addAndGet(MIDDLE, -this.released[MIDDLE]);
			this.released[MIDDLE] = 0;
		}
	}

	public void close() {
		this.open = false;
	}

	public boolean isOpen() {
		return this.open;
	}

	private RuntimeException exhausted(Call call, String why) {
		return this.errors.of(PoolExhaustedException::new, call, "was refused: " + why, null);
	}

	private RuntimeException closed(Call call) {
		return this.errors.of(PoolClosedException::new, call, Errors.STOPPED, null);
	}

	/**
	 * Takes a place among the calls, and never leaves the inbox.
	 */
	private static final class Task extends Call {

		final Runnable action;

		Task(Runnable action) {
			super(Kind.SEND, CallOptions.DEFAULT, 0, 0);
			this.action = action;
		}

		@Override
		public boolean beginWrite() {
			return false;
		}

		@Override
		public boolean isGivenUp() {
			return true;
		}

		@Override
		protected boolean finish(Object result) {
			return false;
		}

		@Override
		protected void deliver() {
		}

	}

}
