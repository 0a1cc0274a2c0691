package dev.tcppool.server;

import java.time.Duration;
import java.util.Map;

/**
 * A server's state at one moment. Totals run on across restarts.
 *
 * @param connections the open connections
 * @param inFlight the requests that wait for a worker, run, or wait for an earlier reply
 * @param accepted the connections accepted so far
 * @param handled the requests that the handler has dealt with
 * @param failed the requests for which it threw, even if a fallback answered, or gave a
 * reply that cannot be framed
 * @param handlerTime the time spent on both
 * @param dropped the connections that the server refused or ended, by reason
 * @param discardedRequests the requests that were not handled, since
 * {@code drain-timeout} had passed or their session was closed
 * @param discardedReplies the replies that were not sent, since their connection had
 * ended, and the sessions' messages that were not
 */
public record TcpServerSnapshot(int connections, long inFlight, long accepted, long handled, long failed,
		Duration handlerTime, Map<Drop, Long> dropped, long discardedRequests, long discardedReplies) {

	public TcpServerSnapshot {
		dropped = Map.copyOf(dropped);
	}

	/**
	 * Why the server refused or ended a connection.
	 */
	public enum Drop {

		/** There were {@code max-connections} already. */
		MAX_CONNECTIONS,

		/** The client's address is not in {@code allow}. */
		NOT_ALLOWED,

		/** A trusted proxy sent no valid PROXY header in time. */
		PROXY_HEADER,

		/** The client sent bytes that are no frame, or too large a frame. */
		BAD_FRAME,

		/** TLS failed, or its handshake outlasted {@code handshake-timeout} or a stop. */
		TLS,

		/** A frame stayed unfinished for {@code frame-timeout}. */
		FRAME_TIMEOUT,

		/**
		 * The client's input ended inside a frame, or its session was closed and there
		 * was no memory for the rest of one.
		 */
		UNFINISHED_FRAME,

		/** The client took none of its replies for too long. */
		WRITE_TIMEOUT,

		/** Nothing happened for {@code idle-timeout}. */
		IDLE_TIMEOUT,

		/** A request got no reply, so a later reply could be mistaken for it. */
		MISSING_REPLY,

		/** The handler's {@code onOpen} threw, or its greeting was refused. */
		OPEN_FAILED,

		/** The server was stopping, and {@code drain-timeout} had passed. */
		DRAIN_TIMEOUT

	}

}
