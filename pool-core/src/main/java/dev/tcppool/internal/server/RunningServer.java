package dev.tcppool.internal.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.LoopLoan;
import dev.tcppool.internal.transport.Reactor;

/**
 * One run of a server on real threads, from its start to its stop, both of which block.
 */
public final class RunningServer {

	/** Cutting connections takes no time unless a handler blocks an I/O thread. */
	private static final long CUT_WAIT = Nanos.seconds(5);

	private static final long RELEASE_WAIT = Nanos.seconds(1);

	private final ServerContext server;

	private final WorkerPool workers;

	private final SendCallbacks callbacks = new SendCallbacks();

	private final ServerThreads.Group threads;

	private final Acceptor acceptor;

	private volatile boolean stopping;

	/**
	 * Opens the port, or releases the threads and throws.
	 * @param settings the settings
	 * @param stats the counts, which run on across restarts
	 * @param previousPort the port of the run before, or -1
	 */
	public RunningServer(ServerSettings settings, ServerStats stats, int previousPort) {
		this.workers = new WorkerPool(settings.workerThreads,
				Objects.requireNonNullElse(settings.virtualThreads, LoopLoan.threads("tcp-server-worker")));
		this.server = new ServerContext(settings, stats, this.workers, this.callbacks);
		this.threads = settings.threads.join(settings);
		try {
			this.acceptor = listen((previousPort > 0) ? previousPort : settings.port);
		}
		catch (IOException ex) {
			closeThreads();
			throw new UncheckedIOException("Cannot listen on "
					+ new InetSocketAddress(settings.accept.address, settings.port) + ": " + ex.getMessage(), ex);
		}
		HandlerContext.serverStarted(settings.converter);
		ServerStats.logger.info("{}TCP server listening on {}{}", stats.logPrefix, this.acceptor.port.address(),
				(settings.tls != null) ? " with TLS" : "");
	}

	private Acceptor listen(int port) throws IOException {
		ServerSettings settings = this.server.settings();
		try {
			return new Acceptor(this.server, port, this.threads.acceptor, this.threads.readers);
		}
		catch (IOException ex) {
			if (port == settings.port) {
				throw ex;
			}
			return listen(settings.port);
		}
	}

	public int port() {
		return this.acceptor.port.address().getPort();
	}

	public boolean isOpen() {
		return !this.stopping && this.acceptor.port.isOpen();
	}

	public int connections() {
		return this.acceptor.connections();
	}

	public Stream<Session> sessions() {
		return this.server.sessions().open.stream();
	}

	public long inFlight() {
		return this.server.inFlight().get();
	}

	public void close() {
		this.stopping = true;
		long drain = this.server.settings().drainTimeout;
		if (drain == 0 || !await(this.acceptor.drain(), drain)) {
			cut();
		}
		awaitPortReleased();
		if (this.acceptor.tls != null) {
			this.acceptor.tls.close();
		}
		closeThreads();
		HandlerContext.serverStopped(this.server.settings().converter);
		ServerStats.logger.info("{}TCP server stopped", this.server.stats().logPrefix);
	}

	/** The system keeps a closed port until the thread, which may run on, has polled. */
	private void awaitPortReleased() {
		CompletableFuture<Void> polled = new CompletableFuture<>();
		Reactor reactor = this.threads.acceptor;
		reactor.execute(() -> reactor.afterPoll(() -> polled.complete(null)));
		await(polled, RELEASE_WAIT);
	}

	private void cut() {
		int connections = connections();
		long inFlight = inFlight();
		long before = this.server.stats().discardedRequests.sum();
		await(this.acceptor.cut(), CUT_WAIT);
		long unhandled = this.server.stats().discardedRequests.sum() - before;
		if (unhandled > 0 || inFlight > 0) {
			ServerStats.logger.warn(
					"{}Discarding {} of {} unhandled, and interrupting the "
							+ "handlers that run: drain-timeout has passed",
					this.server.stats().logPrefix, Printable.count(unhandled, "request"),
					Printable.count(connections, "connection"));
		}
	}

	private static boolean await(Future<Void> ended, long nanos) {
		try {
			ended.get(nanos, TimeUnit.NANOSECONDS);
			return true;
		}
		catch (InterruptedException ex) {
			Thread.currentThread().interrupt();
			return false;
		}
		catch (ExecutionException | TimeoutException ex) {
			return false;
		}
	}

	private void closeThreads() {
		this.server.settings().threads.leave(this.threads);
		// Last, so that an interrupted handler's answer reaches nobody.
		this.workers.close();
		this.server.sessions().endAll();
		this.callbacks.close();
	}

}
