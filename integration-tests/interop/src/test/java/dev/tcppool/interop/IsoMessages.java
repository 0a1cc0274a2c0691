package dev.tcppool.interop;

import java.util.Map;

import com.solab.iso8583.IsoMessage;
import com.solab.iso8583.IsoType;
import com.solab.iso8583.MessageFactory;
import com.solab.iso8583.impl.SimpleTraceGenerator;
import com.solab.iso8583.parse.FieldParseInfo;

/**
 * The layout of the ISO 8583 hosts in these tests.
 */
final class IsoMessages {

	private IsoMessages() {
	}

	static MessageFactory<IsoMessage> factory() {
		MessageFactory<IsoMessage> iso = new MessageFactory<>();
		iso.setTraceNumberGenerator(new SimpleTraceGenerator(1));
		for (int type : new int[] { 0x200, 0x210, 0x220, 0x230, 0x420, 0x421, 0x422, 0x430, 0x432, 0x620, 0x630, 0x644,
				0x800, 0x810 }) {
			iso.setParseMap(type,
					Map.of(4, field(IsoType.NUMERIC, 12), 11, field(IsoType.NUMERIC, 6), 39, field(IsoType.ALPHA, 2),
							41, field(IsoType.ALPHA, 8), 48, field(IsoType.LLLVAR, 0), 70, field(IsoType.NUMERIC, 3)));
		}
		return iso;
	}

	static IsoMessage message(int type, int trace, String terminal) {
		return new MessageFactory<>().newMessage(type)
			.setValue(11, trace, IsoType.NUMERIC, 6)
			.setValue(41, terminal, IsoType.ALPHA, 8);
	}

	private static FieldParseInfo field(IsoType type, int length) {
		return FieldParseInfo.getInstance(type, length, "US-ASCII", false);
	}

}
