package dev.tcppool.benchmarks.scenarios;

import org.jspecify.annotations.Nullable;

/**
 * How one call ended.
 *
 * @param due when the schedule wanted it made
 * @param ended when its caller had the reply or the error
 * @param port the instance that it was last written to, or 0 if it was not written
 * @param failure null if it got its reply
 */
record Outcome(long due, long ended, int port, @Nullable String failure) {

	boolean failed() {
		return this.failure != null;
	}

	double millis() {
		return (this.ended - this.due) / 1e6;
	}

}
