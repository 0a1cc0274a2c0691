package dev.tcppool.benchmarks.harness;

import org.jspecify.annotations.Nullable;

/**
 * One round of one cell. Times are in microseconds.
 *
 * @param rate checked replies per second
 * @param cpu the client process's CPU time per call
 * @param bytes its heap allocation per call
 * @param p50 the median latency
 * @param p99 the 99th percentile
 * @param p999 the 99.9th percentile
 * @param compiling the share of the round that the JIT spent compiling
 * @param failure the first wrong reply or failed call, which voids the figures
 */
public record Sample(double rate, double cpu, double bytes, double p50, double p99, double p999, double compiling,
		@Nullable String failure) {

	static Sample failed(Throwable cause) {
		return new Sample(0, 0, 0, 0, 0, 0, 0, cause.toString());
	}

}
