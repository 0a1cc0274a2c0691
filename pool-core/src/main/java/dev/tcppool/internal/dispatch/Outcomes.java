package dev.tcppool.internal.dispatch;

import java.util.Objects;

import org.jspecify.annotations.Nullable;

import dev.tcppool.CallRefusedException;
import dev.tcppool.EarlierCallFailedException;
import dev.tcppool.PoolClosedException;
import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.ReplyClassifier;
import dev.tcppool.ReplyClassifier.Verdict;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.internal.cluster.Cluster;
import dev.tcppool.internal.cluster.EjectionPolicy;
import dev.tcppool.internal.cluster.Instance;
import dev.tcppool.internal.connection.BorrowedConnection;
import dev.tcppool.internal.connection.CloseReason;
import dev.tcppool.internal.connection.Connection;
import dev.tcppool.internal.connection.FailureType;
import dev.tcppool.internal.connection.Request;
import dev.tcppool.internal.connection.RequestListener;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.loop.RateLimit;
import dev.tcppool.internal.support.Frames;
import dev.tcppool.internal.support.Nanos;

/**
 * Decides what becomes of a call: a reply, an error or another attempt. Every call leaves
 * the engine through here, once.
 */
public final class Outcomes implements RequestListener {

	public final Deadlines deadlines;

	public final RecentLatency latency = new RecentLatency();

	public final OrderingGate ordering = new OrderingGate(this::enqueue, this::refuseBehind);

	final Hedges hedges;

	final LoadShedder shedder;

	private final Loop loop;

	private final Cluster cluster;

	private final WaitQueue queue;

	private final Inbox inbox;

	final Errors errors;

	private final Deliveries deliveries;

	final RetryBudget budget = new RetryBudget();

	public Outcomes(Loop loop, Cluster cluster, WaitQueue queue, Inbox inbox, Errors errors, Deliveries deliveries) {
		this.loop = loop;
		this.cluster = cluster;
		this.queue = queue;
		this.inbox = inbox;
		this.errors = errors;
		this.deliveries = deliveries;
		this.deadlines = new Deadlines(loop, this::overdue);
		this.shedder = new LoadShedder(loop);
		this.hedges = new Hedges(loop, this, cluster, inbox);
	}

	/**
	 * Notes that a call has left the queue for a connection.
	 */
	void placed(Call call, Instance instance, Connection connection) {
		Loop loop = this.loop;
		call.instance = instance;
		instance.took(call, connection);
		if (loop.live().isPaced()) {
			pace(call, instance);
		}
		boolean mayRepeat = mayRepeat(call);
		this.inbox.release(call, mayRepeat || (loop.fixed.classifier != null && mayBeWrittenAgain(call)));
		this.deadlines.reset(call);
		if (call.tried.isEmpty()) {
			this.budget.deposit(loop.now());
			this.shedder.served();
			loop.stats.writes++;
			loop.stats.queueNanos += (double) Math.max(0, loop.now() - call.start);
		}
		if (mayRepeat && loop.now() + loop.live().attemptTimeout < call.deadline) {
			this.deadlines.move(call, loop.now() + loop.live().attemptTimeout);
		}
	}

	private void pace(Call call, Instance instance) {
		RateLimit rate = this.loop.rate;
		this.loop.stats.paced += (rate.isHolding() || instance.quiet.wasOnAfter(call.start)) ? 1 : 0;
		if (call.kind == Request.Kind.EXECUTE) {
			rate.keepSlot();
		}
		else {
			rate.wrote();
		}
	}

	@Override
	public void replied(Request request, Object reply) {
		Call call = (Call) request;
		Loop loop = this.loop;
		Instance instance = Objects.requireNonNull(call.instance);
		long latency = loop.now() - call.writtenAt();
		loop.stats.replies++;
		loop.stats.wireNanos += (double) latency;
		this.latency.record(latency, loop.now());
		instance.replied(latency);
		byte[] body = Frames.last(reply);
		Verdict verdict = classify(body);
		if (verdict == Verdict.FINE || verdict == Verdict.REJECTED) {
			instance.succeeded(call, true);
		}
		else {
			instance.failed(call, EjectionPolicy.ERROR, "a reply was classified as " + verdict);
		}
		if (verdict == Verdict.NOT_PROCESSED) {
			refused(call, body);
			return;
		}
		boolean wanted = (verdict == Verdict.REJECTED)
				? end(call, new Rejection(refusal(call, body, verdict), reply), Outcome.REFUSED)
				: end(call, reply, Outcome.SUCCESS);
		if (!wanted) {
			loop.notifier.lateReply(reply, instance.address());
		}
	}

	@Override
	public void sent(Request request) {
		Call call = (Call) request;
		Objects.requireNonNull(call.instance).succeeded(call, false);
		end(call, Request.NO_BYTES, Outcome.SUCCESS);
	}

	@Override
	public void connectionFailed(Request latest, CloseReason reason) {
		Objects.requireNonNull(((Call) latest).instance).failed(latest, EjectionPolicy.ERROR, reason.text());
	}

	@Override
	public void idFreed(Object id) {
		this.queue.idWaiters.freed(id);
	}

	@Override
	public void buffered(long bytes) {
		this.inbox.hold(bytes);
	}

	@Override
	public void lost(Request request, CloseReason reason) {
		Call call = (Call) request;
		BorrowedConnection borrowed = call.borrowed();
		if (borrowed != null) {
			// It may still have frames to read, and ends when its callback returns.
			leave(call, false);
			borrowed.lose(reason);
		}
		else if (mayRepeat(call) && grantRetry(call)) {
			retry(call);
		}
		else {
			fail(call, reason.type(), reason.what(call.kind), reason.cause());
		}
	}

	void overdue(Call call) {
		Loop loop = this.loop;
		Request.Place connection = call.place();
		if (call.deadline > loop.now()) {
			call.pausing = false;
			if (call.lane != null && call.lane.need.lack() != Need.Lack.CONNECTION) {
				this.queue.reconsider(call);
			}
			if (connection == null || !mayRepeat(call) || !grantRetry(call)) {
				this.deadlines.move(call, call.deadline);
				return;
			}
			blameForSilence(call, connection);
			retry(call);
			return;
		}
		if (call.lane != null) {
			this.shedder.expiredInQueue(call);
		}
		String phase = this.ordering.holds(call) ? "waiting for an earlier call with its ordering key"
				: this.errors.phase(call);
		String what = "timed out after " + Nanos.show(call.timeout()) + " while " + phase;
		TcpPoolException failure = this.errors.of(TcpTimeoutException::new, call, what,
				(connection == null) ? this.errors.lastDialCause(call) : null);
		// A call that spent most of its time in our queue says little about the instance.
		BorrowedConnection borrowed = call.borrowed();
		if (loop.now() - call.writtenAt() >= call.timeout() / 2
				&& (borrowed == null || (borrowed.isWaiting() && !borrowed.awaitsSlot()))) {
			blameForSilence(call, connection);
		}
		end(call, failure, Outcome.TIMEOUT);
	}

	public void givenUp(Call call) {
		// If it is not watched it has ended, or is in the inbox and will be seen there.
		if (!call.watched) {
			return;
		}
		if (call.deadline <= this.loop.now()) {
			overdue(call);
		}
		else {
			end(call, Request.NO_BYTES, Outcome.CANCELLED);
		}
	}

	/**
	 * Ends an {@code execute} whose callback is over.
	 */
	public void returned(Call call, @Nullable Throwable thrown) {
		BorrowedConnection borrowed = Objects.requireNonNull(call.borrowed());
		if (!call.watched) {
			return;
		}
		Instance instance = call.instance;
		if (instance != null && thrown == null) {
			instance.succeeded(call, borrowed.hasHeard());
		}
		else if (instance != null && call.place() == null && borrowed.isBrokenBy(thrown)) {
			instance.failed(call, EjectionPolicy.ERROR, "the connection was lost during execute");
		}
		if (thrown == null && borrowed.leftNothingBehind()) {
			leave(call, true);
		}
		borrowed.passOnUnreadReplies();
		end(call, Request.NO_BYTES, (thrown != null) ? Outcome.of(thrown) : Outcome.SUCCESS);
	}

	void fail(Call call, FailureType type, String what, @Nullable Throwable cause) {
		TcpPoolException failure = this.errors.of(type, call, what, cause);
		end(call, failure, Outcome.of(failure));
	}

	/**
	 * Fails all calls, because the pool can wait no longer.
	 */
	public void cutOff() {
		for (Call call : this.deadlines.all()) {
			if (call.watched) {
				fail(call, PoolClosedException::new, "was cut off: the pool stopped and drain-timeout has passed",
						null);
			}
		}
	}

	private void refused(Call call, byte[] reply) {
		call.refused();
		// Asking the same instance again at once would only bring the same answer.
		boolean worthAsking = this.loop.live().retryBackoff > 0
				|| (call.options.instance() == null && this.cluster.hasCandidate(call::mayTry));
		if (worthAsking && mayBeWrittenAgain(call) && grantRetry(call)) {
			retry(call);
		}
		else {
			end(call, refusal(call, reply, Verdict.NOT_PROCESSED), Outcome.REFUSED);
		}
	}

	private TcpPoolException refusal(Call call, byte[] reply, Verdict verdict) {
		FailureType type = (message, processed, instance, cause) -> new CallRefusedException(message, processed,
				instance, reply);
		String what = "was refused by the server: its reply was classified as " + verdict + ", and is in reply()";
		return this.errors.of(type, call, what, null);
	}

	private Verdict classify(byte[] reply) {
		ReplyClassifier classifier = this.loop.fixed.classifier;
		try {
			return (classifier != null) ? Objects.requireNonNull(classifier.classify(reply)) : Verdict.FINE;
		}
		catch (Throwable ex) {
			this.loop.notifier.threw("The reply classifier", ex);
			return Verdict.FINE;
		}
	}

	private void blameForSilence(Call call, Request.@Nullable Place connection) {
		if (connection != null && connection.timedOut(call)) {
			Objects.requireNonNull(call.instance)
				.failed(call, EjectionPolicy.TIMEOUT,
						"no reply within " + Nanos.show(this.loop.now() - call.writtenAt()));
		}
	}

	private boolean mayRepeat(Call call) {
		return (call.options.idempotent() || this.loop.live().idempotent) && mayBeWrittenAgain(call);
	}

	@SuppressWarnings("ReferenceEquality")
	private boolean mayBeWrittenAgain(Call call) {
		// An execute has no payload, and one is dropped at the write if the settings of
		// that time allowed no repeat.
		return call.payload() != Request.NO_BYTES && call.tried.size() + 1 < this.loop.live().maxAttempts;
	}

	/**
	 * A call whose pause would use up its time keeps the outcome that it has.
	 */
	private boolean grantRetry(Call call) {
		long pause = this.loop.live().retryBackoff;
		return (pause == 0 || call.deadline - this.loop.now() - pause > timeForReply(call))
				&& this.budget.withdraw(this.loop.now());
	}

	/**
	 * The least time that a call must have left to be worth writing.
	 */
	long timeForReply(Call call) {
		return Math.min(2 * this.latency.p99(), call.timeout() / 2);
	}

	private void retry(Call call) {
		leave(call, false);
		Objects.requireNonNull(call.instance).attemptOver(call);
		call.retry();
		this.loop.stats.retries++;
		long pause = this.loop.live().retryBackoff;
		call.pausing = pause > 0;
		this.deadlines.move(call, call.pausing ? this.loop.now() + pause : call.deadline);
		this.inbox.reserveAgain(call);
		this.queue.add(call);
	}

	private boolean end(Call call, Object result, Outcome outcome) {
		if (call.lane != null) {
			this.queue.remove(call);
		}
		this.inbox.release(call, false);
		leave(call, false);
		if (call.instance != null) {
			call.instance.attemptOver(call);
		}
		this.deadlines.forget(call);
		if (call instanceof Hedge.Attempt attempt) {
			return attempt.ended(result, outcome);
		}
		boolean ours = call.finish(result);
		this.loop.stats.ended(ours ? outcome : call.givenUpOutcome());
		if (ours) {
			this.deliveries.add(call);
		}
		String key = call.options.orderingKey();
		if (key != null) {
			this.ordering.ended(key, call, ours && outcome == Outcome.SUCCESS, Call.failureIn(result));
		}
		else if (call.options.hedgeDelay() != null) {
			this.hedges.ended(call, ours && outcome == Outcome.SUCCESS);
		}
		return ours;
	}

	/**
	 * Ends a hedged call as one of its attempts has ended.
	 */
	boolean endAs(Call call, Call attempt, Object result, Outcome outcome) {
		call.instance = attempt.instance;
		return end(call, result, outcome);
	}

	/**
	 * Queues a call that did not come straight from the inbox.
	 */
	void enqueue(Call call) {
		this.shedder.arrived();
		this.queue.add(call);
		this.loop.requestTurn();
	}

	private void refuseBehind(Call call, @Nullable Throwable cause) {
		fail(call, EarlierCallFailedException::new,
				"was not written: an earlier call with its ordering key failed or was cancelled", cause);
	}

	private void leave(Call call, boolean inStep) {
		Request.Place place = call.place();
		if (place != null) {
			Objects.requireNonNull(call.instance).released();
			place.release(call, inStep);
		}
	}

}
