package dev.tcppool.internal.server;

import java.net.SocketAddress;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import dev.tcppool.internal.settings.Spelling;
import dev.tcppool.internal.support.LogThrottle;
import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Printable;

/**
 * Counts what happens to a server, and logs each kind of trouble at a bounded rate.
 */
@SuppressWarnings("EnumOrdinal")
public class ServerStats {

	static final Logger logger = LoggerFactory.getLogger("dev.tcppool.server.TcpServer");

	private static final long LOG_INTERVAL = Nanos.seconds(10);

	public final LongAdder accepted = new LongAdder();

	public final LongAdder handled = new LongAdder();

	public final LongAdder handlerNanos = new LongAdder();

	public final LongAdder failed = new LongAdder();

	public final LongAdder discardedRequests = new LongAdder();

	public final LongAdder discardedReplies = new LongAdder();

	private final AtomicLongArray dropped = new AtomicLongArray(DropReason.values().length);

	private final LogThrottle throttle = new LogThrottle(System::nanoTime, LOG_INTERVAL);

	private final AtomicBoolean toldOfLateHook = new AtomicBoolean();

	/** Tells a named server's lines from those of the others. */
	final String logPrefix;

	public ServerStats(String server) {
		this.logPrefix = server.equals(ServerSettings.DEFAULT_NAME) ? "" : "Server " + Spelling.quote(server) + ": ";
	}

	void handlerFailed(Throwable failure) {
		this.failed.increment();
		if (this.throttle.allows("failed")) {
			logger.warn("{}The TCP handler threw {} ({} so far). Messages can quote a request, so DEBUG has them",
					this.logPrefix, Printable.origin(failure), this.failed);
			logger.debug("The TCP handler's failure in full", failure);
		}
	}

	void callbackFailed(String who, Throwable failure) {
		if (this.throttle.allows(who)) {
			logger.warn("{}{} threw {}", this.logPrefix, who, Printable.origin(failure));
			logger.debug("That failure in full", failure);
		}
	}

	/** Logs only once, since every session would say the same of the handler. */
	void hookFoundLate() {
		if (!this.toldOfLateHook.getAndSet(true)) {
			logger.warn("{}A handler with onOpen or onClose is wrapped in another, where the server cannot see it. "
					+ "Its onOpen runs only when a session's first request reaches it, and neither runs for a session "
					+ "that sends none. Add them to the outermost handler", this.logPrefix);
		}
	}

	void replyRefused(String reason) {
		this.failed.increment();
		if (this.throttle.allows("failed")) {
			logger.warn("{}The TCP handler's reply cannot be sent: {} ({} so far)", this.logPrefix, reason,
					this.failed);
		}
	}

	void dropped(DropReason reason, SocketAddress peer, String detail) {
		long count = this.dropped.incrementAndGet(reason.ordinal());
		if (this.throttle.allows(reason)) {
			((reason == DropReason.IDLE_TIMEOUT) ? logger.atDebug() : logger.atWarn()).log(
					"{}Ending the connection from {}: {} ({} of this kind so far)", this.logPrefix, peer, detail,
					count);
		}
	}

	/** Counts requests that came too late for their session. */
	void requestsSkipped(long count, SocketAddress peer) {
		if (count == 0) {
			return;
		}
		this.discardedRequests.add(count);
		if (this.throttle.allows("skipped")) {
			logger.warn("{}Discarding requests from {}: {} ({} so far)", this.logPrefix, peer, SendQueue.CLOSED,
					this.discardedRequests);
		}
	}

	void repliesDiscarded(int count, SocketAddress peer, String reason) {
		this.discardedReplies.add(count);
		if (this.throttle.allows("discarded")) {
			logger.warn("{}Discarding replies to {}: {} ({} so far)", this.logPrefix, peer, reason,
					this.discardedReplies);
		}
	}

	public long droppedCount(DropReason reason) {
		return this.dropped.get(reason.ordinal());
	}

}
