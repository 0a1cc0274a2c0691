package dev.tcppool.client.peers;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import dev.tcppool.Mode;
import dev.tcppool.PoolSnapshot.Drop;
import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;
import dev.tcppool.protocol.Framings;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.Client;
import dev.tcppool.testing.ConcurrentTest;
import dev.tcppool.testing.InEveryMode;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Peers that close without waiting for the handshake's answer.
 */
class LeavingPeerTests extends AbstractPeerTests {

	private void sendAndLeave(String... frames) throws IOException {
		Client peer = connect().send(frames);
		peer.socket.shutdownOutput();
		assertThat(peer.isCut()).isTrue();
	}

	@InEveryMode
	void reportsBehindTheLoginAreHeardThoughNobodyTakesTheAnswer(Mode mode) throws IOException {
		listen(mode, (settings) -> settings.handshake((connection) -> {
			this.gate.await();
			logIn(connection);
		}));
		sendAndLeave("login a", "!1", "!2");
		sendAndLeave("bogus b", "!forged");
		this.gate.countDown();
		eventually(() -> assertThat(this.pushes).containsExactly("a!1", "a!2"));
		eventually(() -> assertThat(dropped(Drop.HANDSHAKE)).isOne());
		assertThat(this.events).isEmpty();
	}

	@ConcurrentTest
	void theyPassTheTransformThatTheHandshakeSets() throws IOException {
		listen(Mode.EXCLUSIVE, (settings) -> settings.handshake((connection) -> {
			this.gate.await();
			connection.identify(connection.receive(String.class));
			connection.transform((frame) -> frame, (frame) -> bytes("!" + text(frame)));
		}));
		sendAndLeave("a", "1", "2");
		this.gate.countDown();
		eventually(() -> assertThat(this.pushes).containsExactly("a!1", "a!2"));
	}

	@ParameterizedTest
	@CsvSource({ "3, false", "3, true", "900, false", "900, true" })
	void aCloseOrAResetAtOnceLosesNoReport(int count, boolean reset) throws IOException {
		Semaphore left = new Semaphore(0);
		listen(Mode.EXCLUSIVE, (settings) -> settings.framing(Framings.lf()).handshake((connection) -> {
			connection.identify(connection.receive(String.class));
			left.acquire();
			connection.send("welcome");
			connection.send("settings");
		}));
		List<String> expected = new ArrayList<>();
		for (int i = 0; i < 5; i++) {
			String name = "peer" + i;
			List<String> reports = IntStream.range(0, count).mapToObj((n) -> "!" + n + "x".repeat(75)).toList();
			reports.forEach((report) -> expected.add(name + report));
			Client peer = connect().write(bytes(name + "\n" + String.join("\n", reports) + "\n"));
			patiently().until(left::hasQueuedThreads);
			// By now the I/O thread has read all that it will.
			this.pool.snapshot();
			peer.socket.setSoLinger(reset, 0);
			peer.close();
			left.release();
			eventually(() -> assertThat(this.pushes.size()).isEqualTo(expected.size()));
		}
		assertThat(this.pushes).isEqualTo(expected);
		assertThat(dropped(Drop.HANDSHAKE)).isZero();
	}

	@ParameterizedTest
	@EnumSource(names = { "JDK", "OPENSSL" })
	void aCloseOfTlsLosesNoneEither(TlsEngine engine) throws IOException {
		Authority authority = new Authority("ours");
		Tls tls = authority.tls(authority.issue("localhost"));
		listen(Mode.EXCLUSIVE, (settings) -> settings.tlsEngine(engine).tls(() -> tls).handshake((connection) -> {
			this.gate.await();
			logIn(connection);
		}));
		Socket plain = connect().socket;
		Client peer = new Client(
				authority.trustedBy(null).getSocketFactory().createSocket(plain, "localhost", plain.getPort(), true));
		peer.send("login a", "!1", "!2").socket.shutdownOutput();
		assertThat(peer.isCut()).isTrue();
		this.gate.countDown();
		eventually(() -> assertThat(this.pushes).containsExactly("a!1", "a!2"));
	}

	@ConcurrentTest
	void aHandshakeThatWantsMoreFailsAtOnceAndFreesThePlace() throws IOException {
		listen(Mode.EXCLUSIVE,
				(settings) -> settings.handshakeTimeout(PATIENCE.multipliedBy(9)).handshake((connection) -> {
					this.gate.await();
					logIn(connection);
					connection.receive();
				}));
		sendAndLeave("login a");
		this.gate.countDown();
		eventually(() -> assertThat(dropped(Drop.HANDSHAKE)).isOne());
		result(inBackground(() -> {
			this.pool.stop();
			return "stopped";
		}));
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aPushThatEndsWithItsConnectionIsCountedAndLogged(boolean reset, CapturedLog output) throws Exception {
		listenForLogins(Mode.EXCLUSIVE, DEFAULTS);
		logIn("whole").send("!event").close();
		Client peer = logIn("cut").write(bytes("\0\0\0\6!more?\0\0\0\6!ev"));
		assertThat(peer.receive()).isEqualTo("noted");
		peer.socket.setSoLinger(reset, 0);
		peer.close();
		eventually(() -> assertThat(names()).isEmpty());
		assertThat(dropped(Drop.UNREAD_PUSHES)).isOne();
		eventually(() -> assertThat(output).contains("cut: a connection ended 7 bytes into a frame"));
	}

	@ParameterizedTest
	@EnumSource(names = { "JDK", "OPENSSL" })
	void soIsOneThatEndsInsideATlsRecord(TlsEngine engine, CapturedLog output) throws IOException {
		Authority authority = new Authority("ours");
		Tls tls = authority.tls(authority.issue("localhost"));
		listen(Mode.EXCLUSIVE,
				(settings) -> settings.tlsEngine(engine)
					.tls(() -> tls)
					.onPush((frame) -> true, (frame, instance) -> frame));
		try (Socket plain = connect().socket) {
			Socket secure = authority.trustedBy(null)
				.getSocketFactory()
				.createSocket(plain, "localhost", plain.getPort(), false);
			assertThat(new Client(secure).call("whole")).isEqualTo("whole");
			plain.getOutputStream().write(HexFormat.of().parseHex("1703030040aabbcc"));
		}
		eventually(() -> assertThat(output).contains("a connection ended 8 bytes into a frame"));
		assertThat(dropped(Drop.UNREAD_PUSHES)).isOne();
	}

}
