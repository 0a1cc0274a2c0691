package dev.tcppool.internal.transport;

import java.security.PrivateKey;
import java.security.Security;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;

import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.OpenSslContextOption;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProtocols;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;

/**
 * Turns a {@link Tls} into a context of OpenSSL that allows no protocol or cipher that
 * the JDK's would not. The application's managers still choose keys and judge
 * certificates.
 */
public final class OpenSslContexts {

	private static final List<String> PROTOCOLS = List.of(SslProtocols.TLS_v1_3, SslProtocols.TLS_v1_2);

	/** BoringSSL has all of them or none. */
	private static final List<String> TLS13_CIPHERS = List.of("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384",
			"TLS_CHACHA20_POLY1305_SHA256");

	/** Entries of the JVM's disabled algorithms that OpenSSL would go on using. */
	private static final Pattern GROUP_OR_SIGNATURE = Pattern
		.compile("(?i)(x25519|xdh|secp(256|384|521)r1|ecdsa_secp|rsa_pss_rsae|rsassa-pss"
				+ "|rsa_pkcs1_sha(256|384|512)|sha(256|384|512)with(rsa|ecdsa)).*"
				+ "|ec +keysize *(<= *256|<=? *(25[7-9]|2[6-9]\\d|[3-9]\\d\\d))");

	private OpenSslContexts() {
	}

	/**
	 * Tells why OpenSSL could not serve some keys.
	 * @return null if it can
	 */
	public static @Nullable String whyUnfit(Tls tls, boolean client) {
		try {
			ReferenceCountUtil.release(make(tls, client));
			return null;
		}
		catch (UnfitException ex) {
			return ex.getMessage();
		}
	}

	/**
	 * Loads the native library, if there is one. The first call may block.
	 */
	static void load() {
		OpenSsl.isAvailable();
	}

	private static void requireLibrary() throws UnfitException {
		Throwable cause = OpenSsl.unavailabilityCause();
		require(!(cause instanceof ClassNotFoundException), "netty-tcnative-boringssl-static is not on the class path");
		require(cause == null, "netty-tcnative does not load: " + cause);
	}

	/**
	 * Makes a context, which must be released.
	 */
	static SslContext make(Tls tls, boolean client) throws UnfitException {
		requireLibrary();
		require(!tls.trustManagers().isEmpty(), "OpenSSL cannot read the keys and trust of an SSLContext");
		String provider = tls.context().getProvider().getName();
		require(provider.equals("SunJSSE"), "the SSLContext comes from " + provider);
		SslContextBuilder builder = withKeys(tls, client);
		// Around any other kind, only the JDK checks host names.
		X509TrustManager trust = first(X509TrustManager.class, tls.trustManagers());
		require(trust instanceof X509ExtendedTrustManager, "OpenSSL needs an X509ExtendedTrustManager");
		restrict(builder, tls, client);
		requireUsualGroupsAndSignatures(client);
		try {
			return builder.trustManager(trust)
				.sslProvider(SslProvider.OPENSSL_REFCNT)
				// The managers may block, so they must run in the background.
				.option(OpenSslContextOption.USE_TASKS, true)
				.build();
		}
		catch (SSLException ex) {
			throw new UnfitException("OpenSSL refuses the configuration: " + ex.getMessage());
		}
	}

	private static SslContextBuilder withKeys(Tls tls, boolean client) throws UnfitException {
		X509KeyManager keys = first(X509KeyManager.class, tls.keyManagers());
		if (keys == null) {
			require(client, "there is no key");
			return SslContextBuilder.forClient().keyManager(new ClientKeys(null));
		}
		require(keys instanceof X509ExtendedKeyManager, "OpenSSL needs an X509ExtendedKeyManager");
		for (String type : List.of("RSA", "EC", "EdDSA", "RSASSA-PSS", "DSA")) {
			String[] aliases = client ? keys.getClientAliases(type, null) : keys.getServerAliases(type, null);
			for (String alias : Objects.requireNonNullElse(aliases, new String[0])) {
				require(type.equals("RSA") || type.equals("EC"), "OpenSSL cannot use a key of type " + type);
				PrivateKey key = keys.getPrivateKey(alias);
				require(key != null && "PKCS#8".equals(key.getFormat()), "a private key cannot leave its store");
			}
		}
		return client ? SslContextBuilder.forClient().keyManager(new ClientKeys((X509ExtendedKeyManager) keys))
				: SslContextBuilder.forServer(keys);
	}

	/**
	 * Starts from what the JDK enables, as that follows the JVM's security settings.
	 */
	private static void restrict(SslContextBuilder builder, Tls tls, boolean client) throws UnfitException {
		SSLEngine jdk = tls.context().createSSLEngine();
		jdk.setUseClientMode(client);
		List<String> protocols = enabled(tls.protocols(), jdk.getEnabledProtocols());
		require(PROTOCOLS.containsAll(protocols), "a protocol older than TLS 1.2 is enabled");
		List<String> ciphers = enabled(tls.ciphers(), jdk.getEnabledCipherSuites());
		ciphers.removeIf((cipher) -> !OpenSsl.isCipherSuiteAvailable(cipher));
		for (String listed : tls.ciphers()) {
			require(ciphers.contains(listed), "OpenSSL lacks " + listed);
		}
		if (Collections.disjoint(ciphers, TLS13_CIPHERS)) {
			protocols.remove(SslProtocols.TLS_v1_3);
		}
		if (TLS13_CIPHERS.containsAll(ciphers)) {
			protocols.remove(SslProtocols.TLS_v1_2);
		}
		require(!protocols.isEmpty(), "none of the ciphers suits the protocols");
		require(!protocols.contains(SslProtocols.TLS_v1_3) || ciphers.containsAll(TLS13_CIPHERS),
				"OpenSSL cannot leave out one of the ciphers of TLS 1.3");
		builder.protocols(protocols).ciphers(ciphers);
	}

	/**
	 * The JDK's engine does not tell which it allows, so this reads the JVM's settings.
	 */
	private static void requireUsualGroupsAndSignatures(boolean client) throws UnfitException {
		for (String property : List.of("jdk.tls.namedGroups",
				client ? "jdk.tls.client.SignatureSchemes" : "jdk.tls.server.SignatureSchemes")) {
			require(System.getProperty(property, "").isBlank(), "OpenSSL does not follow " + property);
		}
		String disabled = Objects.requireNonNullElse(Security.getProperty("jdk.tls.disabledAlgorithms"), "");
		for (String entry : disabled.replace('"', ' ').split(",", -1)) {
			require(!GROUP_OR_SIGNATURE.matcher(entry.strip()).matches(),
					"OpenSSL does not follow " + entry.strip() + " in jdk.tls.disabledAlgorithms");
		}
	}

	private static List<String> enabled(List<String> listed, String[] usual) throws UnfitException {
		for (String name : listed) {
			require(List.of(usual).contains(name), name + " is not among the JVM's defaults");
		}
		return new ArrayList<>(listed.isEmpty() ? List.of(usual) : listed);
	}

	/** The JDK too heeds only the first. */
	private static <T> @Nullable T first(Class<T> type, List<?> managers) {
		Stream<T> ofType = managers.stream().filter(type::isInstance).map(type::cast);
		return ofType.findFirst().orElse(null);
	}

	private static void require(boolean met, String otherwise) throws UnfitException {
		if (!met) {
			throw new UnfitException(otherwise);
		}
	}

	/** Only the JDK's engine can do what is configured. */
	static final class UnfitException extends Exception {

		UnfitException(String reason) {
			super(reason, null, false, false);
		}

	}

}
