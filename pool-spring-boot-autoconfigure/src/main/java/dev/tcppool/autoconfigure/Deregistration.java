package dev.tcppool.autoconfigure;

import java.time.Duration;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.cloud.client.serviceregistry.AbstractAutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.AutoServiceRegistration;
import org.springframework.context.Lifecycle;
import org.springframework.core.NestedExceptionUtils;

import dev.tcppool.server.TcpServer;
import dev.tcppool.transport.Printable;

/**
 * Deregisters on a thread of its own, so that a registry that is away cannot hold up the
 * shutdown. It goes on trying while the server waits for its clients.
 */
final class Deregistration {

	private static final Duration PATIENCE = Duration.ofSeconds(3);

	private static final Logger logger = LoggerFactory.getLogger(TcpServer.class);

	private Deregistration() {
	}

	/** Tells whether there was a registration to end. */
	static boolean run(AutoServiceRegistration auto) {
		// Left alone, Consul's and ZooKeeper's deregister only when destroyed.
		if (auto instanceof AbstractAutoServiceRegistration<?> common && common.isRunning()) {
			runBriefly(common::stop);
			return true;
		}
		if (auto instanceof Lifecycle other && other.isRunning()) {
			runBriefly(other::stop);
			return true;
		}
		return false;
	}

	private static void runBriefly(Runnable stop) {
		Thread thread = new Thread(() -> {
			try {
				stop.run();
			}
			catch (RuntimeException ex) {
				logger.warn("Deregistering failed, so clients may lose calls: {}",
						Printable.failure(NestedExceptionUtils.getMostSpecificCause(ex)));
			}
		}, "tcp-server-deregister");
		thread.setDaemon(true);
		thread.start();
		try {
			thread.join(PATIENCE.toMillis());
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
		}
		if (thread.isAlive()) {
			logger.warn("The registry has not answered the deregistration in {}s, so clients may lose calls",
					PATIENCE.toSeconds());
		}
	}

}
