package dev.tcppool.server;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

import org.jspecify.annotations.Nullable;

import dev.tcppool.transport.Printable;

/**
 * One connection's requests, from the read until their replies may leave. The I/O thread
 * adds and collects them; workers come in through {@link #run()}. What stands in the
 * workers' queue is the connection, not its requests, so connections take turns and each
 * one's requests start in order.
 */
final class Exchanges implements Runnable {

	/** With so many bytes of replies unsent, a connection starts no further request. */
	private static final long MAX_UNSENT = 1024 * 1024;

	/** Takes its place while all connections' unsent replies fill their memory. */
	private static final long SCARCE_UNSENT = 16 * 1024;

	/** With so many bytes of requests in progress, a connection takes no further one. */
	private static final long MAX_TAKEN = 16 * 1024 * 1024;

	/** Stands for a reply's framing, so that empty replies count too. */
	private static final int OVERHEAD = 32;

	private final Listener server;

	private final Settings settings;

	private final Runnable onFinished;

	private final boolean inline;

	private final Queue<Exchange> waiting = new ConcurrentLinkedQueue<>();

	/** In the order in which replies leave. */
	private final Queue<Exchange> outgoing = new ConcurrentLinkedQueue<>();

	private final AtomicBoolean queued = new AtomicBoolean();

	private final AtomicLong unsent = new AtomicLong();

	private final Share count;

	private final Share bytes;

	private final Share backlog;

	Exchanges(Listener server, Runnable onFinished) {
		this.server = server;
		this.settings = server.settings;
		this.onFinished = onFinished;
		this.inline = this.settings.threads().model() == Threading.SINGLE;
		this.count = new Share(server.inFlight);
		this.bytes = new Share(server.inFlightBytes);
		this.backlog = new Share(server.unsentBytes);
	}

	boolean isEmpty() {
		return this.count.own() == 0;
	}

	/**
	 * Whether to take another request. The shared limits never deny a connection its
	 * first, so nobody can be locked out, and the end of its own requests is what resumes
	 * a connection.
	 */
	boolean hasRoom() {
		Settings.Limits limits = this.settings.limits();
		return !isCongested() && (isEmpty()
				|| (this.count.own() < limits.inFlightPerConnection() && this.count.total() < limits.inFlight()
						&& this.bytes.own() < MAX_TAKEN && this.bytes.total() < limits.bufferedSize()));
	}

	void add(byte[] request) {
		Exchange exchange = take(request.length);
		if (this.inline) {
			handle(exchange, request);
		}
		else {
			exchange.request = request;
			this.waiting.add(exchange);
		}
	}

	/**
	 * Adds a reply that needs no handler, in its place among the others.
	 */
	void addAnswered(byte[] reply) {
		finish(take(0), reply);
	}

	private Exchange take(int size) {
		Exchange exchange = new Exchange(size);
		this.count.add(1);
		this.bytes.add(size);
		if (!this.settings.matchById()) {
			this.outgoing.add(exchange);
		}
		return exchange;
	}

	/**
	 * Takes the next exchange whose reply may leave. Its weight counts as unsent until
	 * {@link #sent} is told.
	 */
	@Nullable Exchange collect() {
		Exchange exchange = this.outgoing.peek();
		if (exchange == null || !exchange.finished) {
			return null;
		}
		this.outgoing.remove();
		this.count.add(-1);
		this.bytes.add(-exchange.size);
		return exchange;
	}

	/**
	 * Notes that replies have left.
	 * @return whether they may have been holding requests back
	 */
	boolean sent(long weight) {
		return this.unsent.getAndAdd(-weight) >= SCARCE_UNSENT;
	}

	/**
	 * Shows the other connections what a flush has left unsent.
	 */
	void flushed() {
		this.backlog.set(this.unsent.get());
	}

	/**
	 * Counts the bytes by which all requests in progress exceed their memory, as each
	 * connection's first request may.
	 */
	long excess() {
		return Math.max(0, this.bytes.total() - this.settings.limits().bufferedSize());
	}

	/**
	 * Ends the I/O thread's turn: shows the load to the other connections and calls a
	 * worker.
	 */
	void dispatch() {
		this.count.publish();
		this.bytes.publish();
		enqueue();
	}

	/**
	 * Forgets everything. Handlers that are running finish unheard.
	 */
	void abandon() {
		this.waiting.clear();
		this.count.set(0);
		this.bytes.set(0);
		this.backlog.set(0);
	}

	@Override
	public void run() {
		Exchange exchange = isCongested() ? null : this.waiting.poll();
		this.queued.set(false);
		enqueue();
		if (exchange != null && exchange.request != null) {
			handle(exchange, exchange.request);
			this.onFinished.run();
		}
	}

	private void enqueue() {
		if (!this.waiting.isEmpty() && !isCongested() && this.queued.compareAndSet(false, true)) {
			this.server.workers.execute(this);
		}
	}

	private boolean isCongested() {
		long unsent = this.unsent.get();
		return unsent >= SCARCE_UNSENT
				&& (unsent >= MAX_UNSENT || this.server.unsentBytes.get() >= this.settings.limits().bufferedSize());
	}

	private void handle(Exchange exchange, byte[] request) {
		Totals totals = this.server.totals;
		long start = System.nanoTime();
		byte[] reply = null;
		try {
			reply = this.settings.handler().handle(request);
			if (reply != null) {
				this.settings.protocol().check(reply);
			}
			totals.handled();
		}
		catch (Throwable ex) {
			if (reply != null) {
				totals.replyRefused(Printable.failure(ex));
			}
			else {
				totals.handlerFailed(ex);
			}
			exchange.failed = true;
			reply = null;
		}
		totals.spent(System.nanoTime() - start);
		finish(exchange, reply);
	}

	private void finish(Exchange exchange, byte @Nullable [] reply) {
		exchange.request = null;
		exchange.reply = reply;
		this.unsent.addAndGet(exchange.weight());
		exchange.finished = true;
		if (this.settings.matchById()) {
			this.outgoing.add(exchange);
		}
	}

	/**
	 * One request and what came of it.
	 */
	static final class Exchange {

		private final int size;

		private byte @Nullable [] request;

		byte @Nullable [] reply;

		boolean failed;

		/** Set last: it publishes the other fields to the I/O thread. */
		private volatile boolean finished;

		private Exchange(int size) {
			this.size = size;
		}

		long weight() {
			return (this.reply != null) ? (long) this.reply.length + OVERHEAD : 0;
		}

	}

}
