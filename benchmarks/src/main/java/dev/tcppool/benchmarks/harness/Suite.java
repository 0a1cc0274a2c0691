package dev.tcppool.benchmarks.harness;

/**
 * One benchmark. It stops every process that it starts, and under {@link Options#brief()}
 * it takes only a few seconds.
 */
@FunctionalInterface
public interface Suite {

	void run(Options options, Report report) throws Exception;

}
