package dev.tcppool.sample;

import java.net.InetAddress;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

import dev.tcppool.TcpInstance;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;

/**
 * One TCP server on loopback, which can be made to misbehave.
 */
final class BackEnd {

	private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

	private static final Duration WORK = Duration.ofMillis(4);

	private static final int SLOWDOWN = 40;

	private final int id;

	private final String name;

	private final TcpServer server;

	private volatile Condition condition = Condition.HEALTHY;

	BackEnd(int id, String name) {
		this.id = id;
		this.name = name;
		this.server = TcpServer.builder(TcpHandler.text(this::greet))
			.address(LOOPBACK)
			.workerThreads(16)
			// Stopping then drops running calls, as a crash does.
			.drainTimeout(Duration.ZERO)
			.build()
			.start();
	}

	private String greet(String caller) {
		double factor = ThreadLocalRandom.current().nextDouble(0.5, 1.5);
		LockSupport.parkNanos((long) (WORK.toNanos() * factor * ((this.condition == Condition.SLOW) ? SLOWDOWN : 1)));
		return "Hello, " + caller + ", from " + this.name;
	}

	synchronized void become(Condition condition) {
		if (condition == Condition.KILLED) {
			this.server.stop();
		}
		else {
			this.server.start();
		}
		this.condition = condition;
	}

	int id() {
		return this.id;
	}

	String name() {
		return this.name;
	}

	TcpInstance instance() {
		return new TcpInstance(LOOPBACK.getHostAddress(), this.server.port());
	}

	Condition condition() {
		return this.condition;
	}

	enum Condition {

		HEALTHY, SLOW, KILLED

	}

}
