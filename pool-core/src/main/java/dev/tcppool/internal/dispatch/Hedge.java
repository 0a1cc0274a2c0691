package dev.tcppool.internal.dispatch;

import java.util.List;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.TcpPoolException;
import dev.tcppool.internal.cluster.Instance;
import dev.tcppool.internal.loop.Alarm;

/**
 * One hedged call. The caller's own call is never placed. Two plain calls stand in for
 * it, the original and later a copy, and it ends as the better of them does. So the loser
 * can stay on its connection after the caller has its reply.
 */
final class Hedge {

	private final Hedges hedges;

	private final Call call;

	private final Alarm alarm;

	final Attempt original;

	private @Nullable Attempt copy;

	private boolean over;

	/** A server has said no, which is a reply and wins like any other. */
	private boolean rejected;

	Hedge(Hedges hedges, Call call) {
		this.hedges = hedges;
		this.call = call;
		this.alarm = new Alarm(hedges.loop, this::sendCopy);
		this.original = new Attempt();
	}

	void startDelay(long now) {
		this.alarm.cancel();
		this.alarm.ringBy(now + Objects.requireNonNull(this.call.options.hedgeDelay()).toNanos());
	}

	private void sendCopy() {
		// If any instance will do and it still waits, a copy would only wait too. The
		// delay starts again when it is written.
		Lane lane = this.original.lane;
		Instance slow = (lane != null) ? lane.need.instance() : this.original.instance;
		if (slow != null && this.original.watched && this.hedges.hasOtherInstanceFor(this.original, slow)) {
			this.copy = new Copy();
			this.hedges.queue(this.copy);
			// Only now, so that it does not go ahead of waiting calls as a retry does.
			this.copy.avoid(this.original.tried, slow);
		}
	}

	private List<Attempt> attempts() {
		return (this.copy != null) ? List.of(this.original, this.copy) : List.of(this.original);
	}

	/**
	 * Clears up after the caller's call has ended.
	 */
	void callEnded(boolean succeeded) {
		this.over = true;
		this.alarm.cancel();
		for (Attempt attempt : attempts()) {
			if ((succeeded || this.rejected) && attempt.place() != null) {
				this.hedges.forbidRetry(attempt);
			}
			else {
				this.hedges.outcomes.givenUp(attempt);
			}
		}
	}

	private void failIfNoneIsLeft() {
		if (attempts().stream().anyMatch((attempt) -> attempt.watched)) {
			return;
		}
		Attempt copy = this.copy;
		// The error must not say "not processed" if either may have been.
		boolean copySaysMore = copy != null && (this.original.failure == null
				|| (copy.mayHaveBeenProcessed() && !this.original.mayHaveBeenProcessed()));
		Attempt failed = (copy != null && copySaysMore) ? copy : this.original;
		if (failed.failure != null) {
			this.hedges.outcomes.endAs(this.call, failed, failed.failure, Outcome.of(failed.failure));
		}
		else {
			this.hedges.outcomes.givenUp(this.call);
		}
	}

	/**
	 * A call that ends in {@link #ended}, with no caller to tell and nothing to count.
	 */
	class Attempt extends Call {

		private @Nullable TcpPoolException failure;

		Attempt() {
			super(Kind.REQUEST, Hedge.this.call.options, Hedge.this.call.start, Hedge.this.call.timeout());
			loadCopyOf(Hedge.this.call);
		}

		/**
		 * Notes its end.
		 * @return false if it has a reply that the caller no longer wants
		 */
		final boolean ended(Object result, Outcome outcome) {
			if (Hedge.this.over) {
				return true;
			}
			Hedge.this.rejected = result instanceof Rejection;
			if (outcome == Outcome.SUCCESS || Hedge.this.rejected) {
				return Hedge.this.hedges.outcomes.endAs(Hedge.this.call, this, result, outcome);
			}
			this.failure = (result instanceof TcpPoolException ex) ? ex : null;
			failIfNoneIsLeft();
			return true;
		}

		/**
		 * Keeps the two apart, whichever is written first. One that may have been
		 * processed cannot stand back, since the caller has to hear how it ended.
		 */
		@Override
		boolean claim(Instance instance) {
			Attempt other = equals(Hedge.this.original) ? Hedge.this.copy : Hedge.this.original;
			return mayHaveBeenProcessed() || other == null || other.place() == null || !instance.equals(other.instance);
		}

		@Override
		public boolean isGivenUp() {
			return Hedge.this.call.isGivenUp();
		}

		@Override
		public boolean beginWrite() {
			return Hedge.this.call.beginWrite();
		}

		@Override
		public void endWrite(long now) {
			super.endWrite(now);
			Hedge.this.call.endWrite(now);
			if (Hedge.this.copy == null) {
				startDelay(now);
			}
		}

		@Override
		protected boolean finish(Object result) {
			return false;
		}

		@Override
		protected void deliver() {
		}

	}

	/**
	 * Is written once, to another instance, if the retry budget allows it. The budget is
	 * asked at the write, since in an overload most copies never get that far.
	 */
	private final class Copy extends Attempt {

		@Override
		boolean claim(Instance instance) {
			return super.claim(instance) && Hedge.this.hedges.spend();
		}

		@Override
		public void endWrite(long now) {
			super.endWrite(now);
			Hedge.this.hedges.forbidRetry(this);
		}

	}

}
