package dev.tcppool.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;

import dev.tcppool.Tls;
import dev.tcppool.protocol.Framings;
import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.Client;
import dev.tcppool.testing.ProxyHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Who gets in: {@code allow} and {@code proxy-protocol.from}. The addresses of other
 * networks appear only inside headers.
 */
class ServerAdmissionTests extends ServerFixture {

	private static final String ALLOWED = "192.0.2.7";

	private void startBehindProxy() {
		start(ECHO, (builder) -> builder.proxyProtocolFrom("127.0.0.1").allow("192.0.2.0/24", "2001:db8::/32"));
	}

	@Test
	void aPeerThatIsNotAllowedIsClosedCountedAndLoggedOnce(CapturedLog log) throws IOException {
		start(ECHO, (builder) -> builder.allow("192.0.2.0/24"));
		for (int i = 0; i < 5; i++) {
			assertThat(connect().isCut()).isTrue();
		}
		assertThat(dropped(Drop.NOT_ALLOWED)).isEqualTo(5);
		assertThat(this.server.snapshot().accepted()).isZero();
		assertThat(log).containsOnlyOnce("the setting 'allow' does not include its address");
	}

	@ParameterizedTest
	@CsvSource({ "1, 192.0.2.7, true", "2, 192.0.2.7, true", "1, 2001:db8::1, true", "2, 2001:db8::1, true",
			"1, ::ffff:192.0.2.7, true", "2, ::ffff:192.0.2.7, true", "1, 192.0.3.7, false", "2, 192.0.3.7, false",
			"2, 2001:db9::1, false", "2, ::ffff:192.0.3.7, false" })
	void allowAppliesToTheClientThatTheHeaderNames(int version, String address, boolean allowed) throws IOException {
		startBehindProxy();
		Client client = connect()
			.write(ProxyHeaders.join(ProxyHeaders.from(version, address), Client.frame(Client.bytes("first"))));
		if (allowed) {
			assertThat(client.receive()).isEqualTo("first");
			assertThat(client.call("second")).isEqualTo("second");
		}
		else {
			assertThat(client.isCut()).isTrue();
		}
		assertThat(dropped(Drop.NOT_ALLOWED)).isEqualTo(allowed ? 0 : 1);
	}

	@ParameterizedTest
	@ValueSource(ints = { 1, 2 })
	void aHeaderMayArriveByteByByte(int version) throws IOException {
		startBehindProxy();
		Client client = connect();
		for (byte each : ProxyHeaders.from(version, ALLOWED)) {
			client.write(new byte[] { each });
			// Another client's round trip gives the server time to read it.
			connect().write(ProxyHeaders.local()).call("meanwhile");
		}
		assertThat(client.call("hello")).isEqualTo("hello");
	}

	@ParameterizedTest
	@EnumSource(Threading.class)
	void messagesAndACloseRightBehindTheHeaderAreAllHandled(Threading threading) throws IOException {
		List<String> handled = new CopyOnWriteArrayList<>();
		start(TcpHandler.text((line) -> {
			handled.add(line);
			return null;
		}), (builder) -> builder.threading(threading).framing(Framings.lf()).proxyProtocolFrom("127.0.0.0/8"));
		connect()
			.write(ProxyHeaders.join(ProxyHeaders.from(2, ALLOWED),
					Client.bytes(String.join("\n", numbers(3000)) + "\n")))
			.close();
		await().until(() -> handled.size() == 3000 && this.server.snapshot().connections() == 0);
		assertThat(handled).containsExactly(numbers(3000));
	}

	@Test
	void theHeaderComesBeforeTls() throws IOException {
		Authority authority = new Authority("ours");
		Tls tls = new Tls(authority.trustedBy(authority.issue("localhost")));
		start(ECHO, (builder) -> builder.proxyProtocolFrom("127.0.0.1").tls(() -> tls));
		Socket plain = connect().write(ProxyHeaders.from(2, ALLOWED)).socket;
		Client client = new Client(
				authority.trustedBy(null).getSocketFactory().createSocket(plain, "localhost", plain.getPort(), true));
		assertThat(client.call("hello")).isEqualTo("hello");
	}

	@Test
	void aHeaderFromAnyoneElseIsNeverBelieved() throws IOException {
		start(ECHO, (builder) -> builder.proxyProtocolFrom("192.0.2.1").allow(ALLOWED));
		assertThat(connect().isCut()).isTrue();
		this.server.stop();
		start(ECHO, (builder) -> builder.proxyProtocolFrom("192.0.2.1").framing(Framings.crlf()));
		String header = "PROXY TCP4 192.0.2.7 192.0.2.7 4711 443\r\n";
		assertThat(connect().exchangeRaw(header)).isEqualTo(header);
	}

	@Test
	void aProxysHealthChecksPassWithoutBeingAllowedOrCounted() throws IOException {
		startBehindProxy();
		connect().close();
		assertThat(connect().write(ProxyHeaders.local()).call("two")).isEqualTo("two");
		Client one = connect();
		one.write(Client.bytes("PROXY TCP4 127.0.0.1 127.0.0.1 " + one.socket.getLocalPort() + " 443\r\n"));
		assertThat(one.call("one")).isEqualTo("one");
		this.server.stop();
		assertThat(this.server.snapshot().dropped().values()).containsOnly(0L);
	}

	@Test
	void aClientOfUnknownAddressDoesNotGetPastAllow() throws IOException {
		startBehindProxy();
		assertThat(connect().write(Client.bytes("PROXY UNKNOWN\r\n")).isCut()).isTrue();
		assertThat(connect().write(ProxyHeaders.two(0x21, 0, new byte[0])).isCut()).isTrue();
		assertThat(dropped(Drop.NOT_ALLOWED)).isEqualTo(2);
	}

	@Test
	void aProxyWithoutAValidHeaderIsRefusedAtOnce() throws IOException {
		start(ECHO, (builder) -> builder.proxyProtocolFrom("127.0.0.1").handshakeTimeout(SHORT.multipliedBy(1000)));
		byte[] whole = ProxyHeaders.from(2, ALLOWED);
		List<byte[]> bad = List.of(Client.bytes("GET / HTTP/1.1\r\n"), Client.bytes("x".repeat(200)),
				Client.bytes("PROXY TCP4 localhost localhost 1 2\r\n"), ProxyHeaders.two(0x21, 0x11, new byte[3]),
				ProxyHeaders.two(0x21, 0x11, new byte[8000]), Client.bytes("PROXY TCP6 ::192.0.2.7 ::1 1 2\r\n"));
		for (byte[] bytes : bad) {
			assertThat(connect().write(bytes).isCut()).isTrue();
		}
		connect().write(Arrays.copyOf(whole, whole.length - 1)).close();
		await().until(() -> dropped(Drop.PROXY_HEADER) == bad.size() + 1);
		assertThat(this.server.snapshot().accepted()).isZero();
	}

	@Test
	void damagedHeadersLeaveNothingBehindHoweverTheirConnectionsEnd() throws IOException {
		start(ECHO, (builder) -> builder.proxyProtocolFrom("127.0.0.1"));
		// Addresses, an ALPN extension, and one for TLS with another inside it.
		byte[] two = ProxyHeaders.two(0x21, 0x11, HexFormat.of()
			.parseHex("C0000207C0000207126701BB" + "0100026832" + "20000B0100000000210003312E33" + "0400020000"));
		Random random = new Random(1);
		for (int i = 0; i < 600; i++) {
			byte[] header = (i % 4 == 0) ? ProxyHeaders.from(1, ALLOWED) : two.clone();
			header[12 + random.nextInt(header.length - 12)] = (byte) (random.nextInt(5) * 8);
			try (Client client = new Client(this.server.port())) {
				client.write(Arrays.copyOf(header, header.length + random.nextInt(24) - 4));
				client.socket.setSoLinger(random.nextInt(3) == 0, 0);
			}
		}
		assertThat(connect().write(two).call("hello")).isEqualTo("hello");
		await().until(() -> this.server.snapshot().connections() == 1);
		assertThat(dropped(Drop.PROXY_HEADER)).isPositive();
	}

	@Test
	void aSilentProxyIsClosedAfterTheHandshakeTimeout() throws IOException {
		start(ECHO, (builder) -> builder.proxyProtocolFrom("127.0.0.1").handshakeTimeout(SHORT));
		assertThat(connect().isCut()).isTrue();
		assertThat(dropped(Drop.PROXY_HEADER)).isOne();
	}

	@Test
	void connectionsWithoutTheirHeaderCountAgainstTheLimitAndEndWithAStop() throws Exception {
		start(ECHO,
				(builder) -> builder.proxyProtocolFrom("127.0.0.1")
					.maxConnections(2)
					.handshakeTimeout(SHORT.multipliedBy(1000)));
		List<Client> silent = List.of(connect(), connect());
		assertThat(connect().isCut()).isTrue();
		assertThat(dropped(Drop.MAX_CONNECTIONS)).isOne();
		Future<?> stopped = stopInBackground();
		for (Client client : silent) {
			assertThat(client.isCut()).isTrue();
		}
		stopped.get();
	}

	@Test
	void anAllowedPeerConnectsDirectlyBesideAProxy() throws IOException {
		start(ECHO, (builder) -> builder.proxyProtocolFrom("192.0.2.1")
			.allow(InetAddress.getLoopbackAddress().getHostAddress()));
		assertThat(connect().call("hello")).isEqualTo("hello");
	}

}
