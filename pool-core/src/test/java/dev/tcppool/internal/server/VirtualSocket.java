package dev.tcppool.internal.server;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import javax.net.ssl.SSLException;

import io.netty.buffer.ByteBuf;

import dev.tcppool.internal.transport.AcceptedLink;
import dev.tcppool.internal.transport.Link;
import dev.tcppool.internal.transport.Port;
import dev.tcppool.internal.transport.Reactor;
import dev.tcppool.simulation.Origin;

import static dev.tcppool.simulation.Run.MILLI;
import static dev.tcppool.simulation.Run.check;

/**
 * The server's end of a simulated connection, with the kernel's buffers behind it.
 */
final class VirtualSocket implements Port.Arrival, AcceptedLink {

	static final int MAX_READ = 16 * 1024;

	private static final byte[] READ_BUFFER = new byte[MAX_READ];

	private final ServerWorld world;

	private final ServerPlan plan;

	private final SimulatedClient client;

	private final Queue<Write> unsent = new ArrayDeque<>();

	private final List<ByteBuf> buffers = new ArrayList<>();

	final Origin origin;

	private AcceptedLink.Listener listener;

	/** Whether the server has asked for its PROXY header. */
	boolean hadHeader;

	/** How much of the client's stream the kernel has, and the server has read. */
	int arrived;

	int read;

	/** How much had been read when the server last had no memory for more, or -1. */
	int deniedAt = -1;

	int unsentBytes;

	/** Whether bytes were written that the kernel never got. */
	boolean lostOutput;

	long readAt;

	long sentAt;

	boolean opened;

	boolean closed;

	private long room;

	private boolean anyTaken;

	private int emptyPolls;

	private boolean polling;

	private boolean paused;

	private boolean peerClosed;

	private boolean reset;

	private boolean inputEnded;

	private boolean outputEnded;

	private boolean writeFailed;

	VirtualSocket(ServerWorld world, SimulatedClient client, long room) {
		this.world = world;
		this.plan = world.plan;
		this.client = client;
		this.room = room;
		this.origin = new Origin(world.run, world.run.has(ServerFeature.ALLOW), world.run.has(ServerFeature.PROXY),
				this.plan.calm);
	}

	void arrive(int upTo) {
		if (!this.closed) {
			this.arrived = upTo;
			poll();
		}
	}

	void peerCloses(boolean reset) {
		this.peerClosed = true;
		this.reset |= reset;
		poll();
		if (reset) {
			flush();
		}
	}

	/**
	 * The client has read something.
	 * @param noticed whether the kernel calls the socket writable
	 */
	void makeRoom(int bytes, boolean noticed) {
		this.room += bytes;
		if (noticed) {
			flush();
		}
	}

	@Override
	public InetSocketAddress remoteAddress() {
		return this.origin.address(this.client.id);
	}

	@Override
	public InetSocketAddress localAddress() {
		return new InetSocketAddress(0);
	}

	@Override
	public Link adopt(Link.Listener listener, Duration keepAlive, Executor background) {
		throw new AssertionError("a server opens its connections");
	}

	@Override
	public void readProxyHeader(Consumer<Port.Header> then) {
		this.hadHeader = true;
		this.origin.readHeader(then);
	}

	@Override
	public void refuse() {
		this.closed = true;
	}

	@Override
	public AcceptedLink open(Reactor reactor, AcceptedLink.Listener listener) {
		this.listener = listener;
		this.readAt = reactor.nanoTime();
		this.origin.checkMayEnter();
		this.world.run.sawIf(this.hadHeader, ServerFeature.PROXY);
		if (!this.plan.tls) {
			reactor.execute(this::opened);
		}
		else if (this.plan.calm || !this.plan.oneIn(16)) {
			this.world.handshakes.begin(this, this::shakeHands);
			if (!this.plan.calm && this.plan.oneIn(6)) {
				// Perhaps while it waits for its turn.
				this.world.reactor.after(this.plan.upTo(30 * MILLI), this::giveUpHandshake);
			}
		}
		return this;
	}

	/**
	 * Passes or stalls.
	 */
	private void shakeHands() {
		this.world.run.saw(ServerFeature.TLS);
		if (this.plan.calm || !this.plan.oneIn(8)) {
			this.world.reactor.after(this.plan.upTo(30 * MILLI), this::opened);
		}
	}

	private void giveUpHandshake() {
		if (!this.opened) {
			end(new SSLException("not trusted"));
		}
	}

	private void opened() {
		if (!this.closed) {
			this.opened = true;
			this.world.handshakes.end(this);
			this.listener.opened();
			poll();
		}
	}

	private boolean isReadable() {
		return this.opened && !this.closed && !this.inputEnded && (this.read < this.arrived || this.peerClosed);
	}

	private void poll() {
		if (!this.polling && !this.paused && isReadable()) {
			this.polling = true;
			this.world.reactor.after(1 + this.plan.upTo(20_000), () -> {
				this.polling = false;
				if (!this.paused && isReadable()) {
					this.emptyPolls = readNow() ? 0 : this.emptyPolls + 1;
					check(this.emptyPolls < 1000, "the server neither reads a socket nor pauses it");
					poll();
				}
			});
		}
	}

	@Override
	public boolean hasInput() {
		return !this.closed && this.read < this.arrived;
	}

	@Override
	public boolean readNow() {
		if (!this.opened || this.closed) {
			return false;
		}
		int before = this.read;
		boolean atEnd = false;
		for (int reads = 0; reads < 4 && !this.closed && (reads == 0 || !this.paused); reads++) {
			int size = this.listener.readSize(this.plan.oneIn(3) ? 64 : MAX_READ);
			int count = Math.min(size, this.arrived - this.read);
			if (count == 0) {
				this.deniedAt = (size == 0) ? this.read : this.deniedAt;
				atEnd = size > 0 && this.peerClosed && !this.inputEnded;
				break;
			}
			System.arraycopy(this.client.stream, this.read, READ_BUFFER, 0, count);
			this.read += count;
			this.readAt = this.world.reactor.nanoTime();
			this.world.trace(this.client, "is read up to", this.read);
			this.listener.read(ByteBuffer.wrap(READ_BUFFER, 0, count));
			Arrays.fill(READ_BUFFER, 0, count, (byte) -1);
		}
		this.listener.readComplete();
		if (atEnd) {
			this.inputEnded = true;
			if (this.reset && !this.writeFailed) {
				end(new IOException("Connection reset"));
			}
			else {
				this.world.reactor.execute(() -> this.listener.inputEnded(!this.reset));
			}
		}
		return this.read > before;
	}

	@Override
	public void pauseReading(boolean paused) {
		this.paused = paused;
		poll();
	}

	@Override
	public void limitReceiveBuffer(int bytes) {
	}

	@Override
	public boolean isWritable() {
		return this.unsent.isEmpty();
	}

	@Override
	public void write(ByteBuf bytes, Runnable whenSent) {
		check(!this.outputEnded || this.closed || this.writeFailed, "the server writes after its half-close");
		if (this.unsent.isEmpty()) {
			this.sentAt = this.world.reactor.nanoTime();
		}
		this.buffers.add(bytes);
		this.unsent.add(new Write(bytes, whenSent));
		this.unsentBytes += bytes.readableBytes();
		if (this.outputEnded) {
			abortOutput();
		}
	}

	@Override
	public boolean writeNow() {
		flush();
		boolean taken = this.anyTaken;
		this.anyTaken = false;
		return taken;
	}

	@Override
	public void flush() {
		if (this.reset && !this.unsent.isEmpty()) {
			this.writeFailed = true;
			abortOutput();
		}
		while (!this.unsent.isEmpty() && this.room > 0) {
			ByteBuf bytes = this.unsent.element().bytes();
			int count = (int) Math.min(this.room, bytes.readableBytes());
			this.room -= count;
			this.anyTaken = true;
			this.unsentBytes -= count;
			this.sentAt = this.world.reactor.nanoTime();
			this.client.receive(bytes, count);
			if (!bytes.isReadable()) {
				bytes.release();
				this.unsent.remove().whenSent().run();
			}
		}
		if (!this.unsent.isEmpty()) {
			this.client.readLater();
		}
	}

	@Override
	public void shutdownOutput() {
		check(this.unsent.isEmpty(), "the server half-closes before its replies have left");
		abortOutput();
	}

	@Override
	public void abortOutput() {
		if (!this.outputEnded) {
			this.outputEnded = true;
			this.client.serverEnded();
		}
		while (!this.unsent.isEmpty()) {
			ByteBuf bytes = this.unsent.remove().bytes();
			this.unsentBytes -= bytes.readableBytes();
			this.lostOutput = true;
			bytes.release();
			this.listener.outputFailed();
		}
	}

	@Override
	public void abort(boolean reset) {
		end(null);
	}

	@Override
	public void close() {
		end(null);
	}

	private void end(Throwable cause) {
		if (!this.closed) {
			this.closed = true;
			this.world.handshakes.end(this);
			this.world.trace(this.client, "is closed at byte", this.read);
			abortOutput();
			this.world.reactor.execute(() -> this.listener.closed(cause));
		}
	}

	boolean holdsBuffers() {
		return this.buffers.stream().anyMatch((buffer) -> buffer.refCnt() > 0);
	}

	private record Write(ByteBuf bytes, Runnable whenSent) {
	}

}
