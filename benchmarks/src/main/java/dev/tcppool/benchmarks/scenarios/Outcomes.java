package dev.tcppool.benchmarks.scenarios;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

import dev.tcppool.benchmarks.harness.Table;

/**
 * The calls of one client, or a part of them. Latencies are those of successful calls,
 * from when they were due.
 *
 * @param all the calls
 */
record Outcomes(List<Outcome> all) {

	Outcomes where(Predicate<Outcome> test) {
		return new Outcomes(this.all.stream().filter(test).toList());
	}

	Outcomes due(long from, long to) {
		return where((call) -> call.due() >= from && call.due() < to);
	}

	Outcomes failed() {
		return where(Outcome::failed);
	}

	int count() {
		return this.all.size();
	}

	double share(int port) {
		return (double) where((call) -> call.port() == port).count() / count();
	}

	double meanMillis() {
		return Arrays.stream(latencies()).average().orElse(Double.NaN);
	}

	double percentileMillis(double percentile) {
		double[] sorted = latencies();
		return (sorted.length == 0) ? Double.NaN : sorted[(int) Math.ceil(sorted.length * percentile / 100) - 1];
	}

	String failures() {
		return Table.number(failed().count()) + " of " + Table.number(count()) + " failed";
	}

	private double[] latencies() {
		return this.all.stream().filter((call) -> !call.failed()).mapToDouble(Outcome::millis).sorted().toArray();
	}

}
