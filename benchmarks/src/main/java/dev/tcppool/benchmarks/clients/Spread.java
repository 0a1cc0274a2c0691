package dev.tcppool.benchmarks.clients;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The cheapest balancing there is, for the peers that have none of their own.
 */
final class Spread {

	private Spread() {
	}

	static <T> T any(T[] choices) {
		return choices[ThreadLocalRandom.current().nextInt(choices.length)];
	}

	static <T> T any(List<T> choices) {
		return choices.get(ThreadLocalRandom.current().nextInt(choices.size()));
	}

}
