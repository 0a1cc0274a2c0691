package dev.tcppool.server;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;

import io.netty.handler.ssl.OpenSslSession;
import io.netty.pkitesting.X509Bundle;
import io.netty.util.ReferenceCountUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;
import dev.tcppool.protocol.Framings;
import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.Client;
import dev.tcppool.testing.HangingTrust;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

/**
 * TLS and mutual TLS, with the JDK's sockets as clients.
 */
class ServerTlsTests extends ServerFixture {

	private static final Authority AUTHORITY = new Authority("ours");

	private static final Tls SERVER = AUTHORITY.tls(AUTHORITY.issue("localhost"));

	private void startTls(TcpHandler handler, Consumer<TcpServerBuilder> settings) {
		start(handler, (builder) -> settings.accept(builder.tlsEngine(engine()).tls(() -> SERVER)));
	}

	private Client connect(String protocol, X509Bundle identity) throws IOException {
		return wrap(new Socket(InetAddress.getLoopbackAddress(), this.server.port()), protocol, identity);
	}

	private Client wrap(Socket plain, String protocol, X509Bundle identity) throws IOException {
		return secure(plain, protocol, AUTHORITY.trustedBy(identity));
	}

	private Client secure(Socket plain, String protocol, SSLContext context) throws IOException {
		SSLSocket socket = (SSLSocket) context.getSocketFactory()
			.createSocket(plain, "localhost", plain.getPort(), true);
		socket.setEnabledProtocols(new String[] { protocol });
		Client client = new Client(socket);
		this.clients.add(client);
		return client;
	}

	TlsEngine engine() {
		return TlsEngine.JDK;
	}

	@ParameterizedTest
	@CsvSource({ "TLSv1.3, MAIN_SUB", "TLSv1.2, MAIN_SUB", "TLSv1.3, SINGLE" })
	void pipelinedRequestsAreAnsweredAndAClosedConnectionIsForgotten(String protocol, Threading threading)
			throws Exception {
		startTls(ECHO, (builder) -> builder.threading(threading).maxInFlightPerConnection(16));
		Client client = connect(protocol, null).send(numbers(3000));
		assertThat(client.receive(3000)).containsExactly(numbers(3000));
		client.close();
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().dropped().values()).containsOnly(0L);
	}

	@ParameterizedTest
	@CsvSource({ "TLSv1.3, false", "TLSv1.3, true", "TLSv1.2, false", "TLSv1.2, true" })
	void inputThatEndsInsideARecordIsCountedAndLogged(String protocol, boolean reset, CapturedLog output)
			throws Exception {
		startTls(ECHO, (builder) -> {
		});
		try (Socket plain = new Socket(InetAddress.getLoopbackAddress(), this.server.port())) {
			assertThat(wrap(plain, protocol, null).call("whole")).isEqualTo("whole");
			plain.getOutputStream().write(HexFormat.of().parseHex("1703030040aabbcc"));
			plain.setSoLinger(reset, 0);
		}
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(dropped(Drop.UNFINISHED_FRAME)).isOne();
		assertThat(output).contains("8 bytes into a frame");
	}

	@Test
	@Tag("slow")
	void aClientThatReadsSlowlyButSteadilyIsNotCutByTheWriteTimeout() throws Exception {
		startTls((request) -> new byte[12_000_000], (builder) -> builder.writeTimeout(Duration.ofMillis(1500)));
		Client client = connect("TLSv1.3", null);
		client.socket.setReceiveBufferSize(64 * 1024);
		int left = client.send("large").in.readInt();
		for (int i = 0; i < 30; i++, left -= 32_000) {
			client.in.readFully(new byte[32_000]);
			LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
		}
		assertThat(client.in.readNBytes(left).length).isEqualTo(left);
		assertThat(dropped(Drop.WRITE_TIMEOUT)).isZero();
	}

	@Test
	void requestsBeforeAHalfCloseAreAnsweredByDefault() throws Exception {
		startTls(gated(), (builder) -> builder.tlsEngine(TlsEngine.AUTO).maxInFlightPerConnection(2));
		Client client = connect("TLSv1.3", null).send("slow").send(numbers(100));
		client.socket.shutdownOutput();
		await().until(() -> this.server.snapshot().handled() == 1);
		this.gate.countDown();
		assertThat(client.receiveAll()).hasSize(101);
	}

	@Test
	void untilCloseEndsAtTheCloseNotificationAndNotAtACut() throws Exception {
		startTls(ECHO, (builder) -> builder.tlsEngine(TlsEngine.AUTO).framing(Framings.untilClose()));
		assertThat(connect("TLSv1.3", null).exchangeRaw("x".repeat(100_000))).hasSize(100_000);
		Socket plain = new Socket(InetAddress.getLoopbackAddress(), this.server.port());
		wrap(plain, "TLSv1.3", null).write(new byte[10]);
		plain.shutdownOutput();
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().handled()).isOne();
	}

	@ParameterizedTest
	@ValueSource(strings = { "TLSv1.3", "TLSv1.2" })
	void stoppingDeliversTheLastReply(String protocol) throws Exception {
		startTls(gated(), (builder) -> builder.ioThreads(1));
		Client client = connect(protocol, null).send("slow");
		await().until(() -> this.server.snapshot().inFlight() == 1);
		stopInBackground();
		this.gate.countDown();
		assertThat(client.receiveAll()).containsExactly("slow");
	}

	@ParameterizedTest
	@ValueSource(strings = { "TLSv1.3", "TLSv1.2" })
	void mutualTlsAdmitsOnlyTrustedClients(String protocol) throws Exception {
		startTls(ECHO, (builder) -> builder.clientAuth(true));
		X509Bundle stranger = new Authority("ours").issue("client");
		assertThatIOException().isThrownBy(() -> connect(protocol, null).call("a"));
		assertThatIOException().isThrownBy(() -> connect(protocol, stranger).call("a"));
		await().until(() -> dropped(Drop.TLS) == 2 && this.server.snapshot().connections() == 0);
		assertThat(connect(protocol, AUTHORITY.issue("client")).call("a")).isEqualTo("a");
		assertThat(this.server.snapshot().handled()).isOne();
	}

	@ParameterizedTest
	@ValueSource(booleans = { true, false })
	void aClientThatCancelsItsHandshakeOpensNoSession(boolean afterHello) throws Exception {
		AtomicInteger opened = new AtomicInteger();
		startTls(ECHO.onOpen((session) -> opened.incrementAndGet()), (builder) -> builder.clientAuth(true));
		Client client = connect();
		if (afterHello) {
			SSLEngine engine = AUTHORITY.trustedBy(null).createSSLEngine();
			engine.setUseClientMode(true);
			engine.setEnabledProtocols(new String[] { "TLSv1.2" });
			ByteBuffer hello = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
			engine.wrap(ByteBuffer.allocate(0), hello);
			client.write(Arrays.copyOf(hello.array(), hello.position())).in.readByte();
		}
		// The alerts user_canceled and close_notify, as the JDK sends them at a close.
		client.write(HexFormat.of().parseHex("1503030002015A" + "15030300020100"));
		await().until(() -> this.server.snapshot().accepted() == 1 && this.server.snapshot().connections() == 0);
		assertThat(opened).hasValue(0);
		assertThat(dropped(Drop.TLS)).isOne();
	}

	@Test
	void onlyTheConfiguredProtocolsAreOffered() throws Exception {
		start(ECHO,
				(builder) -> builder.tlsEngine(engine()).tls(() -> SERVER.withOptions(List.of("TLSv1.3"), List.of())));
		assertThatIOException().isThrownBy(() -> connect("TLSv1.2", null).call("a"));
		assertThat(connect("TLSv1.3", null).call("a")).isEqualTo("a");
	}

	@Test
	void aHandshakeThatNeverEndsIsCutOff() throws Exception {
		startTls(ECHO, (builder) -> builder.handshakeTimeout(SHORT));
		assertThat(connect().isCut()).isTrue();
		assertThat(dropped(Drop.TLS)).isOne();
	}

	@Test
	void aPortProbeIsNoFailure() throws Exception {
		startTls(ECHO, (builder) -> builder.ioThreads(1));
		connect().close();
		await().until(() -> this.server.snapshot().accepted() == 1 && this.server.snapshot().connections() == 0);
		assertThat(dropped(Drop.TLS)).isZero();
	}

	@Test
	void plainTextIsRefusedAndNotLogged(CapturedLog output) throws Exception {
		startTls(ECHO, (builder) -> builder.ioThreads(1));
		connect().send("card-4111");
		await().until(() -> dropped(Drop.TLS) == 1 && this.server.snapshot().connections() == 0);
		assertThat(output).contains("not an SSL/TLS record")
			.doesNotContain("card-4111", HexFormat.of().formatHex(Client.bytes("card-4111")));
	}

	@Test
	void tls12HasNoHalfCloseSoTheRequestIsHandledWithoutAReply() throws Exception {
		// Room for a third, or the server would stop reading before the client's close.
		startTls(gated(), (builder) -> builder.maxInFlightPerConnection(3));
		Client client = connect("TLSv1.2", null).send("slow", "a");
		client.socket.shutdownOutput();
		assertThat(client.isCut()).isTrue();
		this.gate.countDown();
		await().until(() -> this.server.snapshot().handled() == 2 && this.server.snapshot().connections() == 0);
	}

	@Test
	void requestsBeforeAHalfCloseAreAllHandled() throws Exception {
		startTls(gated(), (builder) -> builder.maxInFlightPerConnection(2));
		connect("TLSv1.3", null).send("slow").send(numbers(100)).socket.shutdownOutput();
		await().until(() -> this.server.snapshot().inFlight() > 0);
		this.gate.countDown();
		await().until(() -> this.server.snapshot().handled() == 101 && this.server.snapshot().connections() == 0);
	}

	@ParameterizedTest
	@ValueSource(strings = { "TLSv1.3", "TLSv1.2" })
	void aSessionKnowsItsClientAlsoWhenResumedAndAfterItsEnd(String protocol) throws Exception {
		List<SSLSession> sessions = new CopyOnWriteArrayList<>();
		HangingTrust trust = new HangingTrust(new CountDownLatch(0));
		Tls tls = Tls.of(AUTHORITY.issue("orders.test").toKeyManagerFactory().getKeyManagers(),
				new TrustManager[] { trust });
		start(ECHO.onOpen((session) -> sessions.add(session.tls())),
				(builder) -> builder.tlsEngine(engine()).tls(() -> tls).clientAuth(true));
		SSLContext context = AUTHORITY.trustedBy(AUTHORITY.issue("client"));
		Set<SSLEngine> checked = new HashSet<>();
		for (int i = 0; i < 2; i++) {
			SSLSocket socket = (SSLSocket) context.getSocketFactory()
				.createSocket(connect().socket, "orders.test", this.server.port(), true);
			socket.setEnabledProtocols(new String[] { protocol });
			try (Client client = new Client(socket)) {
				assertThat(client.call("a")).isEqualTo("a");
			}
			checked.add(trust.checked());
		}
		this.server.stop();
		assertThat(checked).singleElement()
			.satisfies((engine) -> assertThat(ReferenceCountUtil.refCnt(engine)).isNotPositive());
		assertThat(sessions).hasSize(2).allSatisfy((session) -> {
			assertThat(session instanceof OpenSslSession).isEqualTo(engine() == TlsEngine.OPENSSL);
			assertThat(session.getPeerPrincipal().getName()).isEqualTo("CN=client");
			assertThat(((ExtendedSSLSession) session).getRequestedServerNames())
				.containsExactly(new SNIHostName("orders.test"));
		});
	}

	@ParameterizedTest
	@ValueSource(strings = { "TLSv1.3", "TLSv1.2" })
	void aClientThatRenewedTrustLeavesOutCannotResumeItsSession(String protocol) throws Exception {
		AtomicReference<Tls> tls = new AtomicReference<>(SERVER);
		start(ECHO, (builder) -> builder.tlsEngine(engine()).tls(tls::get).clientAuth(true));
		SSLContext context = AUTHORITY.trustedBy(AUTHORITY.issue("client"));
		assertThat(secure(connect().socket, protocol, context).call("a")).isEqualTo("a");
		tls.set(new Authority("ours").tls(AUTHORITY.issue("localhost")));
		assertThatIOException().isThrownBy(() -> secure(connect().socket, protocol, context).call("b"));
		assertThat(this.server.snapshot().handled()).isOne();
	}

	@Test
	void newConnectionsGetARenewedCertificateAndOldOnesGoOn() throws Exception {
		AtomicReference<Tls> tls = new AtomicReference<>(SERVER);
		start(ECHO, (builder) -> builder.tlsEngine(engine()).tls(tls::get));
		Client old = connect("TLSv1.3", null);
		assertThat(old.call("a")).isEqualTo("a");
		tls.set(AUTHORITY.tls(AUTHORITY.issue("renewed")));
		assertThat(((SSLSocket) connect("TLSv1.3", null).socket).getSession().getPeerPrincipal().getName())
			.isEqualTo("CN=renewed");
		assertThat(old.call("b")).isEqualTo("b");
	}

	@Test
	void aStopLetsAHandshakeFinishAndHandlesTheMessageBehindIt() throws Exception {
		startTls(ECHO, (builder) -> builder.ioThreads(1));
		connect("TLSv1.3", null).call("warm");
		Client client = connect("TLSv1.3", null);
		await().until(() -> this.server.snapshot().accepted() == 2);
		Future<?> stopped = stopInBackground();
		await().during(SHORT).until(() -> !stopped.isDone());
		client.send("late");
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
	}

	@Test
	void aHandshakeThatAStopCutsShortIsCounted() throws Exception {
		startTls(ECHO, (builder) -> builder.handshakeTimeout(Duration.ofHours(1)));
		connect();
		await().until(() -> this.server.snapshot().accepted() == 1);
		this.server.stop();
		assertThat(dropped(Drop.TLS)).isOne();
	}

	/** Gives the plain socket of a client whose certificate check waits at the gate. */
	private Client sendWhileChecked() throws Exception {
		HangingTrust hanging = new HangingTrust(this.gate);
		Tls tls = Tls.of(AUTHORITY.issue("localhost").toKeyManagerFactory().getKeyManagers(),
				new TrustManager[] { hanging });
		start(ECHO, (builder) -> builder.ioThreads(1).clientAuth(true).tlsEngine(engine()).tls(() -> tls));
		Client plain = connect();
		wrap(plain.socket, "TLSv1.3", AUTHORITY.issue("client")).send("a");
		await().until(() -> hanging.checked() != null);
		return plain;
	}

	@Test
	void aMessageWhoseSenderClosesDuringTheCertificateCheckIsHandled() throws Exception {
		sendWhileChecked().socket.shutdownOutput();
		await().during(SHORT).until(() -> this.server.snapshot().handled() == 0);
		this.gate.countDown();
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().handled()).isOne();
	}

	@Test
	void aCertificateCheckThatHangsHoldsUpNoOtherConnection() throws Exception {
		Client plain = sendWhileChecked();
		plain.socket.setSoLinger(true, 0);
		plain.close();
		await().until(() -> this.server.snapshot().connections() == 0);
		connect().close();
		await().atMost(Duration.ofSeconds(15))
			.until(this.server::snapshot, (now) -> now.accepted() == 2 && now.connections() == 0);
	}

}
