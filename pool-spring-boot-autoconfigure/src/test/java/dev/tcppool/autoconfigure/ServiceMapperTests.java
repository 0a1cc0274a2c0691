package dev.tcppool.autoconfigure;

import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import dev.tcppool.TcpPoolBuilder;
import dev.tcppool.protocol.Correlation;
import dev.tcppool.protocol.Framing;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Checks which calls the properties make on a builder.
 */
class ServiceMapperTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			addresses=B:1, [::1]:2 ,                      | addresses [b:1, [::1]:2]
			timeout=1s                                    | timeout PT1S
			connect-timeout=1s                            | connectTimeout PT1S
			handshake-timeout=1s                          | handshakeTimeout PT1S
			drain-timeout=0                               | drainTimeout PT0S
			charset=latin1                                | charset ISO-8859-1
			one-way-replies=never                         | oneWayReplies NEVER
			load-balancer=LEAST_LATENCY                   | loadBalancer least-latency
			weights[0].address=a:1; weights[0].weight=2.5 | weight a:1 2.5
			weights[0].address=a:1                        | weight a:1 1.0
			zone=west                                     | zone west
			zone=off                                      | zone null
			subset-size=3                                 | subsetSize 3
			slow-start=1m                                 | slowStart PT1M
			wire-log=on                                   | wireLog true
			pool.min-per-instance=3                       | minPerInstance 3
			pool.max-per-instance=3                       | maxPerInstance 3
			pool.max-total=3                              | maxTotal 3
			mode=pipelined; pool.max-in-flight=3          | mode PIPELINED; maxInFlight 3
			pool.max-pending=3                            | maxPending 3
			pool.max-pending-size=2kb                     | maxPendingSize 2048
			pool.max-idle-time=none                       | maxIdleTime null
			pool.max-lifetime=1h                          | maxLifetime PT1H
			pool.max-uses=3                               | maxUses 3
			socket.keep-alive=off                         | keepAlive null
			socket.local-address=127.0.0.2                | localAddress /127.0.0.2
			discovery.refresh-interval=1s                 | refreshInterval PT1S
			discovery.empty-grace=1s                      | emptyGrace PT1S
			retry.max-attempts=5                          | maxAttempts 5
			retry.attempt-timeout=1s                      | attemptTimeout PT1S
			retry.idempotent=true                         | idempotent true
			framing.max-frame-size=1024                   | maxFrameSize 1024
			heartbeat.request=A; heartbeat.expect=B       | heartbeatRequest [65]; heartbeatExpect [66]
			heartbeat.request=A; heartbeat.interval=1s    | heartbeatRequest [65]; heartbeatInterval PT1S
			heartbeat.request=A; heartbeat.timeout=1s     | heartbeatRequest [65]; heartbeatTimeout PT1S
			heartbeat.request=A; heartbeat.framed=no      | heartbeatRequest [65]; heartbeatFramed false
			heartbeat.request=A; heartbeat.answered=no    | heartbeatRequest [65]; heartbeatAnswered false
			""")
	void onlyWhatIsSetReachesTheBuilder(String keys, String expected) {
		Map<String, Object[]> calls = calls(Contexts.from().orders(keys));
		calls.keySet().removeAll(List.of("onInstanceEvent", "instanceSource", "framing"));
		assertThat(calls.entrySet())
			.map((call) -> call.getKey() + " "
					+ Stream.of(call.getValue())
						.map((argument) -> Arrays.deepToString(new Object[] { argument }).replaceAll("^.|.$", ""))
						.collect(Collectors.joining(" ")))
			.containsExactlyInAnyOrder(expected.split("; "));
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			type=length                                      | 00000003 616263
			length.size=2; length.encoding=little-endian     | 0300 616263
			length.size=2; length.includes-header=true       | 0005 616263
			length.size=1; length.adjustment=1; end=hex:03   | 04 616263 03
			length.size=1; length.offset=1                   | 61 01 63
			length.size=2; length.encoding=ascii; start=L    | 4c 3033 616263
			length.size=2; length.encoding=bcd; length.adjustment=9 | 0012 616263
			type=lf                                          | 616263 0a
			type=crlf                                        | 616263 0d0a
			type=stx-etx                                     | 02 616263 03
			type=mllp                                        | 0b 616263 1c0d
			type=delimited; start=<; end=>                   | 3c 616263 3e
			type=fixed; size=3; end=text:0                   | 616263 30
			type=varint                                      | 03 616263
			type=until-close                                 | 616263
			""")
	void framingKeysShapeTheWire(String keys, String wire) {
		assertThat(wire(Contexts.from().properties(Contexts.prefixed(Contexts.ORDERS + "framing.", keys))))
			.isEqualTo(wire.replace(" ", ""));
	}

	@Test
	void anInheritedEndStaysWithTheTypeThatItWasWrittenFor() {
		Contexts settings = Contexts.from().yaml("tcp-pool.defaults.framing: { type: delimited, end: '>' }");
		assertThat(wire(settings.orders("framing.type=delimited"))).isEqualTo("6162633e");
		assertThat(wire(settings.orders("framing.type=length"))).isEqualTo("00000003616263");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			framing.type=length          | 00000a00
			correlation.encoding=ascii   | 00313000
			framing.type=lf              | 00313000
			""")
	void generatedIdsAreDigitsWhereABinaryOneCouldEndTheFrame(String key, String request) {
		Correlation.Generated ids = (Correlation.Generated) calls(Contexts.from()
			.orders("mode=multiplexed; correlation.offset=1; correlation.length=2; correlation.generate=true; " + key))
			.get("correlation")[0];
		byte[] payload = new byte[4];
		ids.assign(payload, 10);
		assertThat(HexFormat.of().formatHex(payload)).isEqualTo(request);
	}

	@Test
	void aServiceIdBeatsInheritedAddresses() {
		assertThat(calls(Contexts.from().properties("tcp-pool.defaults.addresses=a:1").orders("service-id=other")))
			.containsKey("instanceSource")
			.doesNotContainKey("addresses");
	}

	@Test
	void tlsNeedsNoBundle() {
		assertThat(calls(Contexts.from().orders("ssl.enabled=true; ssl.peer-name=bank"))).containsKeys("tls",
				"peerName");
	}

	private static String wire(Contexts settings) {
		Framing framing = (Framing) calls(settings).get("framing")[0];
		StringBuilder written = new StringBuilder();
		framing.encode("abc".getBytes(StandardCharsets.US_ASCII), new Framing.Output() {

			@Override
			public void write(int oneByte) {
				written.append(HexFormat.of().toHexDigits((byte) oneByte));
			}

			@Override
			public void write(byte[] bytes, int offset, int length) {
				written.append(HexFormat.of().formatHex(bytes, offset, offset + length));
			}

		});
		return written.toString();
	}

	private static Map<String, Object[]> calls(Contexts settings) {
		Map<String, Object[]> calls = new LinkedHashMap<>();
		TcpPoolBuilder builder = (TcpPoolBuilder) Proxy.newProxyInstance(TcpPoolBuilder.class.getClassLoader(),
				new Class<?>[] { TcpPoolBuilder.class }, (proxy, method, arguments) -> {
					if (method.getName().equals("name")) {
						return "orders";
					}
					calls.put(method.getName(), arguments);
					return proxy;
				});
		settings.applyTo(builder);
		return calls;
	}

}
