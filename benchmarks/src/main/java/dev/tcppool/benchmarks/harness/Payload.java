package dev.tcppool.benchmarks.harness;

import java.util.Arrays;

/**
 * One caller's request. It is all letters, so every framing carries it, and no two calls
 * of a round have the same one.
 */
public final class Payload {

	static final int MIN_SIZE = 16;

	private final byte[] bytes;

	private int sequence;

	public Payload(int caller, int size) {
		this.bytes = new byte[size];
		for (int i = 0; i < size; i++) {
			this.bytes[i] = (byte) ('A' + i % 23);
		}
		stamp(0, caller);
	}

	/**
	 * Makes the next request.
	 * @return the same array each time
	 */
	public byte[] next() {
		stamp(8, ++this.sequence);
		return this.bytes;
	}

	public boolean isEchoedBy(byte[] reply) {
		return Arrays.equals(this.bytes, reply);
	}

	private void stamp(int offset, int number) {
		for (int i = 0; i < 8; i++) {
			this.bytes[offset + i] = (byte) ('a' + ((number >>> (4 * i)) & 15));
		}
	}

}
