package dev.tcppool.internal.server;

import java.util.concurrent.atomic.AtomicLong;

/**
 * The memory for all connections' input: the limit once for read buffers, and once for
 * requests in progress. Beyond it, connections are not read, so that TCP slows their
 * clients. Half-read frames could then wait for one another for ever, so the one that has
 * waited longest is read to its end whenever requests in progress are within their limit.
 * Its client may be slow, so ordinary frames have a reserve with which they pass it.
 */
final class RequestMemory {

	/** A connection may always buffer so much, which keeps small requests flowing. */
	private static final int ALLOWANCE = 4 * 1024;

	/** The largest frame that may use the reserve. */
	private static final int ORDINARY = 128 * 1024;

	private static final int CROWD = 64;

	private final long limit;

	private final AtomicLong inBuffers = new AtomicLong();

	/** The same, but with no more than {@link #ORDINARY} for each connection. */
	private final AtomicLong inReserve = new AtomicLong();

	private final AtomicLong inProgress = new AtomicLong();

	private final MemoryWaiters line = new MemoryWaiters();

	RequestMemory(long limit) {
		this.limit = limit;
	}

	/**
	 * Wakes one connection for which there is memory. Its read calls this again, so no
	 * more are woken than can be read.
	 */
	void passOn() {
		if (this.line.isEmpty()) {
			return;
		}
		if (isPlenty()) {
			this.line.wakeOldestSleeper();
		}
		else if (mayFinishOne()) {
			this.line.wakeFirst();
		}
	}

	/**
	 * Whether frames wait until requests in progress end.
	 */
	boolean isExhausted() {
		return !this.line.isEmpty() && !mayFinishOne();
	}

	boolean isCrowded() {
		return this.line.size() > CROWD;
	}

	/** Each connection's first request may exceed its limit, at the buffers' expense. */
	private boolean isPlenty() {
		return this.inBuffers.get() + Math.max(0, this.inProgress.get() - this.limit) < this.limit;
	}

	private boolean mayFinishOne() {
		return this.inProgress.get() < this.limit;
	}

	private int allowance() {
		return (mayFinishOne() && this.inReserve.get() < this.limit / 4) ? ORDINARY : ALLOWANCE;
	}

	/**
	 * One connection's part, used on its I/O thread.
	 */
	final class Claim {

		private final BatchedCounter buffer = new BatchedCounter(RequestMemory.this.inBuffers);

		private final BatchedCounter reserve = new BatchedCounter(RequestMemory.this.inReserve);

		private final BatchedCounter requests = new BatchedCounter(RequestMemory.this.inProgress);

		private final MemoryWaiters.Place place;

		private boolean freed;

		Claim(Runnable wake) {
			this.place = RequestMemory.this.line.new Place(wake);
		}

		/**
		 * Decides how much to read from a socket that has input.
		 * @return 0 if the connection must wait until it is woken
		 */
		int readSize(int wanted, int buffered) {
			if (isPlenty() || (mustFinish() && mayFinishOne())) {
				return wanted;
			}
			int allowed = allowance() - buffered;
			if (allowed > 0) {
				return Math.min(wanted, allowed);
			}
			this.place.sleep();
			passOn();
			return 0;
		}

		/**
		 * Whether its frame has had to wait, even if it is being read now.
		 */
		boolean isInLine() {
			return this.place.inLine;
		}

		boolean isWaiting() {
			return this.place.asleep;
		}

		/**
		 * Whether others wait for this connection's frame, so nothing else may pause it.
		 */
		boolean mustFinish() {
			return this.place.isFirst();
		}

		/**
		 * Whether a connection with requests in progress may take another. Half is left
		 * to the frames that wait, or a busy connection could keep them out.
		 */
		boolean hasRoom() {
			long limit = RequestMemory.this.limit;
			return this.requests.total() < (RequestMemory.this.line.isEmpty() ? limit : limit / 2);
		}

		long inProgress() {
			return this.requests.own;
		}

		void begin(int size) {
			this.requests.add(size);
		}

		void end(int size) {
			this.requests.add(-size);
			this.freed = true;
		}

		/**
		 * Gives up the place in the line, since a frame is whole or never will be.
		 */
		void frameEnded() {
			if (!RequestMemory.this.line.isEmpty()) {
				this.requests.publish();
				this.place.leave();
			}
		}

		/**
		 * Shows the other connections what this one holds.
		 */
		void publish(int held) {
			boolean freed = this.freed || held < this.buffer.own;
			this.freed = false;
			this.requests.publish();
			this.buffer.set(held);
			this.reserve.set(Math.min(held, ORDINARY));
			if (freed) {
				passOn();
			}
		}

		void close() {
			this.requests.set(0);
			this.buffer.set(0);
			this.reserve.set(0);
			this.place.close();
			passOn();
		}

	}

}
