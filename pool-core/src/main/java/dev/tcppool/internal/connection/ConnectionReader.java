package dev.tcppool.internal.connection;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

import org.jspecify.annotations.Nullable;

import dev.tcppool.PoolSnapshot.Drop;
import dev.tcppool.internal.connection.ReplyMatcher.Match;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.settings.FixedSettings;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.FrameReader;

/**
 * One connection's input: splits it into frames and finds whose each is.
 */
final class ConnectionReader {

	private final Connection connection;

	private final Loop loop;

	private final FrameReader input;

	private final Pushes pushes;

	private final @Nullable MllpCommits commits;

	private final @Nullable PartialReplies partial;

	/**
	 * Whether bytes that nobody asked for may turn out to be a push, a bare heartbeat or
	 * a frame with an id.
	 */
	private final boolean mayBeUnasked;

	/**
	 * The calls matched in this read, with their replies. They wait for its end, because
	 * a surplus behind them would show that the matching is off by one.
	 */
	private final List<Request> answered = new ArrayList<>();

	private final List<Object> answers = new ArrayList<>();

	private final BiConsumer<Request, byte[]> replies = this::answer;

	/** The frame now arriving began while nothing was owed, so it is nobody's reply. */
	private boolean unasked;

	private boolean deaf;

	/** Input waits as bytes, until the handshake asks for a frame. */
	private boolean holding;

	long lastReadAt;

	/** The frames that went to calls. */
	long count;

	/** When it last read anything but pushes and bare heartbeats. */
	long lastAnswerAt;

	/** The frames in this read that the server started. */
	private int volunteered;

	private boolean fedListener;

	ConnectionReader(Connection connection) {
		this.connection = connection;
		this.loop = connection.loop;
		FixedSettings fixed = this.loop.fixed;
		byte[][] bareTokens = fixed.bareTokens();
		this.input = new FrameReader(fixed.framing, fixed.maxFrameSize,
				(size) -> connection.shared.input().hasRoomFor(size), bareTokens);
		this.pushes = connection.pushes;
		this.commits = fixed.hl7 ? new MllpCommits() : null;
		this.partial = connection.matcher.partial;
		this.mayBeUnasked = fixed.push != null || bareTokens.length > 0 || fixed.correlation != null;
	}

	/**
	 * Whether closing at once could lose frames that are on their way to a listener.
	 */
	boolean mayHaveMoreForListeners() {
		return !this.deaf && (this.connection.pause.isFor(ReadPause.Reason.LISTENER) || this.pushes.areComing());
	}

	/**
	 * Notes that we close the connection, and the server has not.
	 * @param waited whether it was half-closed first
	 */
	void cutOff(boolean waited) {
		ReadPause pause = this.connection.pause;
		if (mayHaveMoreForListeners() && (waited || pause.isOn())) {
			this.loop.notifier.dropped(Drop.UNREAD_PUSHES, this.connection.owner.address(),
					"a connection was closed with input unread, because "
							+ (pause.isOn() ? pause.why() : "the server kept pushing after our half-close"));
		}
	}

	/**
	 * Notes that the server has ended the connection. A call that waits is told of an
	 * unfinished frame, but nobody waits for a push.
	 */
	void ended() {
		int undecrypted = this.connection.life.link.undecrypted();
		if (!this.deaf && !this.holding && this.pushes.areAllowed() && this.connection.requests == 0
				&& (undecrypted > 0 || hasBegunFrame())) {
			this.loop.notifier.dropped(Drop.UNREAD_PUSHES, this.connection.owner.address(), "a connection ended "
					+ Printable.count(buffered() + undecrypted, "byte") + " into a frame, which may have been a push");
		}
	}

	private boolean hasBegunFrame() {
		try {
			return this.input.hasBegunFrame();
		}
		catch (RuntimeException ex) {
			// The application's decoder must not keep the connection from closing.
			return true;
		}
	}

	int buffered() {
		return this.input.buffered();
	}

	private long held() {
		return this.input.held() + ((this.partial != null) ? this.partial.held : 0);
	}

	boolean isHolding() {
		return this.holding;
	}

	void hold(boolean holding) {
		this.holding = holding;
		if (!holding) {
			this.connection.pause.set(ReadPause.Reason.HANDSHAKE, false);
		}
	}

	/**
	 * Goes on with the input that was held.
	 */
	void resume() {
		boolean held = this.holding && !this.deaf && buffered() > 0;
		hold(false);
		if (held) {
			read(ByteBuffer.allocate(0));
		}
	}

	void read(ByteBuffer bytes) {
		this.lastReadAt = this.loop.now();
		if (this.deaf) {
			this.lastAnswerAt = this.loop.now();
			this.connection.unread.answered();
			return;
		}
		CloseReason reason = null;
		int frames = 0;
		this.volunteered = 0;
		boolean wasLarge = held() > InputBudget.SMALL;
		long replies = (this.partial != null) ? this.partial.count : 0;
		try {
			this.input.feed(bytes);
			byte[] frame;
			while (reason == null && !this.holding && (frame = this.input.next()) != null) {
				frames++;
				reason = route(frame);
			}
			this.input.keepRest();
			// The pause also holds back a close, which would let pushes out ahead of a
			// transform.
			if (this.holding && this.input.buffered() > (this.pushes.areAllowed() ? 0 : InputBudget.SMALL)) {
				this.connection.pause.set(ReadPause.Reason.HANDSHAKE, true);
			}
			this.connection.liveness.read(frames > 0, this.input.buffered());
			this.unasked &= this.input.buffered() > 0;
			if (reason == null && isNothingExpected() && !expectNothing() && !this.connection.life.isClosing()) {
				reason = CloseReason.undeclared(Printable.count(this.input.buffered(), "byte"));
			}
		}
		catch (Throwable ex) {
			reason = CloseReason.badFrame(ex);
		}
		this.deaf = reason != null;
		if (frames > this.volunteered || (this.loop.fixed.push == null && frames == 0)) {
			this.lastAnswerAt = this.loop.now();
			this.connection.owner.quiet().restart();
		}
		if (wasLarge || held() > InputBudget.SMALL) {
			boolean finished = (this.partial != null && this.partial.held > 0) ? this.partial.count > replies
					: frames > 0;
			this.connection.shared.input().read(this.connection.pause, held(), finished);
		}
		if (this.fedListener) {
			this.fedListener = false;
			this.connection.shared.input().fedListener(this.connection.pause);
		}
		// Whatever a server says to one-way messages, it need not be a frame.
		settle((this.connection.sendOnly && this.loop.fixed.push == null) ? null : reason);
	}

	/**
	 * Takes the frame that the end of the input completes, if any.
	 */
	void readLast() {
		CloseReason reason = null;
		try {
			byte[] frame = this.deaf ? null : this.input.last();
			if (frame != null) {
				reason = route(frame);
			}
		}
		catch (Throwable ex) {
			reason = CloseReason.badFrame(ex);
		}
		settle(reason);
	}

	/**
	 * Notes that nothing is owed now.
	 * @return false if bytes have arrived all the same that can only be a surplus
	 */
	boolean expectNothing() {
		this.unasked = this.connection.matcher.isOrdered() && this.input.hasBegunFrame();
		return !this.unasked || this.mayBeUnasked;
	}

	private boolean isNothingExpected() {
		Connection connection = this.connection;
		return connection.matcher.isEmpty() && connection.borrowed == null && !connection.sendOnly
				&& !connection.awaitsHeartbeat();
	}

	private @Nullable CloseReason route(byte[] read) {
		Connection connection = this.connection;
		Heartbeat heartbeat = connection.heartbeat;
		boolean unasked = this.unasked;
		this.unasked = false;
		boolean bare = heartbeat != null && this.input.isBare(read);
		Transform transform = connection.transform;
		byte[] frame = (transform == null || bare) ? read : transform.read(read, this.loop.fixed.maxFrameSize);
		this.loop.notifier.wire("<", connection.owner.address(), frame);
		if (heartbeat != null && bare) {
			this.volunteered++;
			heartbeat.takesIfExpected(frame);
			return null;
		}
		if (this.commits != null && this.commits.takes(frame, connection.writer)) {
			this.volunteered++;
			return null;
		}
		if (this.pushes.claims(frame)) {
			this.volunteered++;
			if (heartbeat == null || !heartbeat.takesPush(frame)) {
				this.fedListener = true;
				this.pushes.deliver(frame);
			}
			return null;
		}
		if (connection.borrowed != null && !unasked) {
			this.count += (connection.borrower != null) ? 1 : 0;
			return connection.borrowed.received(frame);
		}
		if (connection.sendOnly || (connection.life.isClosing()
				&& (connection.spoiled || connection.matcher.isOrdered()) && connection.matcher.isEmpty())) {
			connection.unread.answered();
			return null;
		}
		return match(frame, unasked);
	}

	private @Nullable CloseReason match(byte[] frame, boolean unasked) {
		Connection connection = this.connection;
		Heartbeat heartbeat = connection.awaitsHeartbeat() ? connection.heartbeat : null;
		Match match = connection.matcher.match(frame, unasked, (heartbeat != null) ? heartbeat::takesReply : null,
				this.replies);
		if (match == Match.STRAY) {
			return (heartbeat != null && !unasked)
					? CloseReason.lost("the reply to a heartbeat did not match heartbeat.expect")
					: CloseReason.undeclared("a frame of " + Printable.count(frame.length, "byte"));
		}
		if (match == Match.UNKNOWN_ID) {
			connection.owner
				.noteError("a frame's id matched no request; check correlation, or claim pushes with onPush");
		}
		if (match == Match.ANSWERS_ONE_WAY) {
			connection.unread.answered();
		}
		else if (match != Match.TAKEN) {
			this.fedListener = true;
			this.loop.notifier.lateReply(replyEndingIn(frame), connection.owner.address());
		}
		return null;
	}

	private void answer(Request request, byte[] frame) {
		this.count++;
		this.answered.add(request);
		this.answers.add(replyEndingIn(frame));
	}

	private Object replyEndingIn(byte[] frame) {
		return (this.partial != null) ? this.partial.replyEndingIn(frame) : frame;
	}

	private void settle(@Nullable CloseReason reason) {
		Connection connection = this.connection;
		boolean surplus = reason != null && connection.matcher.isOrdered()
				&& (reason.kind() == CloseReason.Kind.UNDECLARED
						|| (reason.kind() == CloseReason.Kind.BAD_FRAME && connection.matcher.isEmpty()));
		if (reason != null) {
			connection.spoil();
		}
		if (!surplus) {
			if (this.count > 0) {
				connection.life.prove();
			}
			for (int i = 0; i < this.answered.size(); i++) {
				Request request = this.answered.get(i);
				connection.unread.readUpTo(request);
				connection.shared.requests().replied(request, this.answers.get(i));
			}
			this.answered.clear();
		}
		if (reason != null && reason.kind() == CloseReason.Kind.UNDECLARED) {
			this.loop.notifier.dropped(Drop.STRAY_FRAME, connection.owner.address(),
					"a connection was closed for a stray frame" + ((this.count > this.answered.size())
							? ". Calls before it may have got each other's replies" : ""));
		}
		if (reason != null) {
			connection.life.fail(reason, this.answered);
		}
		else if (connection.requests == 0 && !connection.life.takesCalls()) {
			connection.life.review();
		}
		this.answered.clear();
		this.answers.clear();
	}

}
