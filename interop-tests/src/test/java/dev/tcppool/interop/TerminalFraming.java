package dev.tcppool.interop;

import dev.tcppool.protocol.Framing;
import dev.tcppool.protocol.Framings;

/**
 * STX, payload, ETX and a check byte: the XOR of the payload and ETX.
 */
final class TerminalFraming implements Framing {

	private static final Framing STX_ETX = Framings.stxEtx();

	@Override
	public void check(byte[] payload) {
		STX_ETX.check(payload);
	}

	@Override
	public void encode(byte[] payload, Output out) {
		STX_ETX.encode(payload, out);
		out.write(checkByte(payload));
	}

	@Override
	public Decoder newDecoder(int maxFrameSize) {
		Decoder stxEtx = STX_ETX.newDecoder(maxFrameSize);
		return (in) -> {
			byte[] payload = stxEtx.decode(in);
			if (payload == null || !in.hasRemaining()) {
				return null;
			}
			if (in.get() != checkByte(payload)) {
				throw new IllegalArgumentException("A frame's check byte is wrong");
			}
			return payload;
		};
	}

	private static byte checkByte(byte[] payload) {
		byte sum = 0x03;
		for (byte b : payload) {
			sum ^= b;
		}
		return sum;
	}

}
