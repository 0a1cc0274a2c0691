package dev.tcppool.internal.server;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

import javax.net.ssl.SSLException;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.server.ConnectionTimeouts.Timeout;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.AcceptedLink;
import dev.tcppool.internal.transport.Port;
import dev.tcppool.internal.transport.Reactor;

/**
 * One client, from accept to close, on one reactor. It moves requests from its
 * {@link RequestReader} through its {@link ExchangeQueue} to its {@link ReplyWriter}.
 * Closing a socket with unread input resets it, which destroys replies still on their
 * way, so the server half-closes and reads on until the client closes or falls silent.
 */
final class ServerConnection implements AcceptedLink.Listener {

	/**
	 * The system grows a socket's buffer to megabytes. A crowd of waiting connections
	 * would use up its memory for TCP, and it would then drop the packets of the frame
	 * that all wait for.
	 */
	private static final int CROWDED_SOCKET_BUFFER = 128 * 1024;

	private static final String STOPPING = "the server is stopping";

	private final ServerContext server;

	private final Reactor reactor;

	private final InetSocketAddress peer;

	private final ConnectionGroup group;

	private final AcceptedLink link;

	private final RequestMemory.Claim requestMemory;

	private final ReplyMemory.Claim replyMemory;

	private final ExchangeQueue exchanges;

	private final RequestReader requests;

	private final ReplyWriter replies;

	private final ConnectionTimeouts timeouts;

	private final ConnectionSession session;

	private final SessionLifecycle lifecycle;

	private final AtomicBoolean woken = new AtomicBoolean();

	private final Runnable turn = this::turn;

	private Reactor.@Nullable Timer rampTimer;

	private boolean closed;

	ServerConnection(ConnectionGroup group, Port.Arrival arrival) {
		ServerContext server = group.server;
		Reactor reactor = group.reactor;
		this.server = server;
		this.reactor = reactor;
		this.peer = arrival.remoteAddress();
		this.group = group;
		this.link = arrival.open(reactor, this);
		Runnable wake = this::wake;
		this.requestMemory = server.requestMemory().new Claim(wake);
		this.replyMemory = server.replyMemory().new Claim(wake);
		this.exchanges = new ExchangeQueue(group, this.peer, this.requestMemory, this.replyMemory, this::session, wake);
		SendQueue sends = new SendQueue(server.settings(), this.exchanges, this.replyMemory);
		this.session = new ConnectionSession(server, this.link, sends, wake);
		this.lifecycle = new SessionLifecycle(server, reactor, this.session, this.exchanges, this.turn);
		this.replies = new ReplyWriter(group, this.link, this.peer, this.exchanges, sends, this.replyMemory, wake);
		this.requests = new RequestReader(server.settings(), reactor, this.exchanges, this.requestMemory,
				this.replies::collect, this::report);
		this.timeouts = new ConnectionTimeouts(server, reactor, this.requests, this.exchanges, this.replies,
				this::checkTimeouts);
	}

	private Session session() {
		return this.session;
	}

	@Override
	public void opened() {
		this.timeouts.opened();
		if (this.requests.isOpen()) {
			this.lifecycle.open();
		}
	}

	@Override
	public int readSize(int wanted) {
		return this.requests.readSize(wanted);
	}

	@Override
	public void read(ByteBuffer bytes) {
		this.requests.feed(bytes);
		advance();
	}

	@Override
	public void readComplete() {
		if (this.requestMemory.isWaiting()) {
			advance();
			if (this.server.requestMemory().isCrowded()) {
				this.link.limitReceiveBuffer(CROWDED_SOCKET_BUFFER);
			}
		}
		this.server.requestMemory().passOn();
		flush();
	}

	@Override
	public void inputEnded(boolean clean) {
		endInput(clean);
		wake();
	}

	private void endInput(boolean clean) {
		this.requests.inputEnded(clean, this.link.undecrypted());
	}

	@Override
	public void outputFailed() {
		this.replies.discard(ReplyWriter.CLIENT_GONE);
		wake();
	}

	/**
	 * The connection outlives its link until the requests that arrived are handled. Those
	 * before a bad TLS record are sound.
	 */
	@Override
	public void closed(@Nullable Throwable cause) {
		if (cause != null && !this.requests.isEnded()) {
			if (cause instanceof SSLException || (this.timeouts.handshaking && !(cause instanceof IOException))) {
				report(DropReason.TLS, Printable.failure(cause));
			}
			else if (!(cause instanceof IOException)) {
				report(DropReason.BAD_FRAME, Printable.failure(cause));
				this.requests.end();
			}
		}
		endInput(false);
		outputFailed();
	}

	/**
	 * Asks for a turn, from any thread. Requests that finish meanwhile share it.
	 */
	private void wake() {
		if (!this.woken.get() && this.woken.compareAndSet(false, true)) {
			this.reactor.execute(this.turn);
		}
	}

	private void turn() {
		this.woken.set(false);
		advance();
		flush();
	}

	/**
	 * Collects replies, takes as many requests as there is room for, and calls a worker.
	 */
	private void advance() {
		if (this.closed) {
			return;
		}
		if (this.exchanges.closing) {
			// The client takes a one-way message that crosses the close for delivered.
			this.requests.discard();
		}
		this.replies.collect();
		this.requests.take();
		if (!this.requests.cut) {
			this.server.stats().requestsSkipped(this.requests.takeDiscarded(), this.peer);
		}
		dispatch();
		this.timeouts.active();
		if (!this.requests.peerDone) {
			this.link.pauseReading(this.requests.isPaused());
		}
	}

	private void dispatch() {
		this.exchanges.dispatch();
		if (this.rampTimer == null && this.exchanges.isRamping()) {
			this.rampTimer = this.reactor.schedule(() -> {
				this.rampTimer = null;
				dispatch();
			}, ExchangeQueue.RAMP_STEP);
		}
	}

	/**
	 * Sends the collected replies, and closes once both halves have ended.
	 */
	private void flush() {
		if (this.closed || this.requests.cut) {
			return;
		}
		if (this.requests.held && this.exchanges.isEmpty()) {
			this.requests.hold(false);
			dismiss(STOPPING);
		}
		boolean finished = !this.requests.isOpen() && this.exchanges.isEmpty();
		if (finished && this.timeouts.handshaking) {
			// An orderly close would wait for a certificate check that may be running.
			abort(ReplyWriter.CLIENT_GONE, false);
			return;
		}
		if (finished) {
			leave(this.exchanges.closing ? SendQueue.CLOSED : "its input has ended");
			this.lifecycle.end();
		}
		this.replies.flush();
		if (finished && this.replies.isDone() && this.requests.peerDone && this.requests.isEnded()) {
			// The socket does not wait for onClose, or it would swallow late input.
			this.link.close();
			if (this.exchanges.isEmpty()) {
				close();
			}
		}
	}

	private void checkTimeouts() {
		long now = this.reactor.nanoTime();
		this.replies.probe();
		if (this.timeouts.mindsSilence(now)) {
			// Input may have arrived while this thread was busy, which is no silence.
			readNow();
		}
		if (this.closed) {
			return;
		}
		Timeout due = this.timeouts.due(now);
		if (this.requests.isFrameOverdue(now) && !this.link.hasInput()) {
			this.requests.giveUpFrame();
		}
		if (due != null) {
			expire(due);
		}
		if (this.timeouts.isResting(now)) {
			this.timeouts.rest(now);
		}
		// Requests may wait for memory that other connections have freed meanwhile.
		dispatch();
		flush();
	}

	private void expire(Timeout due) {
		switch (due) {
			case HANDSHAKE -> dropHandshake("no TLS handshake within handshake-timeout");
			case HANDSHAKE_AT_STOP -> dropHandshake("its TLS handshake is unfinished, and " + STOPPING);
			case WRITE -> giveUpReplies("the client has not read its replies for write-timeout");
			case URGENT_WRITE ->
				giveUpReplies("the client does not read its replies, while others wait for max-buffered-size");
			case IDLE -> {
				report(DropReason.IDLE_TIMEOUT, "silent for idle-timeout");
				dismiss("the connection was ended by idle-timeout");
			}
			case QUIET_AT_STOP -> dismiss(STOPPING);
			// The replies in progress leave first.
			case BUSY_AT_STOP -> this.requests.hold(true);
			case LINGER -> {
				endInput(false);
				advance();
			}
		}
	}

	private boolean readNow() {
		return !this.requests.peerDone && !this.requests.isPaused() && this.link.readNow();
	}

	private void dropHandshake(String reason) {
		report(DropReason.TLS, reason);
		abort(reason, false);
	}

	private void giveUpReplies(String reason) {
		report(DropReason.WRITE_TIMEOUT, reason);
		this.replies.giveUp(reason);
		dismiss(reason);
	}

	/**
	 * Half-closes. What the client has sent is still handled, as it may be one-way
	 * messages, whose loss it would never notice.
	 */
	private void dismiss(String reason) {
		leave(reason);
		wake();
	}

	private void leave(String reason) {
		this.replies.end(reason);
		this.timeouts.leave();
	}

	/**
	 * Starts to stop.
	 */
	void drain() {
		this.timeouts.drain();
	}

	/**
	 * Ends at once, because the time to stop is over.
	 * @param countUntil until when the input is read, to count the requests that are lost
	 */
	void cut(long countUntil) {
		String reason = "drain-timeout has passed";
		report(DropReason.DRAIN_TIMEOUT, reason);
		this.replies.end(reason);
		long lost = this.exchanges.abandon();
		this.requests.cut();
		do {
			advance();
		}
		while (readNow() && this.reactor.nanoTime() < countUntil);
		lost += this.requests.takeDiscarded();
		this.server.stats().discardedRequests.add(lost);
		// An orderly close would tell the client that all it sent has been taken.
		abort(reason, lost > 0);
	}

	private void report(DropReason reason, String detail) {
		this.server.stats().dropped(reason, this.peer, detail);
	}

	private void abort(String reason, boolean reset) {
		this.replies.abort(reason, reset);
		close();
	}

	private void close() {
		if (this.closed) {
			return;
		}
		this.closed = true;
		this.timeouts.cancel();
		if (this.rampTimer != null) {
			this.rampTimer.cancel();
		}
		this.requests.end();
		this.replies.discard(ReplyWriter.CLIENT_GONE);
		this.exchanges.abandon();
		this.requestMemory.close();
		this.replyMemory.close();
		this.group.remove(this);
		this.link.close();
	}

}
