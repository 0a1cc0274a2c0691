package dev.tcppool.benchmarks.harness;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What a {@link Client} is made from.
 *
 * @param ports the servers, all on {@link #HOST}
 * @param values whatever else the client understands
 */
public record Settings(List<Integer> ports, Map<String, String> values) {

	/** Where every server listens. */
	public static final String HOST = "127.0.0.1";

	/** The limit per instance of every pool, which is tcp-pool's default. */
	public static final int CONNECTIONS = 8;

	/** The deadline of every client that has one, which is tcp-pool's default. */
	public static final int TIMEOUT_MILLIS = 10_000;

	public static Settings of(List<Integer> ports) {
		return new Settings(ports, Map.of());
	}

	/**
	 * Reads the line in which a server tells its ports.
	 * @param ports separated by commas
	 * @return settings with those ports
	 */
	public static Settings ofPorts(String ports) {
		return of(Arrays.stream(ports.split(",")).map(Integer::valueOf).toList());
	}

	public Settings with(String key, Object value) {
		return with(Map.of(key, value.toString()));
	}

	public Settings with(Map<String, String> more) {
		Map<String, String> all = new HashMap<>(this.values);
		all.putAll(more);
		return new Settings(this.ports, all);
	}

	public String get(String key, String usual) {
		return this.values.getOrDefault(key, usual);
	}

	public int get(String key, int usual) {
		return Integer.parseInt(get(key, Integer.toString(usual)));
	}

	public List<InetSocketAddress> addresses() {
		return this.ports.stream()
			.map((port) -> new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
			.toList();
	}

	public String addressList() {
		return this.ports.stream().map((port) -> HOST + ":" + port).collect(Collectors.joining(","));
	}

}
