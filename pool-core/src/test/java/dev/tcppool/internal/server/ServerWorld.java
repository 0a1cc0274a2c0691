package dev.tcppool.internal.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

import dev.tcppool.internal.transport.Port;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpSession;
import dev.tcppool.server.Threading;
import dev.tcppool.simulation.Run;
import dev.tcppool.simulation.VirtualReactor;

import static dev.tcppool.simulation.Run.MILLI;
import static dev.tcppool.simulation.Run.check;
import static org.assertj.core.api.Assertions.assertThatNoException;

/**
 * The real server between simulated clients and a simulated handler.
 */
final class ServerWorld {

	/** What the manual lets each connection hold beyond the limits. */
	private static final int ALLOWANCE = 16 * 1024;

	final ServerRun run;

	final VirtualReactor reactor;

	final ServerPlan plan;

	final ServerContext server;

	final ServerStats stats = new AttributedStats();

	final TlsHandshakes handshakes = new TlsHandshakes(this);

	boolean stopped;

	SimulatedClient.Request lastStarted;

	private final VirtualWorkers workers;

	private final List<SimulatedClient> clients = new ArrayList<>();

	private final VirtualPort port = new VirtualPort();

	private Acceptor acceptor;

	private long started;

	ServerWorld(ServerRun run) {
		this.run = run;
		this.reactor = run.reactor;
		this.plan = new ServerPlan(run);
		ServerSettings settings = this.plan.settings(!this.plan.sessions ? (request) -> handle(null, request)
				: TcpHandler.withSession(this::handle)
					.onOpen((session) -> checked(() -> client(session).onOpen(session)))
					.onClose((session) -> checked(() -> client(session).onClose(session))));
		this.workers = new VirtualWorkers(this, settings.workerThreads);
		this.server = new ServerContext(settings, this.stats, this.workers, Runnable::run);
	}

	void start() {
		this.reactor.ports = (listen, onArrival) -> {
			this.handshakes.limit = listen.handshakes();
			this.port.onArrival = onArrival;
			return this.port;
		};
		try {
			this.acceptor = new Acceptor(this.server, 0, this.reactor,
					Collections.nCopies(this.server.settings().ioThreads, this.reactor));
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
		for (int i = 0; i < this.plan.clients; i++) {
			this.reactor.after(this.plan.upTo(this.plan.pick(1, 30) * MILLI), this.port::connect);
		}
		this.reactor.after(this.plan.stopAt, this::stop);
	}

	boolean hasConnections() {
		return this.acceptor.connections() > 0;
	}

	/** With the next two, as {@link RunningServer#close()} does on the real clock. */
	private void stop() {
		check(!this.plan.stopsLate() || !hasConnections(), "a connection is stuck");
		if (this.plan.drainTimeout == 0) {
			cut();
			return;
		}
		Future<Void> ended = this.acceptor.drain();
		this.reactor.after(this.plan.drainTimeout, () -> {
			if (ended.isDone()) {
				closeThreads(ended);
			}
			else {
				cut();
			}
		});
	}

	private void cut() {
		check(this.plan.drainTimeout < ServerPlan.HOUR, "a stop is stuck");
		closeThreads(this.acceptor.cut());
	}

	private void closeThreads(Future<Void> ended) {
		// A stop waits half a second for PROXY headers.
		this.reactor.after(this.run.has(ServerFeature.PROXY) ? 501 * MILLI : 1, () -> {
			check(ended.isDone(), "a connection outlives the stop");
			this.stopped = true;
			this.run.stopped();
			this.workers.close();
			this.server.sessions().endAll();
		});
	}

	private SimulatedSession client(TcpSession session) {
		return this.clients.get(session.remoteAddress().getPort()).session;
	}

	/** Finds a client's session as {@code TcpServer.sessions()} would. */
	TcpSession listed(SimulatedClient client) {
		for (Session session : this.server.sessions().open) {
			if (((ConnectionSession) session).link == client.socket) {
				TcpSession[] view = new TcpSession[1];
				TcpHandler reveal = TcpHandler.withSession((found, request) -> {
					view[0] = found;
					return null;
				});
				assertThatNoException().isThrownBy(() -> HandlerContext.callWith(session, () -> reveal.handle(null)));
				return view[0];
			}
		}
		return null;
	}

	/** The server would take a failed check for the application's failure. */
	private void checked(Runnable application) {
		try {
			application.run();
		}
		catch (AssertionError | IndexOutOfBoundsException ex) {
			this.reactor.execute(() -> {
				throw new AssertionError(ex.getMessage(), ex);
			});
			throw ex;
		}
	}

	private byte[] handle(TcpSession session, byte[] payload) throws IOException {
		ByteBuffer ids = ByteBuffer.wrap(payload);
		checked(() -> this.lastStarted = this.clients.get(ids.getInt()).handlerStarts(ids.getInt(), payload.length));
		SimulatedClient.Request request = this.lastStarted;
		this.started++;
		this.run.handlerStarts();
		trace(request.client(), request.kind().name(), request.number());
		byte[][] reply = { switch (request.kind()) {
			case ANSWERED -> ByteBuffer.allocate(request.replySize()).put(payload, 0, 8).array();
			case REPLY_TOO_LARGE -> new byte[this.plan.maxFrame + 1];
			default -> null;
		} };
		if (session != null) {
			checked(() -> reply[0] = request.client().session.handle(session, request, reply[0]));
		}
		if (this.plan.threading == Threading.SINGLE) {
			this.reactor.stall(request.duration());
			request.client().handlerEnded(request);
		}
		if (request.kind() == SimulatedClient.Kind.THROWS) {
			throw new IOException("the handler fails");
		}
		return reply[0];
	}

	/**
	 * Counts the connections that have arrived and were not refused.
	 */
	long admittedOrWaiting() {
		return this.stats.accepted.sum() + this.clients.stream().filter((client) -> client.socket.hadHeader).count();
	}

	void checkLimits() {
		long input = 0;
		long output = 0;
		int open = 0;
		for (SimulatedClient client : this.clients) {
			input += client.waitingBytes();
			output += client.socket.unsentBytes;
			open += (client.socket.opened && !client.socket.closed) ? 1 : 0;
		}
		ServerPlan plan = this.plan;
		check(open <= plan.maxConnections, "max-connections is exceeded");
		// On top come the frame that is read to its end, and the handlers that have
		// begun.
		check(input <= plan.buffered * 5L / 2 + plan.maxFrame + VirtualSocket.MAX_READ + open * ALLOWANCE,
				"the input exceeds max-buffered-size");
		check(output <= plan.buffered * 3L + (plan.sessions ? 2 : 1) * plan.workers * plan.maxFrame + open * ALLOWANCE,
				"the unsent replies exceed max-buffered-size");
	}

	void checkEnd() {
		long cutOff = this.clients.stream().mapToLong(SimulatedClient::checkEnd).sum();
		long counted = this.stats.discardedRequests.sum();
		check(counted == cutOff, "the requests that were not handled are miscounted");
		check(this.server.sessions().open.isEmpty(), "a session is left");
		check(this.started == this.stats.handled.sum() + this.stats.failed.sum(), "a request is not counted");
		long refused = Stream.of(DropReason.MAX_CONNECTIONS, DropReason.NOT_ALLOWED, DropReason.PROXY_HEADER)
			.mapToLong(this.stats::droppedCount)
			.sum();
		long closedByProxy = this.clients.stream().filter(SimulatedClient::wasClosedByProxy).count();
		check(this.stats.accepted.sum() + refused + closedByProxy == this.clients.size(),
				"a connection is not counted");
		check(this.server.inFlight().get() == 0, "requests are left in flight");
		check(isZero(this.server.requestMemory(), "inBuffers") && isZero(this.server.requestMemory(), "inReserve")
				&& isZero(this.server.requestMemory(), "inProgress"), "memory for requests is not given back");
		check(isZero(this.server.replyMemory(), "total") && !this.server.replyMemory().isExhausted(),
				"memory for replies is not given back");
	}

	private static boolean isZero(Object memory, String counter) {
		return ((AtomicLong) Run.field(memory, counter)).get() == 0;
	}

	void trace(SimulatedClient client, String what, long number) {
		this.run.trace(() -> "client " + client.id + " " + what + " " + number);
	}

	/** Tells each client what is counted against it. Its number is its port. */
	private final class AttributedStats extends ServerStats {

		AttributedStats() {
			super(ServerSettings.DEFAULT_NAME);
		}

		@Override
		void dropped(DropReason reason, SocketAddress peer, String detail) {
			super.dropped(reason, peer, detail);
			client(peer).dropped(reason);
		}

		@Override
		void repliesDiscarded(int count, SocketAddress peer, String reason) {
			super.repliesDiscarded(count, peer, reason);
			client(peer).discarded(count);
		}

		private SimulatedClient client(SocketAddress peer) {
			return ServerWorld.this.clients.get(((InetSocketAddress) peer).getPort());
		}

	}

	private final class VirtualPort implements Port {

		private final Queue<VirtualSocket> queued = new ArrayDeque<>();

		private Consumer<Arrival> onArrival;

		private boolean closed;

		void connect() {
			if (!this.closed) {
				SimulatedClient client = new SimulatedClient(ServerWorld.this, ServerWorld.this.clients.size());
				ServerWorld.this.clients.add(client);
				this.queued.add(client.socket);
				client.start();
				ServerWorld.this.reactor.after(ServerWorld.this.plan.upTo(MILLI), this::accept);
			}
		}

		private void accept() {
			while (!this.queued.isEmpty()) {
				this.onArrival.accept(this.queued.remove());
			}
		}

		@Override
		public InetSocketAddress address() {
			return new InetSocketAddress(0);
		}

		@Override
		public boolean isOpen() {
			return !this.closed;
		}

		@Override
		public void close() {
			accept();
			this.closed = true;
		}

	}

}
