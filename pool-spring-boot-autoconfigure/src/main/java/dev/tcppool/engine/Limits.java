package dev.tcppool.engine;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

import org.jspecify.annotations.Nullable;

import dev.tcppool.InstanceSource;
import dev.tcppool.TcpInstance;
import dev.tcppool.balance.LoadBalancer;
import dev.tcppool.balance.LoadBalancers;

/**
 * The settings that a running pool can swap, with their defaults. Times are nanoseconds.
 * Only {@link Settings} writes here.
 */
final class Limits {

	/** A time that never comes, yet can be added to the clock without overflow. */
	static final long NEVER = Long.MAX_VALUE / 4;

	static final int UNLIMITED = Integer.MAX_VALUE;

	/**
	 * What the budgets for memory are parts of. The least leaves room for one default
	 * frame.
	 */
	static final long HEAP = Math.max(64L << 20, Runtime.getRuntime().maxMemory());

	List<TcpInstance> addresses = List.of();

	@Nullable InstanceSource source;

	long refreshInterval = seconds(5);

	long emptyGrace = seconds(60);

	LoadBalancer loadBalancer = LoadBalancers.dynamicWeight();

	final Map<String, Double> weights = new HashMap<>();

	@Nullable String zone;

	int subsetSize = UNLIMITED;

	long slowStart;

	long timeout = seconds(10);

	long connectTimeout = seconds(3);

	long handshakeTimeout = seconds(10);

	long drainTimeout = seconds(30);

	int minPerInstance = 1;

	int maxPerInstance = 8;

	int maxTotal = UNLIMITED;

	int maxInFlight = 1024;

	int maxPending = 10_000;

	long maxPendingSize = Math.min(128L << 20, HEAP / 4);

	long maxIdleTime = seconds(60);

	long maxLifetime = seconds(30 * 60);

	int maxUses = UNLIMITED;

	int maxAttempts = 3;

	long attemptTimeout = NEVER;

	boolean idempotent;

	static long seconds(long seconds) {
		return TimeUnit.SECONDS.toNanos(seconds);
	}

	static long millis(long millis) {
		return TimeUnit.MILLISECONDS.toNanos(millis);
	}

}
