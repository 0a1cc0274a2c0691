package dev.tcppool.internal.transport;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;

import javax.net.ssl.SSLException;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.socket.SocketChannel;
import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Nanos;

/**
 * A pool's link, whichever side opened it. It ends as a whole, after its listener has had
 * all input.
 */
abstract class NettyPoolLink extends NettyLink<Link.Listener> {

	/** Time to read the peer's last words, such as a TLS alert, after a write failed. */
	private static final long LAST_READ = Nanos.millis(100);

	/**
	 * A larger buffer may be the first of several, which Netty gathers into one write.
	 */
	private static final int MAX_AT_ONCE = 8 * 1024;

	private final boolean plain;

	/**
	 * What came in spite of a pause: the rest of a TLS read, or all that the kernel had
	 * when the connection ended.
	 */
	private final Queue<byte[]> held = new ArrayDeque<>(0);

	private @Nullable AckWatch acks;

	private boolean paused;

	private boolean readLately;

	private boolean halfClosed;

	private boolean closed;

	/** The listener has called {@link #close()}, and wants no more input. */
	private boolean abandoned;

	private boolean reported;

	/**
	 * Makes a link that has yet to {@link #begin}.
	 * @param plain whether it will never have TLS
	 */
	NettyPoolLink(NettyReactor reactor, Listener listener, boolean plain) {
		super(reactor, listener);
		this.plain = plain;
	}

	/**
	 * Takes a socket that is connected.
	 * @param then opens the link, or starts its TLS
	 */
	final void begin(SocketChannel channel, @Nullable Duration keepAlive, Runnable then) {
		if (keepAlive != null && channel instanceof EpollSocketChannel epoll) {
			this.acks = new AckWatch(epoll, keepAlive, this::vanished);
		}
		try {
			attach(channel);
			this.listener.connected();
			then.run();
		}
		catch (RuntimeException ex) {
			fail(ex);
		}
	}

	/**
	 * Drops the input that came in spite of a pause.
	 * @return whether there was any
	 */
	final boolean dropHeld() {
		boolean any = !this.held.isEmpty();
		this.held.clear();
		return any;
	}

	@Override
	public void write(ByteBuf bytes, @Nullable Runnable whenSent) {
		expectAck();
		if (whenSent == null && writeAtOnce(bytes)) {
			bytes.release();
		}
		else {
			super.write(bytes, whenSent);
		}
	}

	private boolean writeAtOnce(ByteBuf bytes) {
		if (bytes.readableBytes() <= MAX_AT_ONCE) {
			offer(bytes);
		}
		return this.plain && !bytes.isReadable();
	}

	@Override
	public void offer(ByteBuf bytes) {
		if (!this.plain) {
			return;
		}
		try {
			Sockets.offer(channel(), bytes);
		}
		catch (IOException ex) {
			broken(ex);
		}
	}

	@Override
	public void shutdownOutput() {
		expectAck();
		this.halfClosed = true;
		super.shutdownOutput();
	}

	private void expectAck() {
		if (this.acks != null) {
			this.acks.written();
		}
	}

	@Override
	void received(ByteBuf bytes) {
		if (isClosing()) {
			return;
		}
		// Data is a verdict on our certificate too.
		open();
		this.readLately = true;
		if (this.paused || !this.held.isEmpty()) {
			this.held.add(ByteBufUtil.getBytes(bytes));
			this.listener.held(bytes.readableBytes());
		}
		else {
			this.listener.read(FrameReader.view(bytes));
		}
	}

	@Override
	public void pauseReading(boolean paused) {
		if (this.paused == paused || this.abandoned) {
			return;
		}
		this.paused = paused;
		if (!isClosing() && failure() == null) {
			channel().config().setAutoRead(!paused && this.held.isEmpty());
		}
		if (!paused) {
			this.reactor.execute(this::catchUp);
		}
	}

	@Override
	public void close() {
		this.abandoned = true;
		this.paused = false;
		this.held.clear();
		if (this.closed) {
			this.reactor.execute(this::catchUp);
		}
		closeChannel();
	}

	/**
	 * TLS 1.2 and OpenSSL answer our half-close by themselves, at once. Only the socket's
	 * close shows that the peer has dealt with all that came before.
	 */
	@Override
	void peerClosed() {
		if (!this.halfClosed) {
			closeChannel();
		}
	}

	private void vanished(IOException cause) {
		avoidAddress();
		broken(cause);
	}

	@Override
	void writeFailed(Throwable cause) {
		broken(cause);
	}

	@Override
	void broken(Throwable cause) {
		if (!(cause instanceof IOException) || cause instanceof SSLException) {
			fail(cause);
		}
		else if (failure() == null && !isClosing()) {
			noteFailure(cause);
			// No more can come than the kernel has, so a pause need not hold it there.
			channel().config().setAutoRead(true);
			closeOnceQuiet();
		}
	}

	private void closeOnceQuiet() {
		this.readLately = false;
		this.reactor.schedule(() -> {
			if (this.readLately) {
				closeOnceQuiet();
			}
			else {
				closeChannel();
			}
		}, LAST_READ);
	}

	@Override
	void ended() {
		this.closed = true;
		if (this.acks != null) {
			this.acks.stop();
		}
		this.reactor.execute(this::catchUp);
	}

	/**
	 * Tells the listener what it has missed, for as long as it does not pause.
	 */
	private void catchUp() {
		while (!this.paused && !this.held.isEmpty()) {
			this.listener.read(ByteBuffer.wrap(this.held.remove()));
		}
		if (this.paused || this.reported) {
			return;
		}
		if (this.closed) {
			this.reported = true;
			this.listener.closed(failure());
		}
		else if (!isClosing()) {
			channel().config().setAutoRead(true);
		}
	}

}
