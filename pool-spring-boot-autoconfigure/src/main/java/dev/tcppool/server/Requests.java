package dev.tcppool.server;

import java.nio.ByteBuffer;
import java.util.function.BiConsumer;

import org.jspecify.annotations.Nullable;

import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.transport.FrameReader;
import dev.tcppool.transport.Printable;

/**
 * The incoming half of a connection: turns bytes into exchanges while there is room.
 */
final class Requests {

	/** A remainder up to the size of one read is never refused for lack of memory. */
	private static final int SMALL = 64 * 1024;

	private final Settings settings;

	private final Exchanges exchanges;

	private final BiConsumer<Drop, String> onDrop;

	private final Share unfinished;

	/** Null once no further request is taken. Input is then read and thrown away. */
	private @Nullable FrameReader reader;

	private boolean peerDone;

	private boolean cleanEnd;

	private boolean held;

	private boolean paused;

	private boolean midFrame;

	private long frameStartedAt;

	Requests(Listener server, Exchanges exchanges, BiConsumer<Drop, String> onDrop) {
		this.settings = server.settings;
		this.exchanges = exchanges;
		this.onDrop = onDrop;
		this.unfinished = new Share(server.unfinishedBytes);
	}

	void open() {
		this.reader = this.settings.protocol().newReader();
	}

	void feed(ByteBuffer bytes) {
		if (this.reader != null) {
			this.reader.feed(bytes);
		}
	}

	/**
	 * Takes requests until the input or the room runs out, and copies the rest.
	 * @param afterEach collects replies, which may make room
	 */
	void take(Runnable afterEach, long now) {
		FrameReader reader = this.reader;
		if (reader == null) {
			return;
		}
		byte[] frame;
		while (hasRoom() && (frame = next(reader)) != null) {
			this.midFrame = false;
			add(reader, frame);
			afterEach.run();
		}
		if (this.reader != null) {
			keepRest(reader, now);
		}
	}

	private boolean hasRoom() {
		this.paused = this.held || !this.exchanges.hasRoom();
		return !this.paused;
	}

	private byte @Nullable [] next(FrameReader reader) {
		try {
			byte[] frame = isEnded() ? null : reader.next();
			if (frame == null && this.peerDone && !isEnded()) {
				frame = this.cleanEnd ? reader.last() : null;
				end();
			}
			return frame;
		}
		catch (Throwable ex) {
			// After an Error too, the decoder may have passed over a request.
			refuse(Drop.BAD_FRAME, Printable.failure(ex));
			return null;
		}
	}

	private void add(FrameReader reader, byte[] frame) {
		Protocol protocol = this.settings.protocol();
		if (!protocol.isHeartbeat(reader, frame)) {
			this.exchanges.add(frame);
			return;
		}
		byte[] reply = protocol.heartbeatReply();
		if (reply != null) {
			this.exchanges.addAnswered(reply);
		}
	}

	private void keepRest(FrameReader reader, long now) {
		reader.keepRest();
		// The time that the server itself does not read is not the client's.
		boolean midFrame = !this.paused && reader.buffered() > 0;
		if (midFrame && !this.midFrame) {
			this.frameStartedAt = now;
		}
		this.midFrame = midFrame;
		boolean grew = reader.buffered() > this.unfinished.own();
		this.unfinished.set(reader.buffered());
		long limit = this.settings.limits().bufferedSize();
		if (midFrame && grew && reader.buffered() > SMALL
				&& this.unfinished.total() + this.exchanges.excess() > limit + SMALL) {
			refuse(Drop.MAX_BUFFERED_SIZE, "requests fill max-buffered-size of " + limit + " bytes");
		}
	}

	void checkFrameTime(long now) {
		if (this.midFrame && now - this.frameStartedAt > this.settings.timeouts().frame()) {
			refuse(Drop.FRAME_TIMEOUT, "a frame is unfinished after frame-timeout, at " + this.unfinished.own()
					+ " bytes. Do both ends use the same framing?");
		}
	}

	private void refuse(Drop reason, String detail) {
		end();
		this.onDrop.accept(reason, detail);
	}

	/**
	 * Notes that no more bytes will come.
	 * @param clean false if the stream broke off, so that its rest is no message
	 */
	void peerDone(boolean clean) {
		if (!this.peerDone) {
			this.peerDone = true;
			this.cleanEnd = clean;
		}
	}

	/**
	 * Leaves further requests unread, or takes them again.
	 */
	void hold(boolean held) {
		this.held = held;
	}

	boolean isHeld() {
		return this.held;
	}

	void end() {
		this.reader = null;
		this.midFrame = false;
		this.unfinished.set(0);
	}

	boolean isEnded() {
		return this.reader == null;
	}

	boolean isPeerDone() {
		return this.peerDone;
	}

	boolean isPaused() {
		return this.paused && !isEnded();
	}

	boolean isMidFrame() {
		return this.midFrame;
	}

}
