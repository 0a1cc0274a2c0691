package dev.tcppool.internal.client;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;

import org.jspecify.annotations.Nullable;

import dev.tcppool.CallInterruptedException;
import dev.tcppool.CallOptions;
import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.internal.connection.BorrowedConnection;
import dev.tcppool.internal.dispatch.Call;
import dev.tcppool.internal.dispatch.CallRate;
import dev.tcppool.internal.support.Nanos;

/**
 * A call whose thread waits for it. A caller who leaves early has to know whether the
 * call was written, so the two threads meet in one state. Each change of it publishes the
 * reactor's writes before it.
 */
class BlockingCall extends Call {

	/**
	 * The reactor keeps the deadline and says more about it. This much later the caller
	 * leaves by itself, in case application code has blocked the reactor.
	 */
	private static final long GRACE = Nanos.millis(40);

	private static final int OPEN = 0;

	/** Its frame is being kept. The caller must not leave before it can know that. */
	private static final int WRITING = 1;

	private static final int FINISHED = 2;

	private static final int INTERRUPTED = 3;

	private static final int TIMED_OUT = 4;

	private static final AtomicIntegerFieldUpdater<BlockingCall> STATE = AtomicIntegerFieldUpdater
		.newUpdater(BlockingCall.class, "state");

	final Engine engine;

	/** What {@link #finish} was given. */
	@Nullable Object result;

	private final Thread caller = Thread.currentThread();

	private final boolean spins;

	private volatile int state;

	BlockingCall(Engine engine, Kind kind, CallOptions options, long timeout, long spent) {
		super(kind, options, engine.resources.reactor().nanoTime() - spent, timeout);
		this.engine = engine;
		this.spins = engine.isWorthASpin(kind == Kind.SEND) && !isVirtual();
	}

	@Override
	protected void deliver() {
		this.engine.resources.parking().unpark(this.caller);
	}

	@Override
	public final boolean beginWrite() {
		return STATE.compareAndSet(this, OPEN, WRITING);
	}

	@Override
	public final void endWrite(long now) {
		super.endWrite(now);
		STATE.lazySet(this, OPEN);
	}

	@Override
	protected final boolean finish(Object result) {
		this.result = result;
		return STATE.compareAndSet(this, OPEN, FINISHED);
	}

	final boolean isFinished() {
		return this.state == FINISHED;
	}

	@Override
	public final boolean isGivenUp() {
		return this.state > FINISHED;
	}

	@Override
	protected final Outcome givenUpOutcome() {
		return (this.state == TIMED_OUT) ? Outcome.TIMEOUT : Outcome.CANCELLED;
	}

	final Object await(long since) {
		// The clock was read a moment ago, which is exact enough for the first wait.
		long now = since;
		while (!isFinished()) {
			pause(since, now);
			if (!isFinished()) {
				now = this.engine.resources.reactor().nanoTime();
			}
		}
		if (failureIn(this.result) instanceof TcpPoolException failure) {
			this.engine.beforeTelling(this);
			throw BorrowedConnection.here(failure);
		}
		return Objects.requireNonNull(this.result);
	}

	/**
	 * Waits once, or ends the call if the thread may wait no longer.
	 * @param since when this wait began
	 */
	public final void pause(long since, long now) {
		long left = this.deadline + GRACE - now;
		if (Thread.currentThread().isInterrupted()) {
			if (giveUp(INTERRUPTED)) {
				throw this.engine.errors().of(CallInterruptedException::new, this, "was interrupted", null);
			}
		}
		else if (left <= 0) {
			if (giveUp(TIMED_OUT)) {
				throw this.engine.errors()
					.of(TcpTimeoutException::new, this,
							"timed out after " + Nanos.show(timeout()) + " while the I/O thread was not responding",
							null);
			}
		}
		else if (this.spins && now - since < CallRate.SHORT_WAIT) {
			this.engine.resources.parking().spin();
		}
		else {
			// On a virtual thread, a time limit would cost a timer task for every call.
			this.engine.resources.parking().park(isVirtual() ? Nanos.NEVER : left);
		}
	}

	private static boolean isVirtual() {
		// Java 17 has no isVirtual.
		return Thread.currentThread().getClass().getName().equals("java.lang.VirtualThread");
	}

	@SuppressWarnings("ThreadPriorityCheck")
	private boolean giveUp(int reason) {
		while (this.state < FINISHED) {
			if (STATE.compareAndSet(this, OPEN, reason)) {
				this.engine.givenUp(this);
				this.engine.beforeTelling(this);
				return true;
			}
			// None of the application's code runs in that state, so it is over in a
			// moment.
			Thread.yield();
		}
		return false;
	}

}
