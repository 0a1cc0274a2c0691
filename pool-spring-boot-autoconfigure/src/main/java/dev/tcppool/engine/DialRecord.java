package dev.tcppool.engine;

import javax.net.ssl.SSLException;

/**
 * Whether connections to one instance can be made, and when to try again. An accepted
 * connection is not yet a success: that takes a reply, or lasting for a moment.
 */
final class DialRecord {

	private static final long FIRST_BACKOFF = Limits.millis(40);

	private static final long MAX_BACKOFF = Limits.seconds(5);

	/** The back-off while calls fail for want of any instance. */
	private static final long HURRIED_BACKOFF = Limits.seconds(1);

	/** One failure may be bad luck, so calls wait for the second try. */
	private static final int FAILURES_UNTIL_DOWN = 2;

	private static final long MIN_PROBATION = Limits.millis(50);

	/**
	 * After a plain close, short enough for a server with a tiny idle timeout to be used.
	 */
	private static final long MAX_PLAIN_PROBATION = Limits.millis(150);

	/** An unasked frame or a TLS alert this soon belongs to the opening. */
	private static final long OPENING_WINDOW = Limits.seconds(2);

	private final Engine engine;

	private final Instance instance;

	private int failures;

	/**
	 * Goes up with each counted failure, so that dials which fail together count once.
	 */
	private int round;

	private long failedAt;

	private long nextDialAt;

	private long probation;

	DialRecord(Engine engine, Instance instance) {
		this.engine = engine;
		this.instance = instance;
	}

	boolean isFailing() {
		return this.failures > 0;
	}

	boolean isDown() {
		return this.failures >= FAILURES_UNTIL_DOWN;
	}

	long nextDialAt() {
		return this.nextDialAt;
	}

	void hurry() {
		this.nextDialAt = Math.min(this.nextDialAt, this.failedAt + HURRIED_BACKOFF);
	}

	void reset() {
		this.failures = 0;
		this.nextDialAt = 0;
	}

	Attempt begin() {
		this.engine.stats.dials++;
		return new Attempt();
	}

	private void failed(Trouble trouble, boolean counts) {
		this.engine.stats.failedDials++;
		this.engine.errors.dialFailed(this.instance, trouble);
		if (counts) {
			this.round++;
			long backoff = Math.min(FIRST_BACKOFF << Math.min(this.failures++, 10), MAX_BACKOFF);
			this.failedAt = this.engine.now;
			this.nextDialAt = this.failedAt + backoff / 2 + this.engine.random.nextLong(backoff / 2);
		}
		this.instance.dialFailed(trouble);
	}

	/**
	 * One connection, as evidence.
	 */
	final class Attempt {

		private final int round = DialRecord.this.round;

		private long openedAt = -1;

		private boolean onProbation;

		private boolean proven;

		private boolean failed;

		/**
		 * Notes that the handshakes are done.
		 * @return how long to keep calls off the connection
		 */
		long opened() {
			this.openedAt = DialRecord.this.engine.now;
			this.onProbation = DialRecord.this.probation > 0;
			return DialRecord.this.probation;
		}

		boolean isProven() {
			return this.proven;
		}

		void prove() {
			if (this.proven) {
				return;
			}
			this.proven = true;
			if (this.round == DialRecord.this.round) {
				reset();
				DialRecord.this.probation = 0;
				DialRecord.this.engine.errors.dialProved(DialRecord.this.instance);
			}
			DialRecord.this.instance.review();
		}

		/**
		 * Judges an end that the pool did not choose.
		 * @return true if it counts as a failed dial
		 */
		boolean ended(Trouble trouble, boolean wasReady, int uses, long replies) {
			long age = DialRecord.this.engine.now - this.openedAt;
			boolean alert = trouble.cause() instanceof SSLException && replies == 0;
			// A greeting that came behind the first request has passed for its reply.
			boolean greeting = trouble.kind() != Trouble.Kind.LOST && replies <= 1;
			boolean young = !this.proven || ((alert || greeting) && age < OPENING_WINDOW);
			// If it sat out a probation, it was the request that the server did not like.
			if (wasReady && (!young || (this.onProbation && uses > 0 && !alert))) {
				return false;
			}
			if (this.openedAt >= 0) {
				long wait = MIN_PROBATION + age + age / 2;
				DialRecord.this.probation = Math.min(wait,
						(alert || greeting) ? OPENING_WINDOW * 2 : MAX_PLAIN_PROBATION);
			}
			this.failed = true;
			failed(trouble, this.round == DialRecord.this.round);
			return true;
		}

		/**
		 * Notes that it is closing. A server that limits our connections has room again.
		 */
		void makesRoom() {
			if (this.proven && !this.failed && !DialRecord.this.instance.isDown()) {
				reset();
			}
		}

	}

}
