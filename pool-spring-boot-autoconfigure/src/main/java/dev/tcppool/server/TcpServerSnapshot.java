package dev.tcppool.server;

import java.time.Duration;
import java.util.Map;

/**
 * A server's state at one moment. Totals run on across restarts.
 *
 * @param connections the open connections
 * @param inFlight the requests that wait for a worker, run, or wait for an earlier reply
 * @param accepted the connections accepted so far
 * @param handled the requests for which the handler has returned
 * @param failed the requests for which it threw, or gave a reply that cannot be framed
 * @param handlerTime the time spent on both
 * @param dropped the connections that the server refused or ended, by reason
 */
public record TcpServerSnapshot(int connections, long inFlight, long accepted, long handled, long failed,
		Duration handlerTime, Map<Drop, Long> dropped) {

	public TcpServerSnapshot {
		dropped = Map.copyOf(dropped);
	}

	/**
	 * Why the server refused or ended a connection.
	 */
	public enum Drop {

		/** There were {@code max-connections} already. */
		MAX_CONNECTIONS,

		/** Unfinished frames had filled {@code max-buffered-size}. */
		MAX_BUFFERED_SIZE,

		/** The client sent bytes that are no frame, or too large a frame. */
		BAD_FRAME,

		/** TLS failed, or its handshake outlasted {@code handshake-timeout}. */
		TLS,

		/** A frame stayed unfinished for {@code frame-timeout}. */
		FRAME_TIMEOUT,

		/** The client took none of its replies for {@code write-timeout}. */
		WRITE_TIMEOUT,

		/** Nothing happened for {@code idle-timeout}. */
		IDLE_TIMEOUT,

		/** A request got no reply, so a later reply could be mistaken for it. */
		MISSING_REPLY

	}

}
