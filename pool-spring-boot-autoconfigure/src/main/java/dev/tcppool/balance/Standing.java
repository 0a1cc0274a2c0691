package dev.tcppool.balance;

/**
 * How one candidate has been doing, for {@link DynamicWeightPicker}. Latencies and
 * penalties are natural logarithms: a difference is a ratio, and a penalty p multiplies
 * the weight by e^-p.
 */
final class Standing {

	/** A hundredth of the weight always remains, so that a recovery is noticed. */
	static final double MAX_PENALTY = Math.log(100);

	/**
	 * After this long without news of a candidate, what is known of it is out of date.
	 */
	static final long STALE_NANOS = 5_000_000_000L;

	/** Added to every latency, because scheduling alone causes differences this small. */
	private static final double NOISE_NANOS = 1e6;

	/** First calls are often slow, so the average starts from the best of this many. */
	private static final int WARM_UP_SAMPLES = 5;

	private static final double SMOOTHING = 1.0 / 8;

	/** One reply counts as at most 7 times the usual, since it may have met a pause. */
	private static final double MAX_SURPRISE = Math.log(7);

	private static final double PENALTY_PER_FAILURE = Math.log(4);

	/** Six successes make up for a failure. */
	private static final double RELIEF_PER_SUCCESS = PENALTY_PER_FAILURE / 6;

	/** Ten seconds make up for any number of failures. */
	private static final double RELIEF_PER_NANO = MAX_PENALTY / 10e9;

	/** The part of a turn that it has saved up while its weight is reduced. */
	double credit;

	/** When it last ended a call, or got one while it had none. */
	long quietSince;

	private int samples;

	private double latency = Double.POSITIVE_INFINITY;

	private long measuredAt;

	private double failurePenalty;

	private long penaltyAt;

	Standing(long now) {
		this.quietSince = now;
	}

	static double scale(long nanos) {
		return Math.log(Math.max(nanos, 0) + NOISE_NANOS);
	}

	void succeeded(long latencyNanos, long now) {
		changePenalty(-RELIEF_PER_SUCCESS, now);
		long age = now - this.measuredAt;
		if (this.samples > 0 && age < latencyNanos) {
			// It overlapped the previous sample, and shared its delays.
			return;
		}
		this.measuredAt = now;
		double sample = scale(latencyNanos);
		if (!measured()) {
			this.latency = Math.min(this.latency, sample);
			this.samples++;
		}
		else if (sample > this.latency) {
			this.latency += SMOOTHING * Math.min(sample - this.latency, MAX_SURPRISE);
		}
		else {
			// Good news counts for more the rarer it is: a slow candidate gets few calls.
			this.latency += Math.min(1, SMOOTHING + (double) age / STALE_NANOS) * (sample - this.latency);
		}
	}

	void failed(long now) {
		changePenalty(PENALTY_PER_FAILURE, now);
	}

	private void changePenalty(double change, long now) {
		this.failurePenalty = Math.min(failurePenalty(now) + change, MAX_PENALTY);
		this.penaltyAt = now;
		this.quietSince = now;
	}

	double failurePenalty(long now) {
		return (this.failurePenalty > 0) ? Math.max(0, this.failurePenalty - (now - this.penaltyAt) * RELIEF_PER_NANO)
				: 0;
	}

	boolean measured() {
		return this.samples == WARM_UP_SAMPLES;
	}

	/** Gives its usual latency, or 0 until it is measured. */
	double latency() {
		return measured() ? this.latency : 0;
	}

}
