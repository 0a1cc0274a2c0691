package dev.tcppool.benchmarks.clients;

import java.nio.ByteBuffer;

import dev.tcppool.protocol.Framing;
import org.jspecify.annotations.Nullable;

/**
 * Sends a payload as Redis's {@code ECHO} command and reads the bulk string that answers
 * it.
 */
final class RedisEcho implements Framing, Framing.Decoder {

	private static final byte[] COMMAND = Job.bytes("*2\r\n$4\r\nECHO\r\n$");

	private static final byte[] CRLF = { '\r', '\n' };

	@Override
	public void encode(byte[] payload, Output out) {
		out.write(COMMAND);
		writeDigits(payload.length, out);
		out.write(CRLF);
		out.write(payload);
		out.write(CRLF);
	}

	private static void writeDigits(int number, Output out) {
		if (number >= 10) {
			writeDigits(number / 10, out);
		}
		out.write('0' + number % 10);
	}

	@Override
	public Decoder newDecoder(int maxFrameSize) {
		return this;
	}

	@Override
	public byte @Nullable [] decode(ByteBuffer in) {
		if (in.get() != '$') {
			throw new IllegalArgumentException("Redis did not answer with a bulk string");
		}
		int length = 0;
		for (byte digit; in.hasRemaining() && (digit = in.get()) != '\r';) {
			length = length * 10 + digit - '0';
		}
		if (in.remaining() < 1 + length + CRLF.length) {
			return null;
		}
		byte[] payload = new byte[length];
		in.position(in.position() + 1).get(payload).position(in.position() + CRLF.length);
		return payload;
	}

}
