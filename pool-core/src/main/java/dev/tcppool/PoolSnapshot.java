package dev.tcppool;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;

import org.jspecify.annotations.Nullable;

/**
 * A pool at one moment.
 *
 * @param service the pool's name
 * @param running whether it takes calls
 * @param waiting the calls that wait for a connection, or behind their ordering key
 * @param instances those listed, and those that left and still have connections
 * @param discovery the state of the instance list
 * @param totals what has happened since the pool was made
 * @param recentP99 the 99th percentile of recent times from write to reply, rounded up
 * @param addressed whether its instances are different devices, which calls name
 */
public record PoolSnapshot(String service, boolean running, int waiting, List<InstanceSnapshot> instances,
		Discovery discovery, Totals totals, Duration recentP99, boolean addressed) {

	/**
	 * Whether calls have somewhere to go. A busy pool is usable.
	 * @return true if the pool runs and any instance is usable
	 */
	public boolean usable() {
		return this.running && this.instances.stream().anyMatch((instance) -> instance.state().usable());
	}

	/**
	 * The state of the instance list.
	 *
	 * @param age the time since the list in use was last confirmed; null before the first
	 * answer, and zero for fixed addresses
	 * @param problem why the list is stale; null if it is not
	 */
	public record Discovery(@Nullable Duration age, @Nullable String problem) {
	}

	/**
	 * Counts that only grow.
	 *
	 * @param calls the ended calls, with an entry for every outcome
	 * @param writes the calls that reached a connection
	 * @param queueTime their time until then
	 * @param replies the replies that found their call
	 * @param wireTime their time from write to reply
	 * @param dials the connections attempted
	 * @param failedDials those that failed
	 * @param ejections the times that an instance was ejected
	 * @param retries the times that a written call was queued again
	 * @param hedges the copies of hedged calls that were written
	 * @param paced the writes that had waited for pacing
	 * @param dropped what reached nobody, with an entry for every reason
	 */
	public record Totals(Map<Outcome, Long> calls, long writes, Duration queueTime, long replies, Duration wireTime,
			long dials, long failedDials, long ejections, long retries, long hedges, long paced,
			Map<Drop, Long> dropped) {
	}

	/**
	 * Why something that no call was waiting for reached nobody.
	 */
	public enum Drop {

		/** A reply had no call any more, and there is no listener for late replies. */
		LATE_REPLY,

		/** A connection was closed because the server sent what nobody had asked for. */
		STRAY_FRAME,

		/** A connection ended with one-way messages that the server may not have read. */
		UNREAD_SENDS,

		/** A connection ended while frames for a listener were still coming. */
		UNREAD_PUSHES,

		/** The answer to a push came after its connection had ended. */
		PUSH_ANSWER,

		/** A peer dialled in, and there were {@code listen.max-connections} already. */
		MAX_CONNECTIONS,

		/** A peer's address is not in {@code listen.allow}. */
		NOT_ALLOWED,

		/** A trusted proxy sent no valid PROXY header in time. */
		PROXY_HEADER,

		/** A peer that dialled in did not pass its TLS or its handshake in time. */
		HANDSHAKE

	}

	/**
	 * How a call ended.
	 */
	public enum Outcome {

		SUCCESS, TIMEOUT, CANCELLED, NO_INSTANCE, EXHAUSTED, CONNECTION_LOST, FRAMING, REFUSED, CLOSED, EARLIER_FAILED,
		ERROR;

		private static final Map<Class<?>, Outcome> BY_TYPE = Map.of(TcpTimeoutException.class, TIMEOUT,
				CancellationException.class, CANCELLED, CallInterruptedException.class, CANCELLED,
				NoInstanceAvailableException.class, NO_INSTANCE, PoolExhaustedException.class, EXHAUSTED,
				ConnectionLostException.class, CONNECTION_LOST, FramingException.class, FRAMING,
				CallRefusedException.class, REFUSED, PoolClosedException.class, CLOSED,
				EarlierCallFailedException.class, EARLIER_FAILED);

		/**
		 * Sorts a failure.
		 * @param failure what a call threw
		 * @return its outcome
		 */
		public static Outcome of(Throwable failure) {
			Class<?> type = failure.getClass();
			while (type != Throwable.class && !BY_TYPE.containsKey(type)) {
				type = type.getSuperclass();
			}
			return BY_TYPE.getOrDefault(type, ERROR);
		}

	}

}
