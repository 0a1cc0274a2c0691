package dev.tcppool.benchmarks.harness;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

import picocli.CommandLine.ITypeConverter;

/**
 * Who makes the calls. Each caller has one call open at a time.
 *
 * @param kind how they wait
 * @param count how many there are
 * @param rate the calls per second of all together, or 0 for as many as they can
 */
public record Callers(Kind kind, int count, int rate) {

	private static final Pattern CODE = Pattern.compile("([1-9]\\d{0,5})(?:(a)|([tv])(?:@([1-9]\\d{0,7}))?)");

	/**
	 * Parses a code.
	 * @param code such as {@code 64t}, {@code 256v}, {@code 256a} or {@code 64t@20000}
	 * @return the callers
	 */
	public static Callers of(String code) {
		Matcher parts = CODE.matcher(code.strip());
		if (!parts.matches()) {
			throw new IllegalArgumentException("'" + code + "' is not like 64t, 256v, 256a or 64t@20000");
		}
		Kind kind = (parts.group(2) != null) ? Kind.ASYNC : parts.group(3).equals("t") ? Kind.THREADS : Kind.VIRTUAL;
		int rate = (parts.group(4) != null) ? Integer.parseInt(parts.group(4)) : 0;
		return new Callers(kind, Integer.parseInt(parts.group(1)), rate);
	}

	public boolean runOnThisJava() {
		return this.kind != Kind.VIRTUAL || Runtime.version().feature() >= 21;
	}

	public String label() {
		String who = switch (this.kind) {
			case THREADS -> (this.count == 1) ? "thread" : "threads";
			case VIRTUAL -> "virtual";
			case ASYNC -> "async";
		};
		return Table.number(this.count) + " " + who + ((this.rate > 0) ? " at " + Table.number(this.rate) + "/s" : "");
	}

	/**
	 * How a caller waits for its reply.
	 */
	public enum Kind {

		/** It blocks a platform thread. */
		THREADS,

		/** It blocks a virtual thread. */
		VIRTUAL,

		/** It makes its next call from the callback of the last. */
		ASYNC

	}

	static final class Converter implements ITypeConverter<Callers> {

		@Override
		public Callers convert(String code) {
			return of(code);
		}

	}

}
