package dev.tcppool.autoconfigure;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

import dev.tcppool.autoconfigure.properties.Section;
import dev.tcppool.autoconfigure.properties.ServerSection;
import dev.tcppool.internal.settings.InvalidSettingException;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.server.TcpServer;

/**
 * One server, with the settings that it came from.
 */
record ManagedServer(ServerSection section, TcpServer server) {

	private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

	private static final Logger logger = LoggerFactory.getLogger(TcpServer.class);

	/** Opens the port, unless it is open, and gives its number. */
	int listen(ConfigurableEnvironment environment) {
		Section keys = this.section.keys();
		try {
			int port = this.server.start().port();
			String property = this.section.portProperty();
			environment.getPropertySources().addFirst(new MapPropertySource(property, Map.of(property, port)));
			return port;
		}
		catch (UncheckedIOException ex) {
			InvalidSettingException unusable = new InvalidSettingException("port", "cannot be used. " + ex.getMessage(),
					"Stop what listens there, which may be another server of this application, or change "
							+ keys.prefix() + ".port or " + keys.prefix() + ".address.");
			unusable.initCause(ex);
			throw keys.report(unusable);
		}
	}

	/** Waits for the clients to leave, as a pool does once an instance is unlisted. */
	void stop(Duration usualNotice) {
		Section keys = this.section.keys();
		Duration limit = (keys.get("registration.notice-timeout") instanceof Long set) ? Duration.ofNanos(set)
				: usualNotice;
		long start = System.nanoTime();
		int connections = this.server.snapshot().connections();
		if (connections > 0 && !limit.isZero()) {
			logger.info("Waiting up to {}s ({}.registration.notice-timeout) for {} to leave", limit.toMillis() / 1000.0,
					keys.prefix(), Printable.count(connections, "connection"));
		}
		while (this.server.snapshot().connections() > 0 && System.nanoTime() - start < limit.toNanos()) {
			LockSupport.parkNanos(POLL_NANOS);
		}
		this.server.stop();
	}

}
