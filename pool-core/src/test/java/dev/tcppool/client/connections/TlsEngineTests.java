package dev.tcppool.client.connections;

import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.security.GeneralSecurityException;
import java.security.Security;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

import io.netty.handler.ssl.OpenSslSession;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.util.ReferenceCountUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import dev.tcppool.Mode;
import dev.tcppool.NoInstanceAvailableException;
import dev.tcppool.TcpPool;
import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;
import dev.tcppool.protocol.Framings;
import dev.tcppool.server.TcpServer;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.HangingTrust;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/**
 * Which engine a pool takes, in an application that has OpenSSL.
 */
class TlsEngineTests extends AbstractPoolTests {

	private static final Authority AUTHORITY = new Authority("trusted");

	private static final SSLContext SERVER = AUTHORITY.trustedBy(AUTHORITY.issue("127.0.0.1"));

	private static final Tls USUAL = onlyTls13(AUTHORITY.tls(null));

	private final AtomicReference<SSLSession> session = new AtomicReference<>();

	private final ScriptedServer server = server((peer) -> {
		peer.startTls(SERVER, false);
		Script.echo().run(peer);
	});

	private static Tls onlyTls13(Tls tls) {
		return tls.withOptions(List.of("TLSv1.3"), List.of());
	}

	private TcpPool poolOn(TlsEngine engine, Supplier<Tls> tls) {
		return newPool(Mode.EXCLUSIVE,
				(pool) -> pool.tls(tls)
					.tlsEngine(engine)
					.maxPerInstance(1)
					.handshake((connection) -> this.session.set(connection.tls())),
				this.server);
	}

	private boolean takesOpenSsl(TlsEngine engine, Tls tls) {
		try (TcpPool pool = poolOn(engine, () -> tls)) {
			assertEchoes(pool.template(), "a");
			return this.session.get() instanceof OpenSslSession;
		}
	}

	@Test
	void aPoolTakesOpenSslUnlessToldOtherwiseAndLogsItsChoice(CapturedLog log) {
		assertThat(takesOpenSsl(TlsEngine.AUTO, USUAL)).isTrue();
		assertThat(takesOpenSsl(TlsEngine.JDK, USUAL)).isFalse();
		eventually(() -> assertThat(log).contains("Pool 'orders': TLS runs on OpenSSL (BoringSSL)",
				"TLS runs on the JDK's engine, because ssl.engine is jdk"));
	}

	@Test
	void aPoolThatAllowsTls12TakesOpenSslOnlyWhenToldTo(CapturedLog log) {
		Tls defaults = AUTHORITY.tls(null);
		assertThat(takesOpenSsl(TlsEngine.AUTO, defaults)).isFalse();
		assertThat(takesOpenSsl(TlsEngine.AUTO, defaults.withOptions(List.of("TLSv1.3", "TLSv1.2"), List.of())))
			.isFalse();
		assertThat(takesOpenSsl(TlsEngine.OPENSSL, defaults)).isTrue();
		eventually(() -> assertThat(log)
			.contains("TLS runs on the JDK's engine, because the protocols are not set to TLSv1.3 alone"));
	}

	@Test
	void aPoolStartsBeforeItsKeysAreThereAndTakesOpenSslOnceTheyAre() {
		AtomicReference<Tls> tls = new AtomicReference<>();
		TcpPool pool = poolOn(TlsEngine.AUTO, () -> Objects.requireNonNull(tls.get()));
		pool.start();
		tls.set(USUAL);
		eventually(() -> assertThat(this.session.get()).isInstanceOf(OpenSslSession.class));
	}

	@Test
	void whatOpenSslCannotDoStaysWithTheJdkOrIsRefusedAtTheStart(CapturedLog log) throws Exception {
		assertUnfit(onlyTls13(new Tls(USUAL.context())), "OpenSSL cannot read the keys and trust of an SSLContext",
				log);
		assertUnfit(USUAL.withOptions(List.of("TLSv1.3"), List.of("TLS_AES_256_GCM_SHA384")),
				"OpenSSL cannot leave out one of the ciphers of TLS 1.3", log);
		assertRefused(USUAL.withOptions(List.of("TLSv1.2"), List.of("TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA384")),
				"OpenSSL lacks TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA384");
		assertRefused(USUAL.withOptions(List.of("TLSv1.1", "TLSv1.2"), List.of()),
				"TLSv1.1 is not among the JVM's defaults");
		assertUnfit(onlyTls13(AUTHORITY.tls(new CertificateBuilder().subject("CN=client")
			.algorithm(CertificateBuilder.Algorithm.ed25519)
			.buildIssuedBy(AUTHORITY.root()))), "OpenSSL cannot use a key of type EdDSA", log);
	}

	@Test
	void aJvmThatLimitsGroupsOrSignaturesStaysWithTheJdk(CapturedLog log) {
		// The JDK reads these settings once, which must be before they are changed.
		assertThat(takesOpenSsl(TlsEngine.JDK, USUAL)).isFalse();
		String key = "jdk.tls.disabledAlgorithms";
		String usual = Security.getProperty(key);
		try {
			for (String entry : List.of("x25519", "EC keySize < 384", "rsa_pkcs1_sha256 usage HandshakeSignature")) {
				Security.setProperty(key, usual + ", " + entry);
				assertUnfit(USUAL, "OpenSSL does not follow " + entry + " in " + key, log);
			}
			Security.setProperty(key, usual + ", EC keySize < 256, secp256k1");
			assertThat(takesOpenSsl(TlsEngine.AUTO, USUAL)).isTrue();
			System.setProperty("jdk.tls.namedGroups", "secp384r1");
			assertUnfit(USUAL, "OpenSSL does not follow jdk.tls.namedGroups", log);
		}
		finally {
			Security.setProperty(key, usual);
			System.clearProperty("jdk.tls.namedGroups");
		}
	}

	private void assertUnfit(Tls tls, String reason, CapturedLog log) {
		assertThat(takesOpenSsl(TlsEngine.AUTO, tls)).isFalse();
		eventually(() -> assertThat(log).contains("TLS runs on the JDK's engine, because " + reason));
		assertRefused(tls, reason);
	}

	private void assertRefused(Tls tls, String reason) {
		assertThatIllegalArgumentException().isThrownBy(() -> poolOn(TlsEngine.OPENSSL, () -> tls))
			.withMessageContaining("ssl.engine is openssl, but " + reason);
	}

	@Test
	void theHostNameIsVerifiedBesideATrustManagerThatDoesNotKnowIt() throws Exception {
		X509TrustManager plain = (X509TrustManager) Proxy.newProxyInstance(getClass().getClassLoader(),
				new Class<?>[] { X509TrustManager.class }, (proxy, method, arguments) -> new X509Certificate[0]);
		Tls tls = onlyTls13(Tls.of(null, new TrustManager[] { plain }));
		assertThat(takesOpenSsl(TlsEngine.AUTO, tls)).isFalse();
		TcpPool pool = newPool(Mode.EXCLUSIVE, (settings) -> settings.tls(() -> tls).peerName("other.test"),
				this.server);
		assertThat(failure(NoInstanceAvailableException.class, () -> pool.template().sendAndReceive("a")))
			.hasMessageContaining("other.test");
	}

	@Test
	void renewedKeysThatOpenSslCannotUseFailTheDialOfAPoolThatInsists() {
		AtomicReference<Tls> tls = new AtomicReference<>(USUAL);
		TcpPool pool = poolOn(TlsEngine.OPENSSL, tls::get);
		tls.set(new Tls(USUAL.context()));
		assertThat(failure(NoInstanceAvailableException.class, () -> pool.template().sendAndReceive("a")))
			.hasMessageContaining("ssl.engine is openssl, but");
	}

	@Test
	void aServerOnOpenSslRefusesAFramingThatNeedsAHalfClose() {
		Tls tls = AUTHORITY.tls(AUTHORITY.issue("127.0.0.1"));
		assertThatIllegalArgumentException()
			.isThrownBy(() -> TcpServer.builder((request) -> request)
				.tls(() -> tls)
				.tlsEngine(TlsEngine.OPENSSL)
				.framing(Framings.untilClose())
				.build())
			.withMessageContaining("until-close");
	}

	/** Only its native context keeps a manager that the test has let go. */
	@Test
	@Tag("slow")
	void nativeMemoryIsFreedAfterARenewalAndAtTheStop() throws Exception {
		AtomicReference<Tls> tls = new AtomicReference<>();
		WeakReference<HangingTrust> old = renew(tls);
		TcpPool pool = poolOn(TlsEngine.OPENSSL, tls::get);
		assertEchoes(pool.template(), "a");
		assertThat(ReferenceCountUtil.refCnt(old.get().checked())).isOne();
		WeakReference<HangingTrust> renewed = renew(tls);
		pool.reconnect(this.server.address());
		assertEchoes(pool.template(), "b");
		awaitCollected(old);
		tls.set(null);
		this.session.set(null);
		pool.close();
		awaitCollected(renewed);
	}

	private static WeakReference<HangingTrust> renew(AtomicReference<Tls> tls) throws GeneralSecurityException {
		HangingTrust trust = new HangingTrust(new CountDownLatch(0));
		tls.set(Tls.of(null, new TrustManager[] { trust }));
		return new WeakReference<>(trust);
	}

	private static void awaitCollected(WeakReference<?> reference) {
		patiently().pollInterval(millis(200)).until(() -> {
			System.gc();
			return reference.get() == null;
		});
	}

}
