package dev.tcppool.actuate;

import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

import dev.tcppool.server.TcpServer;
import dev.tcppool.server.TcpServerSnapshot;

/**
 * UP while the server's port is open. Busy is not DOWN.
 */
public final class TcpServerHealthIndicator implements HealthIndicator {

	private final TcpServer server;

	public TcpServerHealthIndicator(TcpServer server) {
		this.server = server;
	}

	@Override
	public Health health() {
		TcpServerSnapshot snapshot = this.server.snapshot();
		return (this.server.isRunning() ? Health.up() : Health.down()).withDetail("port", this.server.port())
			.withDetail("connections", snapshot.connections())
			.withDetail("inFlight", snapshot.inFlight())
			.build();
	}

}
