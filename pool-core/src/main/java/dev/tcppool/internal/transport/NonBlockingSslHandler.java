package dev.tcppool.internal.transport;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import javax.net.ssl.SSLEngine;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.ReferenceCountUtil;

/**
 * Ends a connection in the middle of a certificate check without waiting for it. The
 * check runs in the background but holds the engine's lock, which Netty would take to
 * close the engine.
 */
final class NonBlockingSslHandler extends SslHandler {

	private final Steps steps;

	/** The start of a record, which Netty drops in silence when the input ends. */
	int undecrypted;

	NonBlockingSslHandler(SSLEngine engine, Executor background) {
		this(engine, new Steps(engine, background));
	}

	private NonBlockingSslHandler(SSLEngine engine, Steps steps) {
		super(engine, steps);
		this.steps = steps;
	}

	private boolean isChecking() {
		return !this.steps.latest.isDone() && !handshakeFuture().isDone();
	}

	@Override
	public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
		super.channelRead(context, message);
		this.undecrypted = actualReadableBytes();
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored")
	public void close(ChannelHandlerContext context, ChannelPromise promise) throws Exception {
		if (isChecking()) {
			context.close(promise);
		}
		else {
			super.close(context, promise);
		}
	}

	@Override
	public void channelInactive(ChannelHandlerContext context) throws Exception {
		if (isChecking()) {
			context.fireChannelInactive();
		}
		else {
			super.channelInactive(context);
		}
	}

	@Override
	@SuppressWarnings("FutureReturnValueIgnored")
	public void userEventTriggered(ChannelHandlerContext context, Object event) throws Exception {
		if (event instanceof ChannelInputShutdownEvent && !handshakeFuture().isDone() && !this.steps.awaited) {
			// Netty would throw away the data that waits behind the step.
			this.steps.awaited = true;
			this.steps.latest
				.thenRun(() -> context.executor().execute(() -> context.pipeline().fireUserEventTriggered(event)));
		}
		else {
			super.userEventTriggered(context, event);
		}
	}

	@Override
	public void exceptionCaught(ChannelHandlerContext context, Throwable cause) throws Exception {
		// A check that outlives its connection has nobody left to tell.
		if (context.isRemoved()) {
			return;
		}
		if (sslCloseFuture().isSuccess() && !engine().isInboundDone()) {
			// Netty would take a reset for harmless: see OpenSslHalfClose.
			context.fireExceptionCaught(cause);
		}
		else {
			super.exceptionCaught(context, cause);
		}
	}

	/** Runs the slow steps, which Netty starts one at a time. */
	private static final class Steps implements Executor {

		private final SSLEngine engine;

		private final Executor background;

		private volatile CompletableFuture<Void> latest = CompletableFuture.completedFuture(null);

		/** Whether the end of input has waited for the latest. */
		private volatile boolean awaited = true;

		Steps(SSLEngine engine, Executor background) {
			this.engine = engine;
			this.background = background;
		}

		@Override
		@SuppressWarnings("FutureReturnValueIgnored")
		public void execute(Runnable step) {
			CompletableFuture<Void> done = new CompletableFuture<>();
			this.latest = done;
			this.awaited = false;
			// Freeing OpenSSL's engine takes its lock too, so that waits for the step.
			ReferenceCountUtil.retain(this.engine);
			done.thenRun(() -> ReferenceCountUtil.release(this.engine));
			try {
				this.background.execute(() -> {
					try {
						step.run();
					}
					finally {
						done.complete(null);
					}
				});
			}
			catch (RuntimeException ex) {
				done.complete(null);
				throw ex;
			}
		}

	}

}
