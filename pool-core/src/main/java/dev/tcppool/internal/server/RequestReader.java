package dev.tcppool.internal.server;

import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.BiConsumer;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.FrameReader;
import dev.tcppool.internal.transport.Reactor;

/**
 * The incoming half of a connection: turns bytes into exchanges while there is room.
 */
final class RequestReader {

	private final ServerSettings settings;

	private final Reactor clock;

	private final ExchangeQueue exchanges;

	private final BiConsumer<DropReason, String> onDrop;

	private final RequestMemory.Claim memory;

	/** Collects replies, which may make room. */
	private final Runnable afterEach;

	/** Null once no further frame is decoded. Input is then read and thrown away. */
	private @Nullable FrameReader reader;

	boolean peerDone;

	private boolean cleanEnd;

	private int undecrypted;

	boolean held;

	private boolean paused;

	boolean midFrame;

	private long frameStartedAt;

	/** From now on requests are only counted. */
	private boolean discarding;

	/** Whether the rest is read at once, without regard to the memory of others. */
	boolean cut;

	private long discarded;

	RequestReader(ServerSettings settings, Reactor clock, ExchangeQueue exchanges, RequestMemory.Claim memory,
			Runnable afterEach, BiConsumer<DropReason, String> onDrop) {
		this.settings = settings;
		this.clock = clock;
		this.exchanges = exchanges;
		this.onDrop = onDrop;
		this.memory = memory;
		this.afterEach = afterEach;
		this.reader = settings.wire.newReader();
	}

	/**
	 * Decides how much to read from a socket that has input.
	 */
	int readSize(int wanted) {
		return (this.reader == null || this.cut) ? wanted : this.memory.readSize(wanted, this.reader.buffered());
	}

	void feed(ByteBuffer bytes) {
		if (this.reader != null) {
			this.reader.feed(bytes);
		}
	}

	/**
	 * Takes requests until the input or the room runs out, and copies the rest.
	 */
	void take() {
		FrameReader reader = this.reader;
		byte[] frame;
		while (reader != null && hasRoom() && (frame = next(reader)) != null) {
			this.midFrame = false;
			add(reader, frame);
			this.memory.frameEnded();
			this.afterEach.run();
		}
		if (this.reader != null) {
			keepRest(this.reader);
		}
		this.memory.publish((this.reader != null) ? this.reader.held() : 0);
	}

	private boolean hasRoom() {
		this.paused = !this.discarding && !this.memory.mustFinish() && (this.held || !this.exchanges.hasRoom());
		return !this.paused;
	}

	private byte @Nullable [] next(FrameReader reader) {
		try {
			byte[] frame = isEnded() ? null : reader.next();
			if (frame == null && this.peerDone && !isEnded()) {
				frame = last(reader);
			}
			return frame;
		}
		catch (Throwable ex) {
			// After an Error too, the decoder may have passed over a request.
			refuse(DropReason.BAD_FRAME, Printable.failure(ex));
			return null;
		}
	}

	private byte @Nullable [] last(FrameReader reader) {
		byte[] frame = this.cleanEnd ? reader.last() : null;
		int rest = reader.buffered() + this.undecrypted;
		if (frame == null && rest > 0) {
			refuse(DropReason.UNFINISHED_FRAME, "its input ended " + Printable.count(rest, "byte")
					+ " into a frame, which may be cut short and so is not handled");
		}
		end();
		return frame;
	}

	private void add(FrameReader reader, byte[] frame) {
		WireFormat wire = this.settings.wire;
		boolean heartbeat = wire.isHeartbeat(reader, frame);
		if (this.discarding) {
			this.discarded += heartbeat ? 0 : 1;
		}
		else if (!heartbeat) {
			this.exchanges.add(frame);
		}
		else if (wire.pong() != null) {
			this.exchanges.addHeartbeat(wire.pong());
		}
	}

	private void keepRest(FrameReader reader) {
		reader.keepRest();
		if (reader.buffered() == 0) {
			// What had filled the buffer may have been padding.
			this.memory.frameEnded();
		}
		if (this.discarding && !this.cut && this.memory.isInLine()) {
			// A client that was turned away could keep the others waiting behind it.
			refuse(DropReason.UNFINISHED_FRAME,
					"its session is closed, and max-buffered-size has no room to count what it still sends");
			return;
		}
		this.paused |= this.memory.isWaiting() && !this.cut;
		// The time that the server itself does not read is not the client's.
		boolean midFrame = !this.paused && reader.buffered() > 0;
		if (midFrame && !this.midFrame) {
			this.frameStartedAt = this.clock.nanoTime();
		}
		this.midFrame = midFrame;
	}

	boolean isFrameOverdue(long now) {
		return this.midFrame && now - this.frameStartedAt > this.settings.frameTimeout;
	}

	void giveUpFrame() {
		refuse(DropReason.FRAME_TIMEOUT, "a frame is unfinished after frame-timeout, at "
				+ Objects.requireNonNull(this.reader).buffered() + " bytes. Do both ends use the same framing?");
	}

	private void refuse(DropReason reason, String detail) {
		end();
		this.onDrop.accept(reason, detail);
	}

	/**
	 * Notes that no more bytes will come.
	 * @param clean false if the stream broke off, so that its rest is no message
	 * @param undecrypted the bytes of a TLS record that it ended in
	 */
	void inputEnded(boolean clean, int undecrypted) {
		if (!this.peerDone) {
			this.peerDone = true;
			this.cleanEnd = clean;
			this.undecrypted = undecrypted;
		}
	}

	/**
	 * Leaves further requests unread, or takes them again.
	 */
	void hold(boolean held) {
		this.held = held;
	}

	void end() {
		this.reader = null;
		this.midFrame = false;
		this.memory.frameEnded();
		this.memory.publish(0);
	}

	/**
	 * Counts further requests in place of handling them.
	 */
	void discard() {
		this.discarding = true;
	}

	/**
	 * Counts further requests, and no longer waits for memory to read them.
	 */
	void cut() {
		discard();
		this.cut = true;
	}

	/**
	 * Gives the requests that were counted since the last call.
	 */
	long takeDiscarded() {
		long discarded = this.discarded;
		this.discarded = 0;
		return discarded;
	}

	/**
	 * Whether a further request could still be handled.
	 */
	boolean isOpen() {
		return !isEnded() && !this.discarding;
	}

	boolean isEnded() {
		return this.reader == null;
	}

	boolean isPaused() {
		return this.paused && !isEnded();
	}

}
