package dev.tcppool.autoconfigure;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;

import org.jspecify.annotations.Nullable;

/**
 * Has a client present the key that its bundle names. Boot applies {@code key.alias} to
 * servers only.
 */
final class AliasKeyManager extends X509ExtendedKeyManager {

	private final X509ExtendedKeyManager keys;

	private final Pattern alias;

	AliasKeyManager(X509ExtendedKeyManager keys, String alias) {
		this.keys = keys;
		// Key stores ignore case, and the PKIX manager puts two numbers in front.
		this.alias = Pattern.compile("(\\d+\\.\\d+\\.)?" + Pattern.quote(alias),
				Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
	}

	@Override
	public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal @Nullable [] issuers,
			@Nullable SSLEngine engine) {
		return chooseClientAlias(keyTypes, issuers, null);
	}

	@Override
	public @Nullable String chooseClientAlias(String[] keyTypes, Principal @Nullable [] issuers,
			@Nullable Socket socket) {
		return Stream.of(keyTypes)
			.map((keyType) -> getClientAliases(keyType, issuers))
			.filter(Objects::nonNull)
			.flatMap(Stream::of)
			.filter(this.alias.asMatchPredicate())
			.findFirst()
			.orElse(null);
	}

	@Override
	public String @Nullable [] getClientAliases(String keyType, Principal @Nullable [] issuers) {
		return this.keys.getClientAliases(keyType, issuers);
	}

	@Override
	public @Nullable String chooseEngineServerAlias(String keyType, Principal @Nullable [] issuers,
			@Nullable SSLEngine engine) {
		return this.keys.chooseEngineServerAlias(keyType, issuers, engine);
	}

	@Override
	public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, @Nullable Socket socket) {
		return this.keys.chooseServerAlias(keyType, issuers, socket);
	}

	@Override
	public String @Nullable [] getServerAliases(String keyType, Principal @Nullable [] issuers) {
		return this.keys.getServerAliases(keyType, issuers);
	}

	@Override
	public X509Certificate @Nullable [] getCertificateChain(String alias) {
		return this.keys.getCertificateChain(alias);
	}

	@Override
	public @Nullable PrivateKey getPrivateKey(String alias) {
		return this.keys.getPrivateKey(alias);
	}

}
