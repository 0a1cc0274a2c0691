package dev.tcppool;

import java.time.Duration;

import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * How this module's tests wait.
 */
public final class Waiting {

	/** For what should take a moment, on a machine that is overloaded. */
	public static final Duration PATIENCE = Duration.ofSeconds(60);

	private Waiting() {
	}

	public static ConditionFactory await() {
		return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(20));
	}

}
