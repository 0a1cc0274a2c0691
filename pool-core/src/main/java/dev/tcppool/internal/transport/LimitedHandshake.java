package dev.tcppool.internal.transport;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicInteger;

import javax.net.ssl.SSLException;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an accepted socket's input from TLS until its {@link HandshakeLimit} has a place.
 * It asks at the first byte, so a silent peer takes none.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class LimitedHandshake extends ChannelInboundHandlerAdapter implements HandshakeLimit.Handshake {

	private final SocketChannel socket;

	private final NettyReactor reactor;

	private final HandshakeLimit limit;

	private final Queue<Object> held = new ArrayDeque<>(0);

	/**
	 * The connection and its slow steps. A step outlives a reset, and keeps the place so
	 * that such steps cannot pile up.
	 */
	private final AtomicInteger holders = new AtomicInteger(1);

	/** Since when the next move is the peer's. */
	private volatile long waitingSince;

	private Reactor.@Nullable Timer timer;

	private boolean started;

	private LimitedHandshake(SocketChannel socket, NettyReactor reactor, HandshakeLimit limit) {
		this.socket = socket;
		this.reactor = reactor;
		this.limit = limit;
	}

	/**
	 * Puts the server's side of TLS on a socket.
	 */
	static void secure(SocketChannel socket, TlsEngines tls, Listen listen, NettyReactor reactor) {
		if (!socket.isOpen()) {
			// Nothing would free the engine.
			return;
		}
		LimitedHandshake handshake = new LimitedHandshake(socket, reactor, listen.handshakes());
		SslHandler handler = TlsHandlers.server(tls, listen.clientAuth(), handshake::inBackground);
		socket.pipeline().addFirst(handshake, handler);
		handler.handshakeFuture().addListener((done) -> {
			if (done.isSuccess() && socket.pipeline().context(handshake) != null) {
				socket.pipeline().remove(handshake);
			}
		});
	}

	@Override
	public void channelRead(ChannelHandlerContext context, Object bytes) {
		if (!this.started && this.held.isEmpty() && this.limit.enter(this)) {
			start(context);
		}
		if (this.started) {
			context.fireChannelRead(bytes);
		}
		else {
			this.held.add(bytes);
			this.socket.config().setAutoRead(false);
		}
	}

	@Override
	public void channelReadComplete(ChannelHandlerContext context) {
		// TLS would ask for the next read.
		if (this.held.isEmpty()) {
			context.fireChannelReadComplete();
		}
	}

	@Override
	public void resume() {
		this.reactor.execute(() -> {
			ChannelHandlerContext context = this.socket.pipeline().context(this);
			if (context != null) {
				start(context);
				this.socket.config().setAutoRead(true);
				while (!this.held.isEmpty()) {
					context.fireChannelRead(this.held.remove());
				}
				context.fireChannelReadComplete();
			}
		});
	}

	private void start(ChannelHandlerContext context) {
		this.started = true;
		this.waitingSince = this.reactor.nanoTime();
		watch(context);
	}

	private void watch(ChannelHandlerContext context) {
		long patience = this.limit.patience();
		if (this.holders.get() == 1 && this.reactor.nanoTime() - this.waitingSince > patience
				&& this.limit.isWanted()) {
			context.fireExceptionCaught(new SSLException("its TLS handshake has stalled, and others wait for theirs"));
		}
		else {
			this.timer = this.reactor.schedule(() -> watch(context), patience / 4);
		}
	}

	private void inBackground(Runnable step) {
		this.holders.incrementAndGet();
		this.reactor.background().execute(() -> {
			try {
				step.run();
			}
			finally {
				this.waitingSince = this.reactor.nanoTime();
				release();
			}
		});
	}

	@Override
	public void handlerRemoved(ChannelHandlerContext context) {
		if (this.timer != null) {
			this.timer.cancel();
			this.timer = null;
		}
		this.held.forEach(ReferenceCountUtil::release);
		this.held.clear();
		release();
	}

	private void release() {
		if (this.holders.decrementAndGet() == 0) {
			this.limit.leave(this);
		}
	}

}
