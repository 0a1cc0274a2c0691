package dev.tcppool.internal.connection;

import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Conversation;
import dev.tcppool.internal.loop.Alarm;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.settings.LiveSettings;
import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.Link;

/**
 * One connection's way from the dial to the close, and the timer for all of it.
 */
public final class Lifecycle implements Link.Listener {

	/** A connection that lasts this long was not merely accepted and dropped. */
	private static final long PROOF = Nanos.millis(250);

	final Link link;

	private final Connection connection;

	private final Loop loop;

	private final ConnectionOwner owner;

	private final Alarm alarm;

	private final Expiry expiry;

	private final ConnectBackoff.Attempt attempt;

	private Phase phase = Phase.DIALING;

	private long phaseEnd;

	private long readyAt;

	private long retiredAt = Nanos.NEVER;

	private boolean evictedWorking;

	private boolean replaced;

	private boolean failed;

	private @Nullable ConversationTask conversation;

	/** Set once the link has closed. */
	private @Nullable CloseReason linkEnd;

	Lifecycle(Connection connection, Function<Link.Listener, Link> source) {
		this.connection = connection;
		this.loop = connection.loop;
		this.owner = connection.owner;
		this.alarm = new Alarm(this.loop, this::review);
		this.expiry = new Expiry(connection);
		this.attempt = this.owner.backoff().begin();
		this.phaseEnd = this.loop.now() + this.loop.live().connectTimeout;
		this.alarm.ringBy(this.phaseEnd);
		this.link = source.apply(this);
	}

	public boolean isOpening() {
		return this.phase.compareTo(Phase.READY) < 0;
	}

	public boolean isOnProbation() {
		return this.phase == Phase.PROBATION;
	}

	public boolean isReady() {
		return this.phase == Phase.READY;
	}

	public boolean takesCalls() {
		return this.phase == Phase.READY && this.retiredAt == Nanos.NEVER;
	}

	public boolean isStaying() {
		return isOpening() || takesCalls();
	}

	boolean isOpen() {
		return this.phase != Phase.DIALING && !this.phase.hasHungUp() && this.linkEnd == null;
	}

	/**
	 * Whether it shows that the instance can be reached: it answers, or did until we
	 * chose to close it.
	 */
	public boolean isWorking() {
		return isReady() ? !this.connection.liveness.isSuspect() : this.evictedWorking;
	}

	public boolean isClosing() {
		return this.phase.compareTo(Phase.READY) > 0;
	}

	public boolean hasFailed() {
		return this.failed;
	}

	/**
	 * Has the next dial go to another of the host's addresses.
	 */
	public void avoidAddress() {
		this.link.avoidAddress();
	}

	@Override
	public void connected() {
		this.loop.enter();
		if (this.phase == Phase.DIALING) {
			this.attempt.connected();
			move(Phase.HANDSHAKE, ConversationTask.timeAllowed(this.loop));
		}
	}

	@Override
	public void opened() {
		this.loop.enter();
		if (this.phase != Phase.HANDSHAKE) {
			return;
		}
		Conversation handshake = this.loop.fixed.handshake;
		if (this.conversation instanceof HandshakeTask startedTls) {
			startedTls.secured();
		}
		else if (handshake != null) {
			talk(new HandshakeTask(this.connection), handshake);
		}
		else {
			settle();
		}
	}

	/**
	 * Whether TLS is required, and the handshake has yet to start it.
	 */
	boolean awaitsTls() {
		return this.conversation instanceof HandshakeTask handshake && handshake.awaitsTls();
	}

	private void talk(ConversationTask task, Conversation conversation) {
		this.conversation = task;
		task.start(conversation, this::conversationEnded);
	}

	private void conversationEnded(@Nullable Throwable thrown) {
		ConversationTask conversation = Objects.requireNonNull(this.conversation);
		this.conversation = null;
		conversation.end();
		if (conversation instanceof HandshakeTask handshake) {
			CloseReason failure = handshake.verdict(thrown, this.linkEnd);
			if (failure != null) {
				abort(failure);
			}
			else {
				settle();
			}
			return;
		}
		this.connection.spoil();
		if (thrown != null) {
			this.loop.notifier.threw("The farewell", thrown);
		}
		// The answer to an earlier one-way message can end it before its frame has left.
		this.connection.writer.flush();
		hangUp();
	}

	private void settle() {
		long probation = this.attempt.opened();
		if (probation > 0) {
			move(Phase.PROBATION, probation);
		}
		else {
			ready();
		}
	}

	private void ready() {
		this.readyAt = this.loop.now();
		this.connection.becameReady();
		move(Phase.READY, Nanos.NEVER);
		review();
	}

	void prove() {
		if (this.phase == Phase.READY) {
			this.attempt.prove();
		}
	}

	@Override
	public void read(ByteBuffer bytes) {
		this.loop.enter();
		this.loop.didIo();
		if (isOpen() || this.phase == Phase.LINGERING) {
			this.connection.reader.read(bytes);
		}
	}

	@Override
	public void writable() {
		this.loop.requestTurn();
		this.connection.pushes.writable();
	}

	@Override
	public void closed(@Nullable Throwable cause) {
		this.loop.enter();
		if (this.conversation != null && isOpen() && this.conversation.holdsClose(() -> closed(cause))) {
			return;
		}
		if (cause == null && isOpen()) {
			this.connection.reader.readLast();
		}
		if (isOpen() || this.phase == Phase.LINGERING) {
			this.connection.reader.ended();
		}
		int partial = this.connection.reader.buffered();
		CloseReason reason = (cause != null) ? CloseReason.lost(cause)
				: CloseReason.lost("the server closed the connection"
						+ ((partial > 0) ? " after " + Printable.count(partial, "byte") + " of a frame" : ""));
		this.linkEnd = reason;
		if (this.conversation != null) {
			this.conversation.borrowed.lose(reason);
			if (this.phase == Phase.HANDSHAKE) {
				// The handshake may have read why, and can say it better.
				return;
			}
		}
		abort(reason);
		if (cause instanceof SocketTimeoutException) {
			// The host has vanished. Its idle connections would each lose messages in
			// turn.
			this.owner.noteError(reason.text());
			this.owner.vanished();
		}
	}

	/**
	 * Does what is due, and sets the timer for the next thing.
	 */
	public void review() {
		if (this.phase == Phase.CLOSED) {
			// A listener can finish after its connection.
			return;
		}
		if (this.phase == Phase.LINGERING) {
			this.phaseEnd = Math.max(this.phaseEnd, this.expiry.lingerEnd());
		}
		if (this.phase == Phase.READY) {
			long next = reviewReady();
			if (this.phase == Phase.READY) {
				this.alarm.ringBy(next);
			}
		}
		else if (this.loop.now() < this.phaseEnd) {
			this.alarm.ringBy(this.phaseEnd);
		}
		else {
			LiveSettings live = this.loop.live();
			switch (this.phase) {
				case DIALING -> abort(CloseReason
					.lost("no connection within " + Nanos.show(live.connectTimeout) + " (connect-timeout)"));
				case HANDSHAKE -> abort(CloseReason
					.lost("no handshake within " + Nanos.show(live.handshakeTimeout) + " (handshake-timeout)"));
				case PROBATION -> {
					this.attempt.stayedQuiet();
					ready();
				}
				case FAREWELL -> hangUp();
				default ->
					close("it neither closed the connection nor answered for " + Nanos.show(this.expiry.lingerTime()));
			}
		}
	}

	private long reviewReady() {
		Connection connection = this.connection;
		long now = this.loop.now();
		if (now >= this.readyAt + PROOF) {
			prove();
		}
		long answersDueAt = connection.pushes.answersDueAt;
		if (now >= answersDueAt) {
			abort(CloseReason.lost("the server pushes but does not read the answers"));
			return Nanos.NEVER;
		}
		long next = takesCalls() ? this.expiry.retireAt(this.readyAt) : Nanos.NEVER;
		if (now >= next) {
			stopTakingCalls();
			next = Nanos.NEVER;
		}
		long end = (connection.requests > 0) ? this.expiry.cutOffAt() : this.expiry.closeAt(this.retiredAt);
		if (now >= end) {
			if (connection.requests > 0) {
				fail(CloseReason.ours("the instance left, and drain-timeout has passed"), List.of());
			}
			else {
				evict();
			}
			return Nanos.NEVER;
		}
		next = Math.min(Math.min(next, Math.min(end, answersDueAt)),
				this.attempt.isProven() ? Nanos.NEVER : this.readyAt + PROOF);
		return (connection.heartbeat != null) ? Math.min(next, connection.heartbeat.review(this.readyAt)) : next;
	}

	private void stopTakingCalls() {
		if (takesCalls()) {
			this.retiredAt = this.loop.now();
			this.owner.changed();
			expectReplacement();
		}
	}

	private void expectReplacement() {
		if (this.owner.needsReplacement()) {
			this.replaced = true;
			this.attempt.beingReplaced();
		}
	}

	/**
	 * Takes no more calls, and closes when those that it has are over.
	 */
	public void retire() {
		if (this.phase == Phase.PROBATION) {
			this.attempt.withdrawn();
			evict();
		}
		else if (isOpening()) {
			this.attempt.withdrawn();
			abort(CloseReason.ours("the connection is no longer needed"));
		}
		else if (this.phase == Phase.READY) {
			stopTakingCalls();
			review();
		}
	}

	/**
	 * Closes a connection that has no calls, in good order.
	 */
	public void evict() {
		Connection connection = this.connection;
		Conversation farewell = this.loop.fixed.farewell;
		if (!connection.spoiled || !this.loop.fixed.framing.endsAtClose()) {
			prove();
		}
		this.evictedWorking = isWorking() && this.attempt.isProven();
		boolean inStep = !connection.spoiled && !connection.liveness.isSuspect() && connection.matcher.owed() == 0
				&& !connection.awaitsHeartbeat();
		if (farewell != null && inStep) {
			move(Phase.FAREWELL, ConversationTask.timeAllowed(this.loop));
			talk(new ConversationTask(connection), farewell);
		}
		else {
			hangUp();
		}
		expectReplacement();
	}

	/**
	 * Closing with input unread resets the connection, which can destroy what the peer
	 * has not read. So after one-way messages, and while pushes come, we stop writing and
	 * wait for the peer to close.
	 */
	private void hangUp() {
		if (this.linkEnd == null
				&& (this.connection.unread.any() || this.connection.reader.mayHaveMoreForListeners())) {
			move(Phase.LINGERING, this.expiry.lingerTime());
			this.connection.pause.set(ReadPause.Reason.ANSWERS, false);
			endConversation();
			this.connection.writer.shutdown();
		}
		else {
			close((this.linkEnd != null && this.linkEnd.cause() != null) ? this.linkEnd.text() : null);
		}
	}

	/**
	 * Fails the calls and closes, with care for the one-way messages that have left.
	 * @param answered calls that have a reply, which cannot be trusted
	 */
	void fail(CloseReason reason, List<Request> answered) {
		if (!this.phase.hasHungUp()) {
			failRequests(reason, answered);
			hangUp();
		}
	}

	/**
	 * Fails the calls and closes at once.
	 */
	public void abort(CloseReason reason) {
		if (!this.phase.hasHungUp()) {
			failRequests(reason, List.of());
		}
		boolean closedInGoodOrder = reason.equals(this.linkEnd) && reason.cause() == null;
		close(closedInGoodOrder ? null : reason.text());
	}

	private void failRequests(CloseReason reason, List<Request> answered) {
		Connection connection = this.connection;
		this.failed = true;
		if (reason.kind() != CloseReason.Kind.OURS && !isClosing()) {
			if (this.attempt.ended(reason, this.phase == Phase.READY, connection.uses, connection.reader.count,
					this.owner.times().latency())) {
				this.link.avoidAddress();
			}
			if (reason.kind() != CloseReason.Kind.LOST) {
				this.owner.noteError(reason.text());
			}
		}
		if (isReady()) {
			this.attempt.makesRoom();
		}
		move(Phase.CLOSING, Nanos.NEVER);
		connection.failRequests(reason, answered);
	}

	/**
	 * Closes at once.
	 * @param why null if the server has read everything
	 */
	private void close(@Nullable String why) {
		if (this.phase == Phase.CLOSED) {
			return;
		}
		endConversation();
		this.alarm.cancel();
		this.connection.writer.closed();
		this.connection.unread.closed(why);
		if (this.linkEnd == null) {
			this.connection.reader.cutOff(this.phase == Phase.LINGERING);
			move(Phase.CLOSING, Nanos.NEVER);
			this.link.close();
		}
		else {
			this.phase = Phase.CLOSED;
			this.attempt.makesRoom();
			if (this.replaced) {
				this.attempt.beingReplaced();
			}
			this.connection.shared.input().closed(this.connection.pause);
			this.owner.closed(this.connection);
		}
	}

	private void endConversation() {
		ConversationTask conversation = this.conversation;
		if (conversation != null) {
			this.conversation = null;
			// A farewell that the server ended by closing may still be reading its
			// answer.
			conversation.abandon(this.linkEnd != null);
		}
	}

	private void move(Phase phase, long duration) {
		this.phase = phase;
		this.phaseEnd = this.loop.now() + duration;
		this.alarm.ringBy(this.phaseEnd);
		if (phase.hasHungUp()) {
			this.owner.quiet().end(this.connection);
		}
		this.owner.changed();
	}

}
