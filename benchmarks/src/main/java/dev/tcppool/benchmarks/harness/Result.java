package dev.tcppool.benchmarks.harness;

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

	static final int ROUNDS_TO_TRIM = 5;

	public double rate() {
		return median(Sample::rate);
	}

	public double median(ToDoubleFunction<Sample> figure) {
		double[] sorted = sorted(figure);
		return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
	}

	/**
	 * Tells how far the rounds lie apart. Of five or more, it leaves out the two
	 * extremes.
	 * @return half the range of the rates, as a share of their median
	 */
	public double spread() {
		double[] rates = sorted(Sample::rate);
		int skipped = (rates.length >= ROUNDS_TO_TRIM) ? 1 : 0;
		return (rates[rates.length - 1 - skipped] - rates[skipped]) / 2 / rate();
	}

	/**
	 * Tells whether this is slower by more than noise. An unsteady client cannot hide
	 * behind its own spread, which excuses at most 10%.
	 * @param peer a result of the same run
	 * @return true if this is behind
	 */
	public boolean trails(Result peer) {
		return rate() * (1 + Math.min(noise(peer), 0.1)) < peer.rate();
	}

	public boolean leads(Result peer) {
		return rate() > peer.rate() * (1 + noise(peer));
	}

	private double noise(Result peer) {
		return Math.max(0.05, spread() + peer.spread());
	}

	public String spreadText() {
		return (this.samples.size() > 1) ? "±" + Math.round(spread() * 100) + "%" : "";
	}

	public List<Object> figures() {
		return List.of(rate(), spreadText(), median(Sample::cpu), median(Sample::bytes), median(Sample::p50),
				median(Sample::p99), median(Sample::p999));
	}

	private double[] sorted(ToDoubleFunction<Sample> figure) {
		return this.samples.stream().mapToDouble(figure).sorted().toArray();
	}

}
