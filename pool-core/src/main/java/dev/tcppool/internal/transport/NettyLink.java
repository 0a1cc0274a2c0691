package dev.tcppool.internal.transport;

import java.util.Objects;

import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.ReferenceCountedOpenSslEngine;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import org.jspecify.annotations.Nullable;

/**
 * What dialled and accepted links do alike on a Netty channel: writing, following TLS,
 * and closing with the right cause.
 */
@SuppressWarnings("FutureReturnValueIgnored")
abstract class NettyLink<L extends Link.Listener> extends ChannelInboundHandlerAdapter implements Link {

	/** The cipher suite of an engine until its first handshake has finished. */
	private static final String NOTHING_AGREED = "SSL_NULL_WITH_NULL_NULL";

	final NettyReactor reactor;

	final L listener;

	private @Nullable SocketChannel channel;

	private @Nullable Throwable failure;

	private volatile @Nullable SSLSession tls;

	/** Kept, since a closed channel's pipeline is empty. */
	private @Nullable NonBlockingSslHandler tlsHandler;

	private boolean opened;

	private boolean unflushed;

	private boolean closing;

	private boolean closeNotified;

	NettyLink(NettyReactor reactor, L listener) {
		this.reactor = reactor;
		this.listener = listener;
	}

	/** The bytes are released when this returns. */
	abstract void received(ByteBuf bytes);

	/** The TLS handshake has succeeded. */
	void secured(SSLSession session) {
		open();
	}

	/** The peer's TLS has said that no more will come, and all before it was received. */
	abstract void peerClosed();

	abstract void writeFailed(Throwable cause);

	/** Netty has reported a failure of the socket, of TLS or of the listener. */
	abstract void broken(Throwable cause);

	/** The channel has closed, or will never be made. */
	abstract void ended();

	final void attach(SocketChannel channel) {
		this.channel = channel;
		channel.closeFuture().addListener((closed) -> {
			this.closing = true;
			ended();
		});
		channel.pipeline().addLast(this);
	}

	@Override
	public final boolean isWritable() {
		return this.channel != null && isSound() && this.channel.isWritable();
	}

	@Override
	public final @Nullable SSLSession tls() {
		return this.tls;
	}

	@Override
	public final int undecrypted() {
		return (this.tlsHandler != null && !(this.failure instanceof SSLException)) ? this.tlsHandler.undecrypted : 0;
	}

	@Override
	public void write(ByteBuf bytes, @Nullable Runnable whenSent) {
		SocketChannel channel = channel();
		this.unflushed = true;
		if (whenSent == null) {
			channel.write(bytes, channel.voidPromise());
			return;
		}
		channel.write(bytes).addListener((done) -> {
			if (done.isSuccess()) {
				whenSent.run();
			}
			else {
				writeFailed(done.cause());
			}
		});
	}

	@Override
	public void flush() {
		if (this.unflushed) {
			this.unflushed = false;
			channel().flush();
		}
	}

	@Override
	public void shutdownOutput() {
		SocketChannel channel = channel();
		channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener((flushed) -> {
			SslHandler tls = channel.pipeline().get(SslHandler.class);
			if (tls != null) {
				if (tls.engine() instanceof ReferenceCountedOpenSslEngine engine) {
					channel.pipeline()
						.addAfter(channel.pipeline().context(tls).name(), null, new OpenSslHalfClose(engine));
				}
				tls.closeOutbound().addListener((notified) -> channel.shutdownOutput());
			}
			else {
				channel.shutdownOutput();
			}
		});
	}

	@Override
	public final void channelRead(ChannelHandlerContext context, Object message) {
		ByteBuf bytes = (ByteBuf) message;
		try {
			received(bytes);
		}
		finally {
			bytes.release();
		}
	}

	@Override
	public final void channelWritabilityChanged(ChannelHandlerContext context) {
		if (isWritable()) {
			this.listener.writable();
		}
	}

	@Override
	public void userEventTriggered(ChannelHandlerContext context, Object event) {
		if (event instanceof SslHandshakeCompletionEvent handshake) {
			if (!handshake.isSuccess()) {
				fail(handshake.cause());
			}
			else if (!this.closing) {
				this.tlsHandler = context.pipeline().get(NonBlockingSslHandler.class);
				handshakeEnded(this.tlsHandler.engine().getSession());
			}
		}
		else if (event instanceof SslCloseCompletionEvent notified && notified.isSuccess()) {
			// Data that came with the notification is still on its way up the pipeline.
			this.closeNotified = true;
			this.reactor.execute(this::peerClosed);
		}
	}

	private void handshakeEnded(SSLSession session) {
		// Netty reports a success also when the peer has cancelled the handshake.
		if (NOTHING_AGREED.equals(session.getCipherSuite())) {
			fail(new SSLException("the peer cancelled the TLS handshake"));
			return;
		}
		if (session instanceof ExtendedSSLSession extended) {
			// OpenSSL's session outlives its connection only with what was read.
			extended.getRequestedServerNames();
		}
		this.tls = session;
		secured(session);
	}

	@Override
	public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
		broken((cause instanceof DecoderException && cause.getCause() != null) ? cause.getCause() : cause);
	}

	final void open() {
		if (!this.opened) {
			this.opened = true;
			this.listener.opened();
		}
	}

	/**
	 * Has the listener told again when the link opens.
	 */
	final void reopen() {
		this.opened = false;
	}

	/**
	 * Notes why the link will close, but leaves it open.
	 */
	final void noteFailure(Throwable cause) {
		// Netty closes the channel first, and only then passes on the peer's alert.
		if (!this.closing || cause instanceof SSLException) {
			this.failure = TlsFailures.reword(cause);
		}
	}

	final void fail(Throwable cause) {
		noteFailure(cause);
		closeChannel();
	}

	final void closeChannel() {
		if (this.closing) {
			return;
		}
		this.closing = true;
		if (this.channel != null) {
			this.channel.close();
		}
		else {
			ended();
		}
	}

	/** Whether nothing has failed, and neither side has begun to close. */
	final boolean isSound() {
		return !this.closing && !this.closeNotified && this.failure == null;
	}

	final boolean isClosing() {
		return this.closing;
	}

	final @Nullable Throwable failure() {
		return this.failure;
	}

	final SocketChannel channel() {
		return Objects.requireNonNull(this.channel);
	}

}
