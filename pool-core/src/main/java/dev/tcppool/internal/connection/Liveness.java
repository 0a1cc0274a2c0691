package dev.tcppool.internal.connection;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.Link;

/**
 * Whether one connection still works. Only a whole frame shows that it does: after a
 * wrong length, bytes keep coming and no reply ever does.
 */
public final class Liveness {

	private final Link link;

	private final ReplyMatcher matcher;

	private final ReadPause pause;

	private final Runnable onChange;

	private final Loop loop;

	private State state = State.WORKING;

	private long lastFrameAt;

	private long silentSince;

	private int buffered;

	/** When the first request was written that no frame has followed. */
	private long unansweredSince = Nanos.NEVER;

	/** When the frame that is arriving began. */
	private long frameSince = Nanos.NEVER;

	private long trialSince;

	private int silentTimeouts;

	Liveness(Loop loop, Link link, ReplyMatcher matcher, ReadPause pause, Runnable onChange) {
		this.loop = loop;
		this.link = link;
		this.matcher = matcher;
		this.pause = pause;
		this.onChange = onChange;
	}

	/**
	 * When it last read a frame, or was given work after it had none.
	 */
	public long silentSince() {
		return this.silentSince;
	}

	void gotWork() {
		this.silentSince = this.loop.now();
	}

	/**
	 * Whether calls should go elsewhere.
	 */
	public boolean isSuspect() {
		return this.state == State.DOUBTED || this.state == State.DEAD;
	}

	void wroteRequest() {
		this.unansweredSince = Math.min(this.unansweredSince, this.loop.now());
	}

	/**
	 * Notes a read.
	 * @param frame whether it completed one
	 * @param buffered the bytes of the next one
	 */
	void read(boolean frame, int buffered) {
		this.buffered = buffered;
		long now = this.loop.now();
		this.frameSince = (buffered == 0) ? Nanos.NEVER : frame ? now : Math.min(this.frameSince, now);
		if (frame) {
			this.silentSince = now;
			this.lastFrameAt = now;
			this.unansweredSince = Nanos.NEVER;
			this.silentTimeouts = 0;
			become(State.WORKING);
		}
	}

	void timedOut(Request request) {
		boolean silent = this.lastFrameAt <= request.writtenAt();
		if (silent) {
			this.link.avoidAddress();
		}
		if (request.kind != Request.Kind.REQUEST) {
			return;
		}
		if (this.matcher.isOrdered()) {
			// Whatever comes next would wait behind the reply that is overdue.
			become(State.DEAD);
		}
		else if (silent && request.writtenAt() >= this.trialSince
				&& (++this.silentTimeouts > 1 || request.timeout() >= this.loop.live().timeout)) {
			// Here one slow reply holds up no other, so an impatient caller is not
			// enough.
			doubt();
		}
	}

	/**
	 * Looks at a connection that a call has left without its reply. Callers who cancel,
	 * as {@code orTimeout} does, cause no timeout to judge by.
	 * @return why the connection must close, if it must
	 */
	@Nullable CloseReason abandoned() {
		if (this.lastFrameAt == 0) {
			this.link.avoidAddress();
		}
		if (!this.matcher.isShared()) {
			return null;
		}
		long now = this.loop.now();
		long timeout = this.loop.live().timeout;
		long pausedAt = this.pause.lastAt();
		long frameAge = now - Math.max(this.frameSince, pausedAt);
		// A little short of the timeout, since the frame began after its call did.
		if (frameAge >= timeout - timeout / 10 && isInUnwantedFrame()) {
			return new CloseReason(CloseReason.Kind.BAD_FRAME,
					"a frame does not end: " + unfinishedFrame() + ". Its length may be wrong", null);
		}
		if (now - Math.max(this.unansweredSince, pausedAt) > timeout && !this.matcher.isOrdered()) {
			doubt();
		}
		return null;
	}

	/**
	 * Lets a doubted connection take calls again, because no other can be had. Closing it
	 * would lose the late replies of a server that was only slow.
	 * @return false if it has had its chance
	 */
	public boolean putOnTrial() {
		if (this.state != State.DOUBTED || isInUnwantedFrame()) {
			return false;
		}
		this.trialSince = this.loop.now();
		this.unansweredSince = Nanos.NEVER;
		this.silentTimeouts = 0;
		become(State.ON_TRIAL);
		this.loop.requestTurn();
		return true;
	}

	boolean isInFrame() {
		return this.frameSince != Nanos.NEVER;
	}

	String unfinishedFrame() {
		return Printable.count(this.buffered, "byte") + " of a frame arrived in "
				+ Nanos.show(this.loop.now() - this.frameSince);
	}

	/**
	 * A frame can only be the reply to a call that was written before it began.
	 */
	private boolean isInUnwantedFrame() {
		return isInFrame() && !this.matcher.hasRequestWrittenBy(this.frameSince);
	}

	private void doubt() {
		if (!isSuspect()) {
			become((this.state == State.ON_TRIAL) ? State.DEAD : State.DOUBTED);
		}
	}

	private void become(State state) {
		if (state != this.state) {
			this.state = state;
			this.onChange.run();
		}
	}

	private enum State {

		WORKING,

		/** Multiplexed calls timed out in silence. The server may only be slow. */
		DOUBTED,

		/** It takes calls again, and those decide. */
		ON_TRIAL,

		/** It is kept only for late replies, and until its slot is needed. */
		DEAD

	}

}
