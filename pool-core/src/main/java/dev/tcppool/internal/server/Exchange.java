package dev.tcppool.internal.server;

import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.Reactor;

/**
 * One request and what came of it. {@link #handle} writes the outcome, and its
 * {@link ExchangeQueue} the rest.
 */
final class Exchange {

	/** Stands for a reply's framing, so that empty replies count too. */
	private static final int OVERHEAD = 32;

	private static final byte[] HANDLED = {};

	final int size;

	/** Its place among the connection's requests, from 0. */
	long number;

	private byte[] request;

	/** The memory set aside for the reply. */
	int reserved;

	byte @Nullable [] reply;

	boolean failed;

	/** Whether its session was closed before it could start. */
	boolean skipped;

	/** Whether the handler sent frames for it, which make a reply by themselves. */
	boolean sentFrames;

	/** Whether the reply is the handler's, which a heartbeat's is not. */
	boolean answered;

	/** Set last: it publishes the other fields to the reactor. */
	volatile boolean finished;

	Exchange(byte[] request) {
		this.size = request.length;
		this.request = request;
	}

	static Exchange heartbeat(byte[] reply) {
		Exchange exchange = new Exchange(HANDLED);
		exchange.reply = reply;
		return exchange;
	}

	/**
	 * Runs the handler and counts its outcome.
	 * @return when it ended
	 */
	long handle(ServerContext server, Session session, Reactor clock) {
		ServerSettings settings = server.settings();
		ServerStats stats = server.stats();
		byte[] request = this.request;
		this.request = HANDLED;
		if (this.skipped) {
			return clock.nanoTime();
		}
		HandlerContext context = HandlerContext.enter(session, this.number);
		Consumer<@Nullable Throwable> observed = (settings.observers != null)
				? settings.observers.start(session, request, stats) : null;
		long start = clock.nanoTime();
		Throwable failure = call(server, request, context);
		long end = clock.nanoTime();
		stats.handlerNanos.add(end - start);
		if (observed != null) {
			observed.accept(failure);
		}
		this.sentFrames = context.sent > 0;
		context.leave();
		return end;
	}

	/**
	 * Gives why the request counts as failed, or null.
	 */
	private @Nullable Throwable call(ServerContext server, byte[] request, HandlerContext context) {
		boolean returned = false;
		try {
			byte[] reply = server.settings().handler.handle(request);
			returned = true;
			if (context.refusal != null) {
				throw context.refusal;
			}
			if (reply != null) {
				server.settings().wire.check(reply);
				this.reply = reply;
				this.answered = true;
			}
		}
		catch (Throwable ex) {
			if (returned) {
				server.stats().replyRefused(Printable.failure(ex));
			}
			else {
				server.stats().handlerFailed(ex);
			}
			this.failed = true;
			return ex;
		}
		if (context.answeredFailure != null) {
			server.stats().handlerFailed(context.answeredFailure);
		}
		else {
			server.stats().handled.increment();
		}
		return context.answeredFailure;
	}

	long weight() {
		return (this.reply != null) ? (long) this.reply.length + OVERHEAD : 0;
	}

}
