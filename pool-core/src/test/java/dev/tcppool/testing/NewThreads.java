package dev.tcppool.testing;

import java.util.List;
import java.util.Set;

/**
 * The client's threads that have started since this was made, and still run.
 */
public final class NewThreads {

	private final Set<Thread> before = Thread.getAllStackTraces().keySet();

	public List<String> names() {
		return Thread.getAllStackTraces()
			.keySet()
			.stream()
			.filter((thread) -> !this.before.contains(thread))
			.map(Thread::getName)
			.filter((name) -> name.startsWith("tcp-pool-"))
			.toList();
	}

}
