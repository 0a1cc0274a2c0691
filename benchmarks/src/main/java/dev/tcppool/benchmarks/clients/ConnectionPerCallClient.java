package dev.tcppool.benchmarks.clients;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;

/**
 * No pool: every call connects and closes.
 */
public final class ConnectionPerCallClient implements Client {

	private final List<InetSocketAddress> addresses;

	public ConnectionPerCallClient(Settings settings) {
		this.addresses = settings.addresses();
	}

	@Override
	public byte[] call(byte[] request) throws IOException {
		try (BlockingConnection connection = new BlockingConnection(Spread.any(this.addresses), null, null)) {
			// A reset leaves no TIME_WAIT, which would use up the machine's ports.
			connection.socket().setSoLinger(true, 0);
			return connection.call(request);
		}
	}

	@Override
	public void close() {
	}

}
