package dev.tcppool.server;

import java.io.IOException;
import java.net.SocketAddress;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;
import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.transport.FrameReader;
import dev.tcppool.transport.Printable;
import dev.tcppool.transport.TlsHandlers;

/**
 * One client, from accept to close, on one I/O thread. Its two halves end separately.
 * Closing a socket with unread input resets it, which destroys replies still on their
 * way, so the server half-closes and reads on until the client closes or falls silent.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Connection extends ChannelInboundHandlerAdapter {

	/** The silence after which a stopping server takes a client to be done. */
	private static final long QUIET = TimeUnit.MILLISECONDS.toNanos(50);

	/** The silence after which the server stops waiting for the client to close. */
	private static final long LINGER = TimeUnit.SECONDS.toNanos(1);

	private final Listener server;

	private final Settings.Timeouts timeouts;

	private final SocketChannel channel;

	private final @Nullable SocketAddress peer;

	private final Exchanges exchanges;

	private final Requests requests;

	private final Replies replies;

	private final AtomicBoolean woken = new AtomicBoolean();

	private final long openedAt = System.nanoTime();

	private long activeAt = this.openedAt;

	private @Nullable Future<?> timer;

	private boolean handshaking;

	private boolean notified;

	private boolean draining;

	private long lastCallAt;

	private boolean leaving;

	private long leavingAt;

	private boolean closed;

	Connection(Listener server, SocketChannel channel) {
		this.server = server;
		this.timeouts = server.settings.timeouts();
		this.channel = channel;
		this.peer = channel.remoteAddress();
		this.exchanges = new Exchanges(server, this::wake);
		this.requests = new Requests(server, this.exchanges, this::report);
		this.replies = new Replies(server, channel, this.exchanges, this::wake);
	}

	void open() {
		// A connection outlives its socket until the requests that arrived are handled.
		this.channel.closeFuture().addListener((done) -> broken());
		Settings.Timeouts limit = this.timeouts;
		watch(Math.min(Math.min(limit.idle(), limit.frame()), Math.min(limit.write(), limit.handshake())) / 4);
		Supplier<Tls> source = this.server.settings.tls();
		try {
			this.requests.open();
			if (source != null) {
				this.handshaking = true;
				Tls tls = source.get();
				SSLEngine engine = tls.context().createSSLEngine();
				engine.setUseClientMode(false);
				engine.setNeedClientAuth(this.server.settings.clientAuth());
				this.channel.pipeline().addFirst(TlsHandlers.handler(tls, engine, this.server.handshakes));
			}
		}
		catch (RuntimeException ex) {
			drop(this.handshaking ? Drop.TLS : Drop.BAD_FRAME, Printable.failure(ex));
		}
	}

	@Override
	public void channelRead(ChannelHandlerContext context, Object message) {
		ByteBuf bytes = (ByteBuf) message;
		try {
			this.requests.feed(FrameReader.view(bytes));
			advance();
		}
		finally {
			bytes.release();
		}
	}

	@Override
	public void channelReadComplete(ChannelHandlerContext context) {
		flush();
	}

	@Override
	public void userEventTriggered(ChannelHandlerContext context, Object event) {
		if (event instanceof ChannelInputShutdownEvent) {
			this.requests.peerDone(this.server.settings.tls() == null || this.notified);
			wake();
		}
		else if (event instanceof SslCloseCompletionEvent close && close.isSuccess()) {
			this.notified = true;
			// Data that came with the notification is still on its way up the pipeline.
			onLoop(() -> userEventTriggered(context, ChannelInputShutdownEvent.INSTANCE));
		}
		else if (event instanceof SslHandshakeCompletionEvent handshake) {
			this.handshaking = false;
			if (!handshake.isSuccess()) {
				exceptionCaught(context, handshake.cause());
			}
		}
	}

	@Override
	public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
		Throwable cause = (thrown instanceof DecoderException && thrown.getCause() != null) ? thrown.getCause()
				: thrown;
		if (cause instanceof IOException && !(cause instanceof SSLException)) {
			broken();
		}
		else if (!this.requests.isEnded()) {
			report((cause instanceof SSLException) ? Drop.TLS : Drop.BAD_FRAME, Printable.failure(cause));
			this.requests.end();
			broken();
		}
	}

	private void broken() {
		this.requests.peerDone(this.notified);
		this.replies.end();
		wake();
	}

	/**
	 * Asks for a turn, from any thread. Requests that finish meanwhile share it.
	 */
	private void wake() {
		if (!this.woken.get() && this.woken.compareAndSet(false, true)) {
			onLoop(() -> {
				this.woken.set(false);
				advance();
				flush();
			});
		}
	}

	void onLoop(Runnable task) {
		try {
			this.channel.eventLoop().execute(task);
		}
		catch (RejectedExecutionException ex) {
			// The server has stopped and closed the socket.
		}
	}

	private void advance() {
		if (this.closed) {
			return;
		}
		this.activeAt = System.nanoTime();
		this.replies.collect();
		this.requests.take(this.replies::collect, this.activeAt);
		this.exchanges.dispatch();
		if (!this.requests.isPeerDone()) {
			this.channel.config().setAutoRead(!this.requests.isPaused());
		}
	}

	private void flush() {
		if (this.closed) {
			return;
		}
		if (this.requests.isHeld() && this.exchanges.isEmpty()) {
			this.requests.hold(false);
			dismiss(!this.replies.anyOneWay());
		}
		boolean finished = this.requests.isEnded() && this.exchanges.isEmpty();
		if (finished) {
			leave();
		}
		this.replies.flush();
		this.exchanges.flushed();
		if (finished && this.replies.isDone() && this.requests.isPeerDone()) {
			close();
		}
	}

	/**
	 * Starts to stop.
	 * @param lastCallAt until when a client that keeps sending is served
	 */
	void drain(long lastCallAt) {
		this.draining = true;
		this.lastCallAt = lastCallAt;
		watch(QUIET);
	}

	private void leave() {
		if (!this.leaving) {
			this.leaving = true;
			this.leavingAt = System.nanoTime();
			this.replies.end();
			watch(LINGER / 4);
		}
	}

	private void watch(long period) {
		if (this.timer != null) {
			this.timer.cancel(false);
		}
		long nanos = Math.max(period, QUIET / 5);
		this.timer = this.closed ? null
				: this.channel.eventLoop().scheduleWithFixedDelay(this::checkTimes, nanos, nanos, TimeUnit.NANOSECONDS);
	}

	private void checkTimes() {
		long now = System.nanoTime();
		boolean sending = this.replies.isSending();
		boolean busy = sending || !this.exchanges.isEmpty() || this.requests.isMidFrame() || this.requests.isPaused();
		long activeAt = (this.replies.anySent() && this.replies.progressAt() - this.activeAt > 0)
				? this.replies.progressAt() : this.activeAt;
		long silence = busy ? 0 : now - activeAt;
		this.requests.checkFrameTime(now);
		if (this.handshaking && now - this.openedAt > this.timeouts.handshake()) {
			drop(Drop.TLS, "no TLS handshake within handshake-timeout");
		}
		else if (sending && now - this.replies.progressAt() > this.timeouts.write()) {
			drop(Drop.WRITE_TIMEOUT, "the client has not read its replies for write-timeout");
		}
		else if (this.leaving) {
			long waited = now - this.leavingAt;
			if (!busy && ((silence > LINGER && waited > LINGER)
					|| (this.requests.isEnded() && waited > this.timeouts.write()))) {
				close();
			}
		}
		else if (silence > this.timeouts.idle()) {
			report(Drop.IDLE_TIMEOUT, "silent for idle-timeout");
			dismiss();
		}
		else if (this.draining && (silence > QUIET || this.replies.anyMissing() || this.replies.isEnded())) {
			dismiss();
		}
		else if (this.draining && now - this.lastCallAt > 0) {
			// The replies in progress leave first, and show what kind of client this is.
			this.requests.hold(true);
		}
		flush();
	}

	/**
	 * Half-closes. What crosses the half-close on the wire is still handled, as it may be
	 * a one-way message, unless this client is known to wait for replies.
	 */
	private void dismiss() {
		dismiss(this.replies.anySent() && !this.replies.anyOneWay());
	}

	private void dismiss(boolean ignoreRest) {
		if (this.handshaking) {
			abort();
			return;
		}
		if (ignoreRest) {
			this.requests.end();
		}
		leave();
		wake();
	}

	private void report(Drop reason, String detail) {
		this.server.totals.dropped(reason, this.peer, detail);
	}

	private void drop(Drop reason, String detail) {
		report(reason, detail);
		abort();
	}

	void abort() {
		this.replies.abort();
		close();
	}

	private void close() {
		if (!this.closed) {
			this.closed = true;
			watch(0);
			this.requests.end();
			this.replies.discard();
			this.exchanges.abandon();
			this.server.remove(this);
			this.channel.close();
		}
	}

}
