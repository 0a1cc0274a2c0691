package dev.tcppool.benchmarks.harness;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * All the rounds of a cell that worked.
 *
 * @param cell what was timed
 * @param samples one for each round
 */
public record Result(Cell cell, List<Sample> samples) {

	/** The headings for {@link #figures()}. */
	public static final List<String> HEADINGS = List.of("Calls/s", "Spread", "CPU µs/call", "Bytes/call", "p50 µs",
			"p99 µs", "p99.9 µs");

	public double rate() {
		return median(Sample::rate);
	}

	public double median(ToDoubleFunction<Sample> figure) {
		double[] sorted = this.samples.stream().mapToDouble(figure).sorted().toArray();
		return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
	}

	/**
	 * Tells how far the rounds lie apart.
	 * @return half the range of the rates, as a share of their median
	 */
	public double spread() {
		DoubleSummaryStatistics rates = this.samples.stream().mapToDouble(Sample::rate).summaryStatistics();
		return (rates.getMax() - rates.getMin()) / 2 / rate();
	}

	public String spreadText() {
		return (this.samples.size() > 1) ? "±" + Math.round(spread() * 100) + "%" : "";
	}

	public List<Object> figures() {
		return List.of(rate(), spreadText(), median(Sample::cpu), median(Sample::bytes), median(Sample::p50),
				median(Sample::p99), median(Sample::p999));
	}

}
