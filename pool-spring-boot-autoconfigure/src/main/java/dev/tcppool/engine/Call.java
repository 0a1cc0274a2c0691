package dev.tcppool.engine;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;

import org.jspecify.annotations.Nullable;

import dev.tcppool.PoolSnapshot.Outcome;

/**
 * One call, from the template to its end. The caller and the reactor meet only in its
 * state, which decides who ends it and whether it is written; every other field belongs
 * to the reactor once the call is submitted.
 */
abstract class Call {

	static final byte[] NO_BYTES = {};

	private static final int QUEUED = 0;

	/**
	 * Being copied to a buffer. The array may be the caller's, who must not leave yet.
	 */
	private static final int WRITING = 1;

	private static final int WRITTEN = 2;

	private static final int FINISHED = 3;

	private static final int GIVEN_UP = 4;

	private static final int GIVEN_UP_LATE = 5;

	private static final VarHandle STATE;

	static {
		try {
			STATE = MethodHandles.lookup().findVarHandle(Call.class, "state", int.class);
		}
		catch (ReflectiveOperationException ex) {
			throw new ExceptionInInitializerError(ex);
		}
	}

	final Engine engine;

	final Kind kind;

	final CallOptions options;

	final long start;

	final long deadline;

	byte[] payload = NO_BYTES;

	/** The id in the caller's bytes, in multiplexed mode. */
	@Nullable Object id;

	/** The id on the wire, which differs when the pool generates ids. */
	@Nullable Object wireId;

	/** The next call in the inbox, and later in the list of calls to deliver. */
	@Nullable Call next;

	/** The neighbours among the calls that {@link Deadlines} watches. */
	@Nullable Call before;

	@Nullable Call after;

	boolean watched;

	/** The deadline, or the end of this attempt if that is sooner. */
	long due;

	/** The place in the wait queue, and once written the place in an ordered ledger. */
	long sequence;

	WaitQueue.@Nullable Lane lane;

	/** Set only while this call holds a place on the connection. */
	@Nullable Connection connection;

	/** Where the latest attempt went. */
	@Nullable Instance instance;

	/** Where the attempts that are over went. */
	List<Instance> tried = List.of();

	long writtenAt;

	/** Published to the caller by the change of state that follows each write to it. */
	boolean mayHaveBeenProcessed;

	boolean earlierMayHaveBeenProcessed;

	/** Whether it counts against the limits of the wait queue. */
	boolean reserved = true;

	/** Whether its connection's ledger expects a reply for it. */
	boolean owed;

	/** The reply's bytes or a failure; published by the change to FINISHED. */
	@Nullable Object result;

	private volatile int state;

	Call(Engine engine, Kind kind, CallOptions options, long timeout) {
		this.engine = engine;
		this.kind = kind;
		this.options = options;
		this.start = engine.reactor.nanoTime();
		this.deadline = this.start + timeout;
		this.due = this.deadline;
	}

	/**
	 * Tells the caller that the call has finished. Runs on the reactor.
	 */
	abstract void deliver();

	final long timeout() {
		return this.deadline - this.start;
	}

	final String address() {
		return Objects.requireNonNull(this.instance).address();
	}

	/**
	 * Claims the right to write.
	 * @return false if the call has ended
	 */
	final boolean beginWrite() {
		int current = this.state;
		return current < FINISHED && STATE.compareAndSet(this, current, WRITING);
	}

	final void endWrite(boolean written) {
		this.mayHaveBeenProcessed |= written;
		STATE.setRelease(this, written ? WRITTEN : QUEUED);
	}

	/**
	 * Ends the call from the reactor's side.
	 * @return false if it had ended already
	 */
	final boolean finish(Object result) {
		int current = this.state;
		if (current >= FINISHED) {
			return false;
		}
		this.result = result;
		return STATE.compareAndSet(this, current, FINISHED);
	}

	/**
	 * Ends the call from the caller's side, so that it is never written afterwards.
	 * @param late whether the reason is the deadline
	 * @return false if it had ended already
	 */
	final boolean giveUp(boolean late) {
		while (true) {
			int current = this.state;
			if (current >= FINISHED) {
				return false;
			}
			if (current == WRITING) {
				LockSupport.parkNanos(1_000);
			}
			else if (STATE.compareAndSet(this, current, late ? GIVEN_UP_LATE : GIVEN_UP)) {
				this.engine.post(() -> this.engine.outcomes.givenUp(this));
				return true;
			}
		}
	}

	/**
	 * Ends the call from the caller's side, unless the reactor has begun to write it.
	 */
	final boolean withdraw() {
		return STATE.compareAndSet(this, QUEUED, GIVEN_UP);
	}

	final boolean isFinished() {
		return this.state == FINISHED;
	}

	final boolean isGivenUp() {
		return this.state >= GIVEN_UP;
	}

	final Outcome givenUpOutcome() {
		return (this.state == GIVEN_UP_LATE) ? Outcome.TIMEOUT : Outcome.CANCELLED;
	}

	enum Kind {

		/** Expects one reply. */
		REQUEST,

		/** Ends when the kernel has its bytes. */
		SEND,

		/** Borrows a whole connection. */
		LEASE

	}

}
