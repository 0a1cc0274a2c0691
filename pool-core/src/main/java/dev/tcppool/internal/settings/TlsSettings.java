package dev.tcppool.internal.settings;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;
import dev.tcppool.internal.transport.OpenSslContexts;

/**
 * The keys that turn TLS on, for pools and servers alike.
 */
public final class TlsSettings extends Declarations {

	private final @Nullable Boolean enabled = optional("ssl.enabled", Type.flag(), "",
			"By default, when there is a bundle; `false` cancels one. A client without a bundle uses the JVM's trust store");

	private final @Nullable Object bundle = optional("ssl.bundle", Type.text().or(Supplier.class), "",
			"An SSL bundle from `spring.ssl.bundle`; turns TLS on. New connections follow its reloads",
			onlyIf(!Boolean.FALSE.equals(this.enabled) || overrides("ssl.bundle", "ssl.enabled"), "ssl.enabled",
					"TLS is off"));

	public final Need on = strictlyIf(this.bundle != null || Boolean.TRUE.equals(this.enabled), "ssl.enabled",
			"TLS is off without ssl.bundle");

	public final TlsEngine engine = property("ssl.engine", Type.oneOf(TlsEngine.class), "auto",
			"`jdk` or `openssl`; with `auto` a pool takes OpenSSL if the application has it and enables only TLS 1.3, and a server the JDK's",
			this.on);

	public TlsSettings(Values values) {
		super(values);
	}

	/** Whether a peer must have a certificate. */
	public static Type<Boolean> clientAuth() {
		return Type.oneOf(Boolean.class, List.of(false, true), (need) -> need ? "need" : "none");
	}

	@Nullable Supplier<Tls> forDials() {
		return source(this.application::tls, true);
	}

	public @Nullable Supplier<Tls> forPort(boolean clientAuth) {
		return source((bundle) -> this.application.listeningTls(bundle, clientAuth), false);
	}

	private @Nullable Supplier<Tls> source(Function<@Nullable String, Supplier<Tls>> byName, boolean client) {
		Supplier<Tls> source = find(byName);
		String unfit = (source != null && this.engine == TlsEngine.OPENSSL)
				? OpenSslContexts.whyUnfit(source.get(), client) : null;
		if (unfit != null) {
			throw new InvalidSettingException("ssl.engine", "is openssl, but " + unfit,
					"Change that, or set ssl.engine to auto.");
		}
		return source;
	}

	@SuppressWarnings("unchecked")
	private @Nullable Supplier<Tls> find(Function<@Nullable String, Supplier<Tls>> byName) {
		if (this.bundle instanceof Supplier<?> own) {
			return (Supplier<Tls>) own;
		}
		return this.on.met() ? byName.apply((String) this.bundle) : null;
	}

}
