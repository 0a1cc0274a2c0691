package dev.tcppool.interop;

import java.util.function.Function;

import com.solab.iso8583.IsoMessage;
import com.solab.iso8583.IsoType;
import com.solab.iso8583.MessageFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.ThrowingFunction;

import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.protocol.Correlation;

class Iso8583Recipe {

	private static final Logger log = LoggerFactory.getLogger(Iso8583Recipe.class);

	@Bean
	TcpPoolCustomizer bankProtocol(MessageFactory<IsoMessage> iso) {
		ThrowingFunction<byte[], IsoMessage> parse = (frame) -> iso.parseMessage(frame, 0);
		Function<byte[], Object> trace = (frame) -> parse.apply(frame).getField(11).toString();
		Function<String, byte[]> network = (code) -> {
			IsoMessage request = iso.newMessage(0x800);
			return request.setValue(70, code, IsoType.NUMERIC, 3).writeData();
		};
		return TcpPoolCustomizer.forService("bank", (pool) -> {
			pool.correlation(Correlation.of(trace, trace));
			pool.handshake((connection) -> {
				String code = parse.apply(connection.sendAndReceive(network.apply("001"))).getObjectValue(39);
				if (!"00".equals(code)) {
					throw new IllegalStateException("Sign-on refused with code " + code);
				}
			});
			pool.farewell((connection) -> connection.sendAndReceive(network.apply("002")));
			pool.heartbeatRequest(() -> network.apply("301"));
			// The host's own echo tests.
			pool.onPush((frame) -> parse.apply(frame).getType() == 0x800, (frame, host) -> {
				IsoMessage response = iso.createResponse(parse.apply(frame));
				return response.setValue(39, "00", IsoType.ALPHA, 2).writeData();
			});
			pool.onLateReply((frame, host) -> log.warn("Trace {} was answered late", trace.apply(frame)));
		});
	}

}
