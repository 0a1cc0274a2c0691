package dev.tcppool.benchmarks.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * A Markdown table, aligned so that it reads in a terminal too. Among the values of a
 * row, a collection fills several columns and a number is rounded.
 */
public final class Table {

	private final List<List<String>> rows = new ArrayList<>();

	public Table(Object... headings) {
		row(headings);
	}

	public void row(Object... values) {
		this.rows.add(Arrays.stream(values)
			.<Object>flatMap((value) -> (value instanceof Collection<?> many) ? many.stream() : Stream.of(value))
			.map((value) -> (value instanceof Number number) ? number(number) : value.toString())
			.toList());
	}

	public boolean isEmpty() {
		return this.rows.size() == 1;
	}

	public static String number(Number number) {
		double value = number.doubleValue();
		boolean whole = value >= 100 || value == Math.rint(value);
		return String.format(Locale.ROOT, whole ? "%,.0f" : (value >= 10) ? "%.1f" : "%.2f", value);
	}

	public static String ratio(double value) {
		return String.format(Locale.ROOT, "%.2f×", value);
	}

	public static String verdict(boolean met) {
		return met ? "met" : "**missed**";
	}

	@Override
	public String toString() {
		int[] widths = new int[this.rows.get(0).size()];
		for (List<String> row : this.rows) {
			Arrays.setAll(widths, (column) -> Math.max(widths[column], row.get(column).length()));
		}
		List<List<String>> lines = new ArrayList<>(this.rows);
		lines.add(1, Arrays.stream(widths).mapToObj("-"::repeat).toList());
		StringBuilder text = new StringBuilder();
		for (List<String> line : lines) {
			for (int column = 0; column < widths.length; column++) {
				String value = line.get(column);
				text.append("| ").append(value).append(" ".repeat(widths[column] - value.length() + 1));
			}
			text.append("|\n");
		}
		return text.toString();
	}

}
