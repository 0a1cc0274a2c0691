package dev.tcppool.benchmarks.clients;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;

/**
 * No pool and no limit: every thread has a socket of its own.
 */
public final class SocketPerThreadClient implements Client {

	private final Map<Thread, BlockingConnection> connections = new ConcurrentHashMap<>();

	private final List<InetSocketAddress> addresses;

	public SocketPerThreadClient(Settings settings) {
		this.addresses = settings.addresses();
	}

	@Override
	public byte[] call(byte[] request) throws IOException {
		BlockingConnection connection = this.connections.get(Thread.currentThread());
		if (connection == null) {
			closeThoseOf((thread) -> !thread.isAlive());
			connection = new BlockingConnection(Spread.any(this.addresses), null, null);
			this.connections.put(Thread.currentThread(), connection);
		}
		return connection.call(request);
	}

	@Override
	public void close() throws IOException {
		closeThoseOf((thread) -> true);
	}

	private void closeThoseOf(Predicate<Thread> owners) throws IOException {
		for (Thread thread : List.copyOf(this.connections.keySet())) {
			BlockingConnection connection = owners.test(thread) ? this.connections.remove(thread) : null;
			if (connection != null) {
				connection.close();
			}
		}
	}

}
