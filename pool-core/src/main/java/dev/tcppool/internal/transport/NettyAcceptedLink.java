package dev.tcppool.internal.transport;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.SelectableChannel;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.nio.AbstractNioChannel.NioUnsafe;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * An accepted link over a NIO channel.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class NettyAcceptedLink extends NettyLink<AcceptedLink.Listener> implements AcceptedLink {

	private final InetSocketAddress remoteAddress;

	private boolean plain;

	/** Whether the socket's end of input shows that the peer sent no more than that. */
	private boolean trustsEnd;

	private boolean anyRead;

	/** What was unsent after the last flush. Netty reports only whole writes. */
	private long leftUnsent;

	private boolean anyTaken;

	NettyAcceptedLink(NettyReactor reactor, InetSocketAddress remoteAddress, AcceptedLink.Listener listener) {
		super(reactor, listener);
		this.remoteAddress = remoteAddress;
	}

	void start(SocketChannel channel, Listen listen) {
		// The channel remembers it from now on, also once it has closed.
		channel.localAddress();
		attach(channel);
		TlsEngines tls = listen.tls();
		try {
			channel.config().setKeepAlive(true);
			if (tls == null) {
				this.plain = true;
				this.trustsEnd = true;
				this.reactor.execute(this::open);
			}
			else {
				LimitedHandshake.secure(channel, tls, listen, this.reactor);
			}
		}
		catch (RuntimeException ex) {
			fail(ex);
		}
	}

	@Override
	public InetSocketAddress remoteAddress() {
		return this.remoteAddress;
	}

	@Override
	public InetSocketAddress localAddress() {
		return channel().localAddress();
	}

	@Override
	void received(ByteBuf bytes) {
		open();
		this.anyRead = true;
		this.listener.read(FrameReader.view(bytes));
	}

	@Override
	public void channelReadComplete(ChannelHandlerContext context) {
		this.listener.readComplete();
	}

	@Override
	public void userEventTriggered(ChannelHandlerContext context, Object event) {
		if (event instanceof ChannelInputShutdownEvent) {
			// Behind the news of TLS's own end, if there was one.
			this.reactor.execute(() -> this.listener.inputEnded(this.trustsEnd && failure() == null));
		}
		super.userEventTriggered(context, event);
	}

	@Override
	void peerClosed() {
		this.listener.inputEnded(true);
	}

	@Override
	public void pauseReading(boolean paused) {
		channel().config().setAutoRead(!paused);
	}

	@Override
	public boolean hasInput() {
		try {
			SelectableChannel socket = ((NioUnsafe) channel().unsafe()).ch();
			return ((java.nio.channels.SocketChannel) socket).socket().getInputStream().available() > 0;
		}
		catch (IOException ex) {
			// Its input has ended.
			return false;
		}
	}

	@Override
	public boolean readNow() {
		this.anyRead = false;
		if (channel().isOpen()) {
			((NioUnsafe) channel().unsafe()).read();
		}
		return this.anyRead;
	}

	@Override
	public void write(ByteBuf bytes, @Nullable Runnable whenSent) {
		this.anyTaken = isTaking();
		if (!this.plain || !isTakenAtOnce(bytes)) {
			super.write(bytes, whenSent);
			return;
		}
		bytes.release();
		if (whenSent != null) {
			whenSent.run();
		}
	}

	private boolean isTakenAtOnce(ByteBuf bytes) {
		try {
			Sockets.offer(channel(), bytes);
			return !bytes.isReadable();
		}
		catch (IOException ex) {
			// Netty's own write fails next, and then ends the output as it always does.
			return false;
		}
	}

	@Override
	public void flush() {
		super.flush();
		this.leftUnsent = unsent();
	}

	@Override
	public boolean writeNow() {
		((NioUnsafe) channel().unsafe()).forceFlush();
		boolean taking = isTaking();
		this.anyTaken = false;
		this.leftUnsent = unsent();
		return taking;
	}

	private boolean isTaking() {
		return this.leftUnsent > 0 && (this.anyTaken || unsent() < this.leftUnsent);
	}

	private long unsent() {
		ChannelOutboundBuffer queue = channel().unsafe().outboundBuffer();
		return (queue != null) ? queue.totalPendingWriteBytes() - queue.currentProgress() : 0;
	}

	@Override
	public void limitReceiveBuffer(int bytes) {
		if (channel().isOpen() && channel().config().getReceiveBufferSize() < bytes) {
			channel().config().setReceiveBufferSize(bytes);
		}
	}

	@Override
	public void abortOutput() {
		channel().shutdownOutput();
	}

	@Override
	public void abort(boolean reset) {
		if (channel().isOpen()) {
			if (reset) {
				channel().config().setSoLinger(0);
			}
			// From the first handler's place, which bypasses TLS.
			channel().pipeline().firstContext().close();
		}
	}

	@Override
	public void close() {
		closeChannel();
	}

	@Override
	void writeFailed(Throwable cause) {
		// The write has used up the system's report of a reset.
		this.trustsEnd = false;
		this.listener.outputFailed();
	}

	@Override
	void broken(Throwable cause) {
		fail(cause);
	}

	@Override
	void ended() {
		this.reactor.execute(() -> this.listener.closed(failure()));
	}

}
