package dev.tcppool.autoconfigure;

import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

import dev.tcppool.Mode;
import dev.tcppool.OneWayReplies;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.balance.LoadBalancers;
import dev.tcppool.internal.settings.FixedSettings;
import dev.tcppool.protocol.Correlation;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

import org.springframework.cloud.client.discovery.DiscoveryClient;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * What a service's properties make of its pool.
 */
class ServiceSettingsTests {

	static Stream<Arguments> keysAndTheirBuilderCalls() {
		return Stream.of(same("addresses=B:1, [::1]:2 ,", (pool) -> pool.addresses("b:1", "[::1]:2")),
				same("timeout=1s", (pool) -> pool.timeout(Duration.ofSeconds(1))),
				same("connect-timeout=20ms", (pool) -> pool.connectTimeout(Duration.ofMillis(20))),
				same("handshake-timeout=PT1S", (pool) -> pool.handshakeTimeout(Duration.ofSeconds(1))),
				same("drain-timeout=0", (pool) -> pool.drainTimeout(Duration.ZERO)),
				same("charset=latin1", (pool) -> pool.charset(StandardCharsets.ISO_8859_1)),
				same("one-way-replies=never", (pool) -> pool.oneWayReplies(OneWayReplies.NEVER)),
				same("load-balancer=LEAST_LATENCY", (pool) -> pool.loadBalancer(LoadBalancers.leastLatency())),
				same("weights[0].address=a:1; weights[0].weight=2.5", (pool) -> pool.weight("a:1", 2.5)),
				same("weights[0].address=a:1", (pool) -> pool.weight("a:1", 1)),
				same("zone=west", (pool) -> pool.zone("west")), same("subset-size=3", (pool) -> pool.subsetSize(3)),
				same("slow-start=1m", (pool) -> pool.slowStart(Duration.ofMinutes(1))),
				same("wire-log=on", (pool) -> pool.wireLog(true)),
				same("pool.min-per-instance=3", (pool) -> pool.minPerInstance(3)),
				same("pool.max-per-instance=3", (pool) -> pool.maxPerInstance(3)),
				same("pool.max-total=3", (pool) -> pool.maxTotal(3)),
				same("mode=pipelined; pool.max-in-flight=3", (pool) -> pool.mode(Mode.PIPELINED).maxInFlight(3)),
				same("pool.max-pending=3", (pool) -> pool.maxPending(3)),
				same("pool.max-pending-size=2kb", (pool) -> pool.maxPendingSize(2048)),
				same("pool.max-idle-time=none", (pool) -> pool.maxIdleTime(null)),
				same("pool.max-lifetime=1h", (pool) -> pool.maxLifetime(Duration.ofHours(1))),
				same("pool.max-uses=3", (pool) -> pool.maxUses(3)),
				same("socket.keep-alive=off", (pool) -> pool.keepAlive(null)),
				same("socket.local-address=127.0.0.1",
						(pool) -> pool.localAddress(new InetSocketAddress("127.0.0.1", 0).getAddress())),
				same("discovery.refresh-interval=1d", (pool) -> pool.refreshInterval(Duration.ofDays(1))),
				same("discovery.empty-grace=1s", (pool) -> pool.emptyGrace(Duration.ofSeconds(1))),
				same("retry.max-attempts=5", (pool) -> pool.maxAttempts(5)),
				same("retry.attempt-timeout=1s", (pool) -> pool.attemptTimeout(Duration.ofSeconds(1))),
				same("retry.idempotent=true", (pool) -> pool.idempotent(true)),
				same("framing.max-frame-size=1024", (pool) -> pool.maxFrameSize(1024)),
				same("heartbeat.request=A; heartbeat.expect=B; heartbeat.interval=1s; heartbeat.timeout=2s",
						(pool) -> pool.heartbeatRequest(new byte[] { 'A' })
							.heartbeatExpect(new byte[] { 'B' })
							.heartbeatInterval(Duration.ofSeconds(1))
							.heartbeatTimeout(Duration.ofSeconds(2))),
				same("heartbeat.request=A; heartbeat.framed=no; heartbeat.answered=no",
						(pool) -> pool.heartbeatRequest(new byte[] { 'A' })
							.heartbeatFramed(false)
							.heartbeatAnswered(false)));
	}

	@ParameterizedTest(name = "{0}")
	@MethodSource("keysAndTheirBuilderCalls")
	void aKeyGivesThePoolWhatTheBuilderWould(String keys, TcpPoolCustomizer builder) {
		assertThat(Contexts.effect(Contexts.from().orders(keys).service("orders")))
			.isEqualTo(Contexts.effect(Contexts.from().service("orders", builder)))
			.isNotEqualTo(Contexts.effect(Contexts.from().service("orders")));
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
		String defaults = "tcp-pool.defaults.framing: { type: delimited, end: '>' }";
		assertThat(wire(Contexts.from().yaml(defaults).orders("framing.type=delimited"))).isEqualTo("6162633e");
		assertThat(wire(Contexts.from().yaml(defaults).orders("framing.type=length"))).isEqualTo("00000003616263");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			framing.type=length          | 00000a00
			correlation.encoding=ascii   | 00313000
			framing.type=lf              | 00313000
			""")
	void generatedIdsAreDigitsWhereABinaryOneCouldEndTheFrame(String key, String request) {
		Correlation.Generated ids = (Correlation.Generated) Contexts.from()
			.orders("mode=multiplexed; correlation.offset=1; correlation.length=2; correlation.generate=true; " + key)
			.service("orders").fixed.correlation;
		byte[] payload = new byte[4];
		ids.assign(payload, 10);
		assertThat(HexFormat.of().formatHex(payload)).isEqualTo(request);
	}

	@Test
	void aServiceIdBeatsInheritedAddresses() {
		try (ScriptedServer listed = Contexts.answering("listed"); ScriptedServer fixed = Contexts.answering("fixed")) {
			Contexts.from()
				.properties("tcp-pool.defaults.addresses=" + fixed.address())
				.orders("service-id=other")
				.runner()
				.withBean(DiscoveryClient.class,
						() -> Contexts.registry((id) -> id.equals("other") ? List.of(listed) : List.of()))
				.run((context) -> assertThat(context.getBean(PooledTcpTemplate.class).sendAndReceive("?"))
					.isEqualTo("listed"));
		}
	}

	@Test
	void tlsNeedsNoBundle() {
		FixedSettings settings = Contexts.from().orders("ssl.enabled=true; ssl.peer-name=bank").service("orders").fixed;
		assertThat(settings.tls.get().context().getProtocol()).isEqualTo("Default");
		assertThat(settings.peerName).isEqualTo("bank");
	}

	/** Gives all that a server reads of the one-way message "abc". */
	private static String wire(Contexts settings) {
		CompletableFuture<byte[]> read = new CompletableFuture<>();
		try (ScriptedServer server = ScriptedServer.start((peer) -> read.complete(peer.in().readAllBytes()))) {
			settings.orders("addresses=" + server.address() + "; one-way-replies=never; pool.min-per-instance=0")
				.runner()
				.run((context) -> context.getBean(PooledTcpTemplate.class).send("abc"));
			return HexFormat.of().formatHex(AbstractPoolTests.result(read));
		}
	}

	private static Arguments same(String keys, TcpPoolCustomizer builder) {
		return Arguments.of(keys, builder);
	}

}
