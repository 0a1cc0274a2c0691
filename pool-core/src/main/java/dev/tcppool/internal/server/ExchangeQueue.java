package dev.tcppool.internal.server;

import java.net.InetSocketAddress;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.transport.Reactor;

/**
 * One connection's requests, from the read until their replies may leave. The reactor
 * adds and collects them; workers come in through {@link #run()}. What stands in the
 * workers' queue is the connection, not its requests, so connections take turns and each
 * one's requests start in order.
 */
final class ExchangeQueue implements Runnable {

	/**
	 * Until a connection's first reply shows how large replies are, two of its requests
	 * run at once, and twice as many after each such time.
	 */
	static final long RAMP_STEP = Nanos.millis(50);

	/**
	 * The doubling ends at one request for so much memory, and each step then adds one.
	 */
	private static final long RAMP_BYTES = 4 * 1024 * 1024;

	/** After this time a worker lets other connections have their turn. */
	private static final long TURN = Nanos.millis(1);

	/** The requests that are read ahead of a worker that handles them in order. */
	private static final int READ_AHEAD = 1024;

	private static final long READ_AHEAD_BYTES = 1024 * 1024;

	/** Takes its place when requests run side by side. */
	private static final long SIDE_BY_SIDE_BYTES = 16 * 1024 * 1024;

	private final ServerContext server;

	private final Reactor reactor;

	private final Workers workers;

	private final InetSocketAddress peer;

	private final ServerSettings settings;

	private final Runnable onFinished;

	private final boolean inOrder;

	private final Queue<Exchange> waiting = new ConcurrentLinkedQueue<>();

	/** In the order in which replies leave. */
	private final Queue<Exchange> outgoing = new ConcurrentLinkedQueue<>();

	/** Whoever holds it may start requests. It passes to the worker that is called. */
	private final AtomicBoolean permit = new AtomicBoolean();

	/** Tells the holder of the permit to look again before giving up. */
	private volatile boolean changed;

	/** Counted only when requests run side by side. */
	private final AtomicInteger running = new AtomicInteger();

	private final BatchedCounter count;

	private final RequestMemory.Claim requestMemory;

	private final ReplyMemory.Claim replyMemory;

	private final Supplier<Session> session;

	private volatile boolean abandoned;

	/** From now on requests are skipped. */
	volatile boolean closing;

	/** While a session's hook runs, no request starts and no reply leaves. */
	private boolean blocked;

	private long collected;

	/** Written before the first request is published to a worker. */
	private long rampStartedAt;

	ExchangeQueue(ConnectionGroup group, InetSocketAddress peer, RequestMemory.Claim requestMemory,
			ReplyMemory.Claim replyMemory, Supplier<Session> session, Runnable onFinished) {
		this.session = session;
		this.server = group.server;
		this.reactor = group.reactor;
		this.workers = group.workers;
		this.peer = peer;
		this.settings = this.server.settings();
		this.onFinished = onFinished;
		this.inOrder = this.settings.inline || this.settings.maxInFlightPerConnection == 1;
		this.count = new BatchedCounter(this.server.inFlight());
		this.requestMemory = requestMemory;
		this.replyMemory = replyMemory;
	}

	boolean isEmpty() {
		return this.count.own == 0 && !this.blocked;
	}

	/**
	 * Whether to take another request. The shared limits never deny a connection its
	 * first, so nobody can be locked out, and the end of its own requests is what resumes
	 * a connection.
	 */
	boolean hasRoom() {
		return !this.replyMemory.isCongested() && (isEmpty()
				|| (hasOwnRoom() && this.count.total() < this.settings.maxInFlight && this.requestMemory.hasRoom()));
	}

	/**
	 * Whether requests wait because the client does not take its replies.
	 */
	boolean waitsForReplies() {
		return this.replyMemory.isCongested() && !isEmpty();
	}

	private boolean hasOwnRoom() {
		return this.count.own < (this.inOrder ? READ_AHEAD : this.settings.maxInFlightPerConnection)
				&& this.requestMemory.inProgress() < (this.inOrder ? READ_AHEAD_BYTES : SIDE_BY_SIDE_BYTES);
	}

	void add(byte[] request) {
		if (!this.inOrder && isEmpty() && !this.replyMemory.knowsReplySize()) {
			this.rampStartedAt = this.reactor.nanoTime();
		}
		Exchange exchange = take(new Exchange(request));
		if (this.settings.inline && this.waiting.isEmpty() && mayStart()) {
			begin(exchange);
			handle(exchange);
			replied(exchange);
		}
		else {
			this.waiting.add(exchange);
		}
	}

	/**
	 * Adds a reply that needs no handler, in its place among the others.
	 */
	void addHeartbeat(byte[] reply) {
		Exchange exchange = take(Exchange.heartbeat(reply));
		this.replyMemory.add(exchange.weight());
		publish(exchange);
	}

	private Exchange take(Exchange exchange) {
		exchange.number = this.collected + this.count.own;
		this.count.add(1);
		this.requestMemory.begin(exchange.size);
		if (!this.settings.matchById) {
			this.outgoing.add(exchange);
		}
		return exchange;
	}

	/**
	 * Takes the next exchange whose reply may leave.
	 */
	@Nullable Exchange collect() {
		Exchange exchange = this.outgoing.peek();
		if (exchange == null || !exchange.finished || this.abandoned || this.blocked) {
			return null;
		}
		this.outgoing.remove();
		this.collected++;
		this.count.add(-1);
		this.requestMemory.end(exchange.size);
		return exchange;
	}

	/**
	 * Gives the number of the request whose reply is the next to leave.
	 */
	long nextToCollect() {
		return this.blocked ? HandlerContext.GREETING : this.collected;
	}

	/**
	 * Gives, to any thread, the first position behind the replies that are ready to
	 * leave.
	 */
	long firstUnfinished() {
		long position = 0;
		if (!this.settings.matchById) {
			for (Exchange exchange : this.outgoing) {
				if (!exchange.finished) {
					return exchange.number;
				}
				position = exchange.number + 1;
			}
		}
		return position;
	}

	/**
	 * Begins or ends a hook's turn, which comes before the first request or after the
	 * last.
	 */
	void block(boolean blocked) {
		this.blocked = blocked;
		this.rampStartedAt = this.reactor.nanoTime();
	}

	void close() {
		this.closing = true;
	}

	/**
	 * Ends the reactor's turn: shows the load to the other connections and calls a
	 * worker.
	 */
	void dispatch() {
		this.count.publish();
		if (!this.blocked) {
			callWorker();
		}
	}

	/**
	 * Whether requests wait for the next {@link #RAMP_STEP}, which needs a dispatch.
	 */
	boolean isRamping() {
		return !this.inOrder && !this.waiting.isEmpty() && rampLimit() < this.count.own;
	}

	private long rampLimit() {
		if (this.replyMemory.knowsReplySize()) {
			return Long.MAX_VALUE;
		}
		long steps = (this.reactor.nanoTime() - this.rampStartedAt) / RAMP_STEP;
		long doubled = 2L << Math.min(steps, Integer.SIZE);
		return Math.min(doubled, 2 + steps + this.settings.maxBufferedSize / RAMP_BYTES);
	}

	/**
	 * Starts no further request. Replies are counted as discarded, also those of handlers
	 * that still run.
	 * @return the number of requests that had not started
	 */
	int abandon() {
		int unstarted = 0;
		while (this.waiting.poll() != null) {
			unstarted++;
		}
		this.abandoned = true;
		this.outgoing.forEach(this::discard);
		this.count.set(0);
		return unstarted;
	}

	/**
	 * The reactor and the worker may both come here. Whichever removes it counts it.
	 */
	private void discard(Exchange exchange) {
		if (exchange.finished && this.outgoing.remove(exchange) && exchange.answered) {
			this.server.stats().repliesDiscarded(1, this.peer, "drain-timeout has passed");
		}
	}

	private void callWorker() {
		if (this.waiting.isEmpty()) {
			return;
		}
		this.changed = true;
		while (this.changed && this.permit.compareAndSet(false, true)) {
			this.changed = false;
			if (this.waiting.isEmpty() || !mayStart()) {
				this.permit.set(false);
			}
			else if (this.settings.inline) {
				run();
			}
			else {
				this.workers.execute(this);
				return;
			}
		}
	}

	private boolean mayStart() {
		int running = this.running.get();
		return (running == 0 || running < rampLimit()) && this.replyMemory.admits(running == 0);
	}

	/**
	 * A worker's turn, which begins with the permit to start requests.
	 */
	@Override
	public void run() {
		long turnEndsAt = this.inOrder ? this.reactor.nanoTime() + TURN : 0;
		Exchange exchange = start();
		while (exchange != null) {
			long now = handle(exchange);
			exchange = finish(exchange, now > turnEndsAt);
		}
	}

	/**
	 * Takes the next request. Unless requests run one at a time, another worker may then
	 * take the one after it.
	 * @return null if the worker's turn is over
	 */
	@Nullable Exchange start() {
		Exchange exchange = (!this.waiting.isEmpty() && mayStart()) ? this.waiting.poll() : null;
		if (exchange == null) {
			passPermit();
			return null;
		}
		begin(exchange);
		if (!this.inOrder) {
			this.running.incrementAndGet();
			passPermit();
		}
		return exchange;
	}

	private void begin(Exchange exchange) {
		exchange.reserved = this.replyMemory.reserve();
		if (this.closing) {
			exchange.skipped = true;
			this.server.stats().requestsSkipped(1, this.peer);
		}
	}

	long handle(Exchange exchange) {
		return exchange.handle(this.server, this.session.get(), this.reactor);
	}

	/**
	 * Hands a request back after its handler has returned.
	 * @param late whether the worker has had its share of time
	 * @return the worker's next request, if its turn goes on
	 */
	@Nullable Exchange finish(Exchange exchange, boolean late) {
		replied(exchange);
		if (!this.inOrder) {
			this.running.decrementAndGet();
			this.onFinished.run();
			return null;
		}
		this.onFinished.run();
		if (this.settings.inline || this.workers.mayGoOn(late)) {
			return start();
		}
		passPermit();
		return null;
	}

	private void passPermit() {
		this.permit.set(false);
		callWorker();
	}

	private void replied(Exchange exchange) {
		this.replyMemory.replied(exchange.weight(), exchange.reserved);
		publish(exchange);
	}

	private void publish(Exchange exchange) {
		exchange.finished = true;
		if (this.settings.matchById) {
			this.outgoing.add(exchange);
		}
		if (this.abandoned) {
			discard(exchange);
		}
	}

}
