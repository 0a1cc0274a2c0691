package dev.tcppool.internal.settings;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;
import dev.tcppool.internal.support.Nanos;

/**
 * The keys of a service whose peers dial in.
 */
public final class ListenSettings extends Declarations {

	static final String PORT = "listen.port";

	private static final String CONNECTED = "the instances are the peers that are connected";

	private static final String NO_DIALS = "the peers dial, and the pool never does";

	/** The keys that cannot apply, by how they start, and why. */
	private static final List<Map.Entry<String, String>> UNFIT = List.of(Map.entry("addresses", CONNECTED),
			Map.entry("service-id", CONNECTED), Map.entry("discovery.", CONNECTED), Map.entry("subset-size", CONNECTED),
			Map.entry("weight", "peers have equal weights"), Map.entry("zone", "peers have no zone"),
			Map.entry("connect-timeout", NO_DIALS), Map.entry("reconnect.", NO_DIALS),
			Map.entry("pool.min-per-instance", NO_DIALS), Map.entry("ssl.peer-name", NO_DIALS),
			Map.entry("pool.max-total", "listen.max-connections is the limit"),
			Map.entry("socket.local-address", "listen.address is the local address"),
			Map.entry("health.readiness", "no peer could reach an application that is not ready without one"));

	private final @Nullable Integer given;

	public final int port;

	public final AcceptSettings accept;

	public final int maxHandshakes;

	public final boolean clientAuth;

	/**
	 * Declares the keys, and takes away those that do not go with them. So it must come
	 * before their declarations.
	 */
	ListenSettings(Values values, Need reused) {
		super(values);
		this.given = optional(PORT, Type.count(0, 0xFFFF).orNone(null), "none",
				"[Peers dial in](../peers.md) on this port, in place of `addresses`; 0 takes a free one. Refused in `defaults`",
				reused.strictly());
		this.port = Objects.requireNonNullElse(this.given, 0);
		Need on = strictlyIf(isOn(), PORT, "there is no listen.port");
		this.accept = new AcceptSettings(values, "listen.", on);
		this.maxHandshakes = property("listen.max-handshakes", Type.count(1), "200",
				"Most handshakes and farewells that run at once, each on a thread", on);
		this.clientAuth = property("listen.client-auth", TlsSettings.clientAuth(), "none",
				"`need` refuses peers without a certificate that the bundle trusts", on);
		if (isOn()) {
			UNFIT.forEach((unfit) -> refuse(unfit.getKey(), unfit.getValue()));
			// The pool could not replace a connection that it ended.
			Stream.of("pool.max-idle-time", "pool.max-lifetime")
				.forEach((key) -> values.given.putIfAbsent(key, new Value(Nanos.NEVER, null, Value.INHERITED, null)));
		}
	}

	boolean isOn() {
		return this.given != null;
	}

	private void refuse(String start, String why) {
		for (String key : this.values.catalog.keySet()) {
			if (key.startsWith(start) && has(key)) {
				// One customizer may tune the dials of all services.
				if (!why.equals(NO_DIALS) || this.values.rank(key) != Value.CODE) {
					refuseIfMeant(key, strictlyIf(false, PORT, "with listen.port, " + why));
				}
				this.values.given.remove(key);
			}
		}
	}

	/**
	 * Gives the pool's TLS, whose keys are declared later and must suit these.
	 */
	@Nullable Supplier<Tls> tls(TlsSettings ssl) {
		if (!isOn()) {
			return ssl.forDials();
		}
		// Even if it is inherited: peers that start in the clear would all fail.
		InvalidSettingException.require(!ssl.on.met() || !Boolean.TRUE.equals(value("ssl.starttls")), "ssl.starttls",
				"must be false for this service: with listen.port, TLS starts with the connection");
		InvalidSettingException.require(!ssl.on.met() || has("ssl.bundle"), "ssl.bundle",
				"must be set: with listen.port, TLS needs a certificate to present");
		InvalidSettingException.require(!this.clientAuth || ssl.on.met(), "listen.client-auth",
				"needs TLS, which is off without ssl.bundle");
		return ssl.forPort(this.clientAuth);
	}

}
