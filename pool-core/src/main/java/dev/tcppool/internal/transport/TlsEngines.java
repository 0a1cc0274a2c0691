package dev.tcppool.internal.transport;

import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

import javax.crypto.Cipher;
import javax.net.ssl.SSLEngine;

import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProtocols;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;

/**
 * Makes the TLS engines of one running pool or server, and decides whose they are. It
 * keeps OpenSSL's context, with its sessions, until the keys are renewed. Each engine
 * holds on to its own context for as long as it lives.
 */
public final class TlsEngines implements AutoCloseable {

	private final Supplier<Tls> source;

	private final Role role;

	private final TlsEngine wanted;

	private final Consumer<String> log;

	private @Nullable Tls current;

	private @Nullable SslContext openSsl;

	private String logged = "";

	private boolean closed;

	/**
	 * Loads OpenSSL if it may be needed, so this should not run on an I/O thread.
	 * @param log is told which engine is in use, at the first connection and if it
	 * changes
	 */
	public TlsEngines(Supplier<Tls> source, TlsEngine wanted, Role role, Consumer<String> log) {
		this.source = source;
		this.role = role;
		this.log = log;
		this.wanted = wanted;
		if (mayWantOpenSsl()) {
			OpenSslContexts.load();
		}
	}

	private boolean mayWantOpenSsl() {
		try {
			return whyNotWanted(this.source) == null;
		}
		catch (RuntimeException ex) {
			// The keys may come later. Until then each connection reports this.
			return true;
		}
	}

	/**
	 * Tells why OpenSSL is not even tried. {@link OpenSslContexts} knows what it cannot
	 * do.
	 */
	private @Nullable String whyNotWanted(Supplier<Tls> tls) {
		if (this.wanted != TlsEngine.AUTO) {
			return (this.wanted == TlsEngine.JDK) ? "ssl.engine is jdk" : null;
		}
		if (this.role == Role.SERVER) {
			// Netty ends the output of OpenSSL as soon as its input ends.
			return "a server needs it to answer after a half-close";
		}
		// Many applications have OpenSSL for another library, and must lose nothing by
		// it.
		if (!tls.get().protocols().equals(List.of(SslProtocols.TLS_v1_3))) {
			return "the protocols are not set to TLSv1.3 alone, and under TLS 1.2 OpenSSL has fewer ciphers and accepts SHA-1";
		}
		try {
			// As under FIPS.
			String provider = Cipher.getInstance("AES/GCM/NoPadding").getProvider().getName();
			return provider.equals("SunJCE") ? null : "the JVM is set to encrypt with " + provider;
		}
		catch (GeneralSecurityException ex) {
			return "the JVM is set to do without AES";
		}
	}

	/**
	 * Makes an engine, which must be released if it counts references.
	 * @param peer the server's name, or null for an accepted connection
	 */
	SSLEngine next(@Nullable String peer, int port) {
		Tls tls = this.source.get();
		SSLEngine engine = openSsl(tls, peer, port);
		if (engine == null) {
			engine = (peer != null) ? tls.context().createSSLEngine(peer, port) : tls.context().createSSLEngine();
			engine.setUseClientMode(this.role == Role.DIALLING_POOL);
			if (!tls.protocols().isEmpty()) {
				engine.setEnabledProtocols(tls.protocols().toArray(String[]::new));
			}
			if (!tls.ciphers().isEmpty()) {
				engine.setEnabledCipherSuites(tls.ciphers().toArray(String[]::new));
			}
		}
		return engine;
	}

	private synchronized @Nullable SSLEngine openSsl(Tls tls, @Nullable String peer, int port) {
		if (!tls.equals(this.current)) {
			choose(tls);
		}
		try {
			return (this.openSsl != null) ? this.openSsl.newEngine(ByteBufAllocator.DEFAULT, peer, port) : null;
		}
		finally {
			if (this.closed) {
				forget();
			}
		}
	}

	private void choose(Tls tls) {
		forget();
		String reason = whyNotWanted(() -> tls);
		if (reason == null) {
			try {
				this.openSsl = OpenSslContexts.make(tls, this.role == Role.DIALLING_POOL);
			}
			catch (OpenSslContexts.UnfitException ex) {
				reason = Objects.requireNonNull(ex.getMessage());
			}
		}
		if (reason != null && this.wanted == TlsEngine.OPENSSL) {
			throw new IllegalStateException("ssl.engine is openssl, but " + reason);
		}
		this.current = tls;
		String choice = (reason == null) ? "TLS runs on OpenSSL (" + OpenSsl.versionString() + ")"
				: "TLS runs on the JDK's engine, because " + reason;
		if (!choice.equals(this.logged)) {
			this.logged = choice;
			this.log.accept(choice);
		}
	}

	private void forget() {
		ReferenceCountUtil.release(this.openSsl);
		this.openSsl = null;
		this.current = null;
	}

	@Override
	public synchronized void close() {
		this.closed = true;
		forget();
	}

	/**
	 * Who has the connections.
	 */
	public enum Role {

		DIALLING_POOL, LISTENING_POOL, SERVER

	}

}
