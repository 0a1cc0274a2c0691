package dev.tcppool.transport;

import java.util.ArrayList;
import java.util.List;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;

import dev.tcppool.protocol.Framing;

/**
 * Collects one connection's outgoing frames, so that a burst leaves in one write.
 */
public final class FrameWriter implements Framing.Output {

	/** Small enough for Netty to pool; a larger frame is spread over several buffers. */
	private static final int MAX_CHUNK = 128 * 1024;

	private static final int MIN_CHUNK = 256;

	private static final int HEADER_GUESS = 32;

	private final List<ByteBuf> chunks = new ArrayList<>(2);

	private ByteBuf tail = Unpooled.EMPTY_BUFFER;

	private int size;

	private int expected;

	/**
	 * Refuses a payload that may not be sent.
	 * @param framing the framing
	 * @param maxFrameSize the largest payload
	 * @param payload the payload
	 * @throws IllegalArgumentException with the reason
	 */
	public static void check(Framing framing, int maxFrameSize, byte[] payload) {
		if (payload.length > maxFrameSize) {
			throw new IllegalArgumentException(
					"a payload of " + payload.length + " bytes exceeds framing.max-frame-size of " + maxFrameSize);
		}
		framing.check(payload);
	}

	/**
	 * Adds one frame, or nothing at all if the framing throws.
	 * @param framing the framing
	 * @param payload a payload that passed {@link #check}
	 */
	public void append(Framing framing, byte[] payload) {
		int before = this.size;
		this.expected = Math.max(this.expected, before + payload.length + HEADER_GUESS);
		boolean whole = false;
		try {
			framing.encode(payload, this);
			whole = true;
		}
		finally {
			if (!whole) {
				truncate(before);
			}
		}
	}

	@Override
	public void write(int oneByte) {
		if (!this.tail.isWritable()) {
			addChunk();
		}
		this.tail.writeByte(oneByte);
		this.size++;
	}

	@Override
	public void write(byte[] bytes, int offset, int length) {
		int done = 0;
		while (done < length) {
			if (!this.tail.isWritable()) {
				addChunk();
			}
			int count = Math.min(length - done, this.tail.writableBytes());
			this.tail.writeBytes(bytes, offset + done, count);
			this.size += count;
			done += count;
		}
	}

	public int size() {
		return this.size;
	}

	/**
	 * Hands over all that was collected, in order.
	 * @param sink takes the buffers and must release them
	 */
	public void drainTo(Sink sink) {
		// The next burst is likely to be as large as this one.
		this.expected = this.size;
		this.size = 0;
		this.tail = Unpooled.EMPTY_BUFFER;
		int count = this.chunks.size();
		for (int i = 0; i < count; i++) {
			sink.accept(this.chunks.get(i), i == count - 1);
		}
		this.chunks.clear();
	}

	public void discard() {
		truncate(0);
	}

	private void addChunk() {
		int wanted = Math.max(this.expected - this.size, this.size);
		this.tail = ByteBufAllocator.DEFAULT.directBuffer(Math.max(MIN_CHUNK, Math.min(wanted, MAX_CHUNK)));
		this.chunks.add(this.tail);
	}

	private void truncate(int newSize) {
		while (!this.chunks.isEmpty() && this.size - this.tail.writerIndex() >= newSize) {
			this.size -= this.tail.writerIndex();
			this.chunks.remove(this.chunks.size() - 1).release();
			this.tail = this.chunks.isEmpty() ? Unpooled.EMPTY_BUFFER : this.chunks.get(this.chunks.size() - 1);
		}
		this.tail.writerIndex(this.tail.writerIndex() - (this.size - newSize));
		this.size = newSize;
	}

	/**
	 * Takes a writer's buffers.
	 */
	@FunctionalInterface
	public interface Sink {

		void accept(ByteBuf bytes, boolean last);

	}

}
