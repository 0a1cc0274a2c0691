package dev.tcppool.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Decides which rounds to time again because a hypervisor took the processors away. Such
 * a round can be six times slower, whatever the client.
 */
final class Steal {

	private static final Path STAT = Path.of("/proc/stat");

	/** Linux counts in hundredths of a second. */
	private static final long TICK_NANOS = 10_000_000;

	private static final double TOLERATED = 0.02;

	/** Keeps a suite bounded on a machine that is never quiet. */
	private final double patienceNanos;

	private long began;

	private long stolenBefore;

	private long spent;

	private int repeated;

	private int kept;

	Steal(double patienceSeconds) {
		this.patienceNanos = patienceSeconds * 1e9;
	}

	void roundBegins() throws IOException {
		this.began = System.nanoTime();
		this.stolenBefore = stolenNanos();
	}

	boolean spoiledTheRound() throws IOException {
		long length = System.nanoTime() - this.began;
		if (stolenNanos() - this.stolenBefore <= TOLERATED * length * Runtime.getRuntime().availableProcessors()) {
			return false;
		}
		if (this.spent >= this.patienceNanos) {
			this.kept++;
			return false;
		}
		this.spent += length;
		this.repeated++;
		return true;
	}

	String summary() {
		return (this.repeated + this.kept == 0) ? ""
				: " A hypervisor disturbed %d rounds, of which %d were timed again."
					.formatted(this.repeated + this.kept, this.repeated);
	}

	private static long stolenNanos() throws IOException {
		return Files.exists(STAT) ? TICK_NANOS * Long.parseLong(Files.readString(STAT).split("\\s+", 10)[8]) : 0;
	}

}
