package dev.tcppool.engine;

import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

import dev.tcppool.CallInterruptedException;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpTimeoutException;

/**
 * A call whose thread waits for it.
 */
class BlockingCall extends Call {

	/**
	 * The reactor keeps the deadline and says more about it. This much later the caller
	 * leaves by itself, in case application code has blocked the reactor.
	 */
	private static final long GRACE = Limits.millis(40);

	private volatile Thread waiter = Thread.currentThread();

	BlockingCall(Engine engine, Kind kind, CallOptions options, long timeout) {
		super(engine, kind, options, timeout);
	}

	@Override
	final void deliver() {
		LockSupport.unpark(this.waiter);
	}

	final byte[] await() {
		// The clock was read a moment ago, which is exact enough for the first wait.
		long now = this.start;
		while (!isFinished()) {
			pause(now);
			if (!isFinished()) {
				now = this.engine.reactor.nanoTime();
			}
		}
		if (this.result instanceof TcpPoolException failure) {
			throw here(failure);
		}
		return (byte[]) Objects.requireNonNull(this.result);
	}

	/**
	 * Moves the waiting to the current thread.
	 */
	final void adopt() {
		this.waiter = Thread.currentThread();
	}

	/**
	 * Parks once, or ends the call if the thread may wait no longer.
	 */
	final void pause(long now) {
		long left = this.deadline + GRACE - now;
		if (Thread.currentThread().isInterrupted()) {
			if (giveUp(false)) {
				throw this.engine.errors.of(CallInterruptedException::new, this, "was interrupted", null);
			}
		}
		else if (left > 0) {
			LockSupport.parkNanos(this, left);
		}
		else if (giveUp(true)) {
			throw this.engine.errors.of(TcpTimeoutException::new, this,
					"timed out after " + Range.show(timeout()) + " while the I/O thread was not responding", null);
		}
	}

	/**
	 * Swaps the reactor's stack trace for the caller's.
	 */
	static TcpPoolException here(TcpPoolException failure) {
		return (TcpPoolException) failure.fillInStackTrace();
	}

}
