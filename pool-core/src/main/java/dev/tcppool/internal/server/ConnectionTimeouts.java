package dev.tcppool.internal.server;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.transport.Reactor;

/**
 * Decides when a connection has waited long enough, with one timer. The connection acts
 * on it.
 */
final class ConnectionTimeouts {

	/** The silence after which a stopping server takes a client to be done. */
	private static final long QUIET = Nanos.millis(50);

	/** The silence after which the server stops waiting for the client to close. */
	private static final long LINGER = Nanos.seconds(1);

	/** Replaces a longer write timeout while unsent replies hold other clients up. */
	private static final long URGENT_WRITE = Nanos.seconds(5);

	/** The longest that a stopping server answers a busy client that it keeps up with. */
	private static final long LAST_CALL = Nanos.seconds(5);

	/**
	 * A stop waits so long for a TLS handshake, since a client's ends before the
	 * server's, and its first message may be on its way.
	 */
	private static final long LAST_HANDSHAKE = Nanos.seconds(2);

	private static final long LONGEST_REST = Nanos.seconds(3600);

	private final ServerContext server;

	private final ServerSettings limits;

	private final Reactor reactor;

	private final RequestReader requests;

	private final ExchangeQueue exchanges;

	private final ReplyWriter replies;

	private final Runnable check;

	private final long acceptedAt;

	private final long period;

	private Reactor.Timer timer;

	/** Whether the timer waits for the idle timeout alone. */
	private boolean resting;

	private long activeAt;

	/** When input was last left unread because the handlers were behind. */
	private long pausedAt;

	private long drainingAt = Nanos.NEVER;

	private long leavingAt = Nanos.NEVER;

	boolean handshaking;

	/**
	 * Starts the timer.
	 * @param check run a few times within each limit, to ask what is {@link #due}
	 */
	ConnectionTimeouts(ServerContext server, Reactor reactor, RequestReader requests, ExchangeQueue exchanges,
			ReplyWriter replies, Runnable check) {
		this.server = server;
		this.limits = server.settings();
		this.reactor = reactor;
		this.requests = requests;
		this.exchanges = exchanges;
		this.replies = replies;
		this.check = check;
		this.acceptedAt = reactor.nanoTime();
		this.activeAt = this.acceptedAt;
		this.pausedAt = this.acceptedAt - LINGER;
		this.handshaking = server.settings().tls != null;
		long shortest = Math.min(Math.min(this.limits.idleTimeout, this.limits.frameTimeout),
				Math.min(this.limits.writeTimeout, this.limits.handshakeTimeout));
		this.period = Math.max(shortest / 4, QUIET / 5);
		this.timer = checkEvery(this.period);
	}

	private Reactor.Timer checkEvery(long period) {
		return checkAfter(period, period);
	}

	private Reactor.Timer checkAfter(long delay, long period) {
		this.resting = false;
		return this.reactor.schedule(() -> {
			this.timer = checkEvery(period);
			this.check.run();
		}, delay);
	}

	void opened() {
		this.handshaking = false;
		this.activeAt = this.reactor.nanoTime();
	}

	void active() {
		this.activeAt = this.reactor.nanoTime();
		if (this.requests.isPaused()) {
			this.pausedAt = this.activeAt;
		}
		if (this.resting) {
			cancel();
			this.timer = checkEvery(this.period);
		}
	}

	/**
	 * Notes that the server has begun to stop.
	 */
	void drain() {
		this.drainingAt = this.reactor.nanoTime();
		cancel();
		this.timer = checkEvery(QUIET);
	}

	/**
	 * Notes that no further reply is taken, and the client is expected to close.
	 */
	void leave() {
		if (!isLeaving()) {
			this.leavingAt = this.reactor.nanoTime();
			cancel();
			this.timer = checkEvery(LINGER / 4);
		}
	}

	void cancel() {
		this.timer.cancel();
	}

	private boolean isDraining() {
		return this.drainingAt != Nanos.NEVER;
	}

	private boolean isLeaving() {
		return this.leavingAt != Nanos.NEVER;
	}

	/**
	 * Whether the client's silence could end something now.
	 */
	boolean mindsSilence(long now) {
		return isLeaving() || isDraining() || now - this.activeAt > this.limits.idleTimeout;
	}

	/**
	 * Whether nothing has happened for so long that checks are not worth making.
	 */
	boolean isResting(long now) {
		return silence(now) > LINGER;
	}

	/**
	 * Skips the checks until the next activity or the idle timeout, so that thousands of
	 * quiet connections do not keep waking their thread.
	 */
	void rest(long now) {
		if (!this.handshaking && !isDraining() && !isLeaving()) {
			cancel();
			long left = Math.min(this.limits.idleTimeout - silence(now), LONGEST_REST);
			this.timer = checkAfter(Math.max(left + 1, this.period), this.period);
			this.resting = true;
		}
	}

	@Nullable Timeout due(long now) {
		if (this.handshaking) {
			if (now - this.acceptedAt > this.limits.handshakeTimeout) {
				return Timeout.HANDSHAKE;
			}
			return (now - this.drainingAt > LAST_HANDSHAKE) ? Timeout.HANDSHAKE_AT_STOP : null;
		}
		long stalled = this.replies.isSending() ? now - this.replies.progressAt : 0;
		if (stalled > this.limits.writeTimeout) {
			return Timeout.WRITE;
		}
		if (stalled > URGENT_WRITE && holdsOthersUp()) {
			return Timeout.URGENT_WRITE;
		}
		if (isLeaving()) {
			return hasLingered(now) ? Timeout.LINGER : null;
		}
		if (silence(now) > this.limits.idleTimeout) {
			return Timeout.IDLE;
		}
		if (!isDraining()) {
			return null;
		}
		if (silence(now) > QUIET || this.replies.anyMissing || this.replies.isEnded()) {
			return Timeout.QUIET_AT_STOP;
		}
		return isLastCall(now) ? Timeout.BUSY_AT_STOP : null;
	}

	private long silence(long now) {
		return isBusy() ? 0 : now - Math.max(this.activeAt, this.replies.progressAt);
	}

	private boolean isBusy() {
		// Neither a stop nor a closed session waits for the rest of a frame.
		return this.replies.isSending() || !this.exchanges.isEmpty() || this.requests.isPaused()
				|| (this.requests.midFrame && this.requests.isOpen() && !(isDraining() && isLeaving()));
	}

	private boolean hasLingered(long now) {
		long waited = now - this.leavingAt;
		// A one-way sender may never read, and so miss the half-close.
		long patience = (isDraining() || !this.requests.isOpen()) ? LINGER : Math.max(LINGER, this.limits.idleTimeout);
		return (silence(now) > patience && waited > LINGER)
				|| (!isBusy() && !this.requests.isOpen() && waited > this.limits.writeTimeout);
	}

	/**
	 * Unsent replies take memory, and so do the requests that wait behind them.
	 */
	private boolean holdsOthersUp() {
		return this.server.replyMemory().isExhausted()
				|| (this.server.requestMemory().isExhausted() && this.exchanges.waitsForReplies());
	}

	/**
	 * A client with a backlog is answered for longer. The second half of the time is for
	 * what it has sent by then.
	 */
	private boolean isLastCall(long now) {
		long elapsed = now - this.drainingAt;
		return elapsed > this.limits.drainTimeout / 2 || (elapsed > LAST_CALL && now - this.pausedAt > LINGER);
	}

	/**
	 * What the connection has waited for too long.
	 */
	enum Timeout {

		HANDSHAKE, HANDSHAKE_AT_STOP, WRITE, URGENT_WRITE, IDLE, QUIET_AT_STOP, BUSY_AT_STOP, LINGER

	}

}
