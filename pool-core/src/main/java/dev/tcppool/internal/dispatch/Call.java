package dev.tcppool.internal.dispatch;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import dev.tcppool.CallOptions;
import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.internal.cluster.Instance;
import dev.tcppool.internal.connection.BorrowedConnection;
import dev.tcppool.internal.connection.Request;
import dev.tcppool.internal.support.Metadata;

/**
 * A request, with what queueing and retrying need. The subclasses settle with the caller
 * who ends it.
 */
public abstract class Call extends Request {

	public final CallOptions options;

	/** {@link CallList}'s. */
	@Nullable Call next;

	/** This and the next three are {@link Deadlines}'. */
	@Nullable Call before;

	@Nullable Call after;

	boolean watched;

	/** The deadline, or the end of this attempt if that is sooner. */
	long due;

	/** {@link WaitQueue}'s, and 0 until it has a place there. */
	long sequence;

	/** This and the next are {@link Lane}'s. */
	@Nullable Lane lane;

	int placeInLane;

	/**
	 * The picker's choice while it waits. Picking anew would end with whichever has room.
	 */
	@Nullable Instance choice;

	/** Where the latest attempt went. */
	@Nullable Instance instance;

	/** Whether it is to be retried, but not before it is {@link #due}. */
	boolean pausing;

	/** Where the attempts that are over went. */
	List<Instance> tried = List.of();

	/**
	 * Whether the inbox counts it as waiting. Its payload counts for as long as it has
	 * one.
	 */
	boolean reserved = true;

	protected Call(Kind kind, CallOptions options, long start, long timeout) {
		super(kind, start, timeout);
		this.options = options;
	}

	public final String address() {
		return Objects.requireNonNull(this.instance).address();
	}

	/**
	 * Keeps the picker's choice, for this attempt only.
	 */
	final void waitFor(Instance choice) {
		this.choice = choice;
	}

	final void retry() {
		this.choice = null;
		avoid(this.tried, Objects.requireNonNull(this.instance));
		beginAttempt();
	}

	final void avoid(List<Instance> earlier, Instance latest) {
		this.tried = Stream.concat(earlier.stream(), Stream.of(latest)).toList();
	}

	/**
	 * Asks just before a write.
	 * @return false if the call would rather end unwritten
	 */
	boolean claim(Instance instance) {
		return true;
	}

	/**
	 * Whether it goes to the instance that it names though that is drained, ejected or on
	 * standby. If so, the instance wants connections from now on.
	 */
	protected boolean insistsOn(Instance instance) {
		return false;
	}

	/**
	 * Whether an instance is open to it, and new to it.
	 */
	final boolean mayTry(Instance other) {
		return !other.equals(this.instance) && !this.tried.contains(other) && mayUse(other);
	}

	/**
	 * Whether it may be balanced to an instance. Those outside the subset are only there
	 * for their metadata.
	 */
	final boolean mayUse(Instance other) {
		return hasMetadata() ? matches(other) : !other.isOutsideSubset();
	}

	final boolean hasMetadata() {
		return !this.options.metadata().isEmpty();
	}

	final boolean matches(Instance other) {
		return Metadata.matches(other.metadata(), this.options.metadata());
	}

	@Override
	protected final boolean isWaiting() {
		return this.lane != null;
	}

	@Override
	protected final boolean isBehind(Request other) {
		return WaitQueue.ORDER.compare(this, (Call) other) > 0;
	}

	/**
	 * The handle that an {@code execute} gives its callback.
	 */
	protected @Nullable BorrowedConnection borrowed() {
		return null;
	}

	/**
	 * Ends the call from the reactor's side.
	 * @param result the reply's bytes, a failure or a {@link Rejection}
	 * @return false if the caller had ended it
	 */
	protected abstract boolean finish(Object result);

	/**
	 * Gives the failure in a result, or null if the call went well.
	 */
	protected static @Nullable Throwable failureIn(@Nullable Object result) {
		if (result instanceof Rejection rejection) {
			return rejection.failure();
		}
		return (result instanceof Throwable failure) ? failure : null;
	}

	/**
	 * Tells the caller that the call has finished.
	 */
	protected abstract void deliver();

	protected Outcome givenUpOutcome() {
		return Outcome.CANCELLED;
	}

}
