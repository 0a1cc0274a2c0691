package dev.tcppool.protocol;

import java.nio.ByteBuffer;

/**
 * An id at a fixed place that the pool writes, one digit of some base to a byte.
 */
final class GeneratedIdField extends IdField implements Correlation.Generated {

	private final int base;

	private final int zero;

	GeneratedIdField(int offset, int length, int base, int zero) {
		super(offset, length);
		this.base = base;
		this.zero = zero;
	}

	@Override
	public long capacity() {
		// Capped so that a peer may parse any id as a signed 32-bit number.
		return (long) Math.min(Math.pow(this.base, this.length), Integer.MAX_VALUE);
	}

	@Override
	public void assign(byte[] request, long number) {
		long rest = number;
		for (int i = this.length - 1; i >= 0; i--) {
			request[this.offset + i] = (byte) (this.zero + rest % this.base);
			rest /= this.base;
		}
	}

	@Override
	public void restore(byte[] reply, Object id) {
		if (id instanceof ByteBuffer bytes) {
			bytes.get(0, reply, this.offset, this.length);
			return;
		}
		long rest = (Long) id;
		for (int i = this.length - 1; i >= 0; i--) {
			reply[this.offset + i] = (byte) rest;
			rest >>>= 8;
		}
	}

}
