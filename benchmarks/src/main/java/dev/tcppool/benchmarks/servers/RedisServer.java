package dev.tcppool.benchmarks.servers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.List;

import dev.tcppool.benchmarks.harness.Settings;

/**
 * The {@code redis-server} on the path, on a free loopback port and with nothing saved.
 */
public final class RedisServer implements AutoCloseable {

	private final int port;

	private final Process process;

	public RedisServer() throws IOException {
		try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			this.port = free.getLocalPort();
		}
		this.process = new ProcessBuilder("redis-server", "--bind", Settings.HOST, "--port",
				Integer.toString(this.port), "--save", "", "--dir", System.getProperty("java.io.tmpdir"))
			.redirectErrorStream(true)
			.start();
		Runtime.getRuntime().addShutdownHook(new Thread(this::close));
		if (this.process.inputReader(StandardCharsets.UTF_8)
			.lines()
			.noneMatch((line) -> line.contains("Ready to accept"))) {
			throw new IOException("redis-server ended before it was ready");
		}
	}

	public Settings settings() {
		return Settings.of(List.of(this.port));
	}

	@Override
	public void close() {
		this.process.destroyForcibly().onExit().join();
	}

}
