package dev.tcppool.actuate;

import java.util.Optional;
import java.util.stream.Stream;

import dev.tcppool.TcpPool;
import dev.tcppool.TcpPools;

/**
 * Looks pools up while other threads may be removing them.
 */
final class Pools {

	private Pools() {
	}

	static Stream<TcpPool> all(TcpPools pools) {
		return pools.names().stream().sorted().flatMap((name) -> find(pools, name).stream());
	}

	static Optional<TcpPool> find(TcpPools pools, String name) {
		try {
			return Optional.of(pools.pool(name));
		}
		catch (IllegalArgumentException ex) {
			return Optional.empty();
		}
	}

}
