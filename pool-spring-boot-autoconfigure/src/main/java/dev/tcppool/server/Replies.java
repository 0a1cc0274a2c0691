package dev.tcppool.server;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;

import dev.tcppool.server.Exchanges.Exchange;
import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.transport.FrameWriter;
import dev.tcppool.transport.Printable;
import dev.tcppool.transport.TlsHandlers;

/**
 * The outgoing half of a connection. A client that counts replies would take the one
 * after a missing reply for the missing one, so the output ends there.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class Replies {

	private final Listener server;

	private final SocketChannel channel;

	private final Exchanges exchanges;

	private final Runnable wake;

	private final FrameWriter writer = new FrameWriter();

	private long collectedWeight;

	private int pendingWrites;

	private long progressAt;

	private boolean anySent;

	private boolean anyOneWay;

	private boolean anyMissing;

	private boolean ended;

	private boolean shutDown;

	Replies(Listener server, SocketChannel channel, Exchanges exchanges, Runnable wake) {
		this.server = server;
		this.channel = channel;
		this.exchanges = exchanges;
		this.wake = wake;
	}

	void collect() {
		Exchange exchange;
		while ((exchange = this.exchanges.collect()) != null) {
			this.collectedWeight += exchange.weight();
			if (!this.ended) {
				add(exchange);
			}
		}
	}

	private void add(Exchange exchange) {
		Settings settings = this.server.settings;
		if (exchange.failed) {
			failed();
		}
		else if (exchange.reply == null) {
			this.anyOneWay = true;
			this.anyMissing = !settings.matchById() && !settings.mixedOneWay();
		}
		else if (this.anyMissing && !settings.protocol().isBare(exchange.reply)) {
			endAtGap("the handler gave no reply to one request and then answered another. If the client "
					+ "knows which requests get no reply, set mixed-one-way");
		}
		else {
			try {
				settings.protocol().write(exchange.reply, this.writer);
				this.anySent |= !settings.protocol().isHeartbeatReply(exchange.reply);
			}
			catch (Throwable ex) {
				// Running out of direct memory is an Error, and leaves a gap too.
				this.server.totals.replyRefused(Printable.failure(ex));
				failed();
			}
		}
	}

	private void failed() {
		if (!this.server.settings.matchById()) {
			endAtGap("a request failed. To keep the connection, answer failures with TcpHandler.onError");
		}
	}

	private void endAtGap(String detail) {
		this.server.totals.dropped(Drop.MISSING_REPLY, this.channel.remoteAddress(), detail);
		end();
	}

	/**
	 * Sends what was collected, in one write, and after the last reply the half-close.
	 */
	void flush() {
		if (this.writer.size() > 0) {
			if (this.pendingWrites == 0) {
				this.progressAt = System.nanoTime();
			}
			this.writer.drainTo(this::write);
			this.channel.flush();
		}
		else if (this.collectedWeight > 0) {
			release(takeWeight());
		}
		if (isDone() && !this.shutDown && this.channel.isActive()) {
			this.shutDown = true;
			TlsHandlers.shutdownOutput(this.channel);
		}
	}

	private void write(ByteBuf bytes, boolean last) {
		long weight = last ? takeWeight() : 0;
		this.pendingWrites++;
		this.channel.write(bytes).addListener((written) -> {
			this.pendingWrites--;
			this.progressAt = System.nanoTime();
			this.ended |= !written.isSuccess();
			release(weight);
		});
	}

	private long takeWeight() {
		long weight = this.collectedWeight;
		this.collectedWeight = 0;
		return weight;
	}

	private void release(long weight) {
		if (this.exchanges.sent(weight) || this.ended) {
			this.wake.run();
		}
	}

	/**
	 * Takes no further reply. Those already collected still leave.
	 */
	void end() {
		this.ended = true;
	}

	/**
	 * Closes the socket without the rest. Where a close ends a message, it resets, so
	 * that part of a reply cannot pass for the whole.
	 */
	void abort() {
		if (!isDone() && this.server.settings.protocol().endsAtClose() && this.channel.isOpen()) {
			this.channel.config().setOption(ChannelOption.SO_LINGER, 0);
		}
		discard();
		// From the first handler's place, which bypasses TLS's orderly close.
		if (this.channel.isOpen()) {
			this.channel.pipeline().firstContext().close();
		}
	}

	void discard() {
		end();
		this.writer.discard();
	}

	boolean isEnded() {
		return this.ended;
	}

	boolean isDone() {
		return this.ended && !isSending();
	}

	boolean isSending() {
		return this.pendingWrites > 0 || this.writer.size() > 0;
	}

	long progressAt() {
		return this.progressAt;
	}

	boolean anySent() {
		return this.anySent;
	}

	/**
	 * Whether the client sends one-way messages, whose loss it would never notice.
	 */
	boolean anyOneWay() {
		return this.anyOneWay;
	}

	/**
	 * Whether a reply is missing that the client may count, so that none can follow.
	 */
	boolean anyMissing() {
		return this.anyMissing;
	}

}
