package dev.tcppool.autoconfigure;

import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.core.env.Environment;
import org.springframework.util.unit.DataSize;

import dev.tcppool.server.TcpServerBuilder;
import dev.tcppool.server.Threading;

/**
 * The properties of the listening side.
 *
 * @param port Port to listen on; 0 takes a free one. With none there is no server.
 * @param address Local address to listen on. By default all of them.
 * @param threading Which threads accept, read and handle.
 * @param ioThreads Threads that read and write, for main-sub. By default half the cores.
 * @param workerThreads Most threads that run the handler. By default 200, or
 * max-in-flight when they are virtual.
 * @param matchById Whether clients match replies by an id, so that each may leave as soon
 * as it is ready.
 * @param mixedOneWay Whether clients know which requests get no reply, so that replies
 * may follow those on one connection.
 * @param maxConnections Most open connections. Further ones are closed at once.
 * @param maxInFlight Most handlers that run at once. With so many requests in progress,
 * each connection is read one request at a time.
 * @param maxInFlightPerConnection Most requests of one connection that are handled at
 * once. By default 1, which keeps them in order, or 1024 with match-by-id.
 * @param maxBufferedSize Memory for requests in progress, and as much again for
 * unfinished frames and for unsent replies. Beyond it clients are slowed. By default an
 * eighth of the heap, and at least two frames.
 * @param idleTimeout Silence after which a connection is closed, or none.
 * @param frameTimeout Time that a client gets to finish a frame.
 * @param writeTimeout Time for which a client may take none of its replies.
 * @param handshakeTimeout Time for the TLS handshake.
 * @param drainTimeout Time left to running requests when the server stops.
 * @param framing Where messages end.
 * @param heartbeat Probes that the server deals with by itself.
 * @param ssl TLS.
 * @param registration The server's entry in the registry.
 */
@ConfigurationProperties(TcpServerProperties.PREFIX)
public record TcpServerProperties(@DefaultValue("none") @Nullable Limit<Integer> port, @Nullable InetAddress address,
		@DefaultValue("main-sub") @Nullable Threading threading, @Nullable Integer ioThreads,
		@Nullable Integer workerThreads, @DefaultValue("false") @Nullable Boolean matchById,
		@DefaultValue("false") @Nullable Boolean mixedOneWay, @DefaultValue("10000") @Nullable Integer maxConnections,
		@DefaultValue("10000") @Nullable Integer maxInFlight, @Nullable Integer maxInFlightPerConnection,
		@Nullable DataSize maxBufferedSize, @DefaultValue("1h") @Nullable Limit<Duration> idleTimeout,
		@DefaultValue("30s") @Nullable Duration frameTimeout, @DefaultValue("60s") @Nullable Duration writeTimeout,
		@DefaultValue("10s") @Nullable Duration handshakeTimeout, @DefaultValue("30s") @Nullable Duration drainTimeout,
		@NestedConfigurationProperty FramingProperties framing, Heartbeat heartbeat, Ssl ssl,
		Registration registration) {

	static final String PREFIX = "tcp-pool.server";

	static Section read(Environment environment) {
		return Section.of(environment, PREFIX, TcpServerProperties.class);
	}

	void applyTo(TcpServerBuilder builder, Section section, @Nullable SslBundles bundles) {
		Mapping.set(Mapping.valueOf(this.port), builder::port);
		Mapping.set(this.address, builder::address);
		applyThreads(builder, section);
		Mapping.set(this.matchById, builder::matchById);
		Mapping.set(this.mixedOneWay, builder::mixedOneWay);
		Mapping.set(this.maxConnections, builder::maxConnections);
		Mapping.set(this.maxInFlight, builder::maxInFlight);
		Mapping.set(this.maxInFlightPerConnection, builder::maxInFlightPerConnection);
		Mapping.set(this.maxBufferedSize, (size) -> builder.maxBufferedSize(size.toBytes()));
		Mapping.limit(this.idleTimeout, builder::idleTimeout);
		Mapping.set(this.frameTimeout, builder::frameTimeout);
		Mapping.set(this.writeTimeout, builder::writeTimeout);
		Mapping.set(this.handshakeTimeout, builder::handshakeTimeout);
		Mapping.set(this.drainTimeout, builder::drainTimeout);
		builder.framing(this.framing.toFraming(section));
		Mapping.set(this.framing.maxFrameBytes(), builder::maxFrameSize);
		this.heartbeat.applyTo(builder, section);
		this.ssl.applyTo(builder, section, bundles);
	}

	private void applyThreads(TcpServerBuilder builder, Section section) {
		Mapping.set(this.threading, builder::threading);
		if (this.threading == null || this.threading == Threading.MAIN_SUB) {
			Mapping.set(this.ioThreads, builder::ioThreads);
		}
		else {
			section.reject("io-threads", "threading", "only main-sub has several I/O threads");
		}
		if (this.threading != Threading.SINGLE) {
			Mapping.set(this.workerThreads, builder::workerThreads);
		}
		else {
			section.reject("worker-threads", "threading", "threading single has no workers");
		}
	}

	/**
	 * Probes that never reach the handler.
	 *
	 * @param request Bytes of a client's heartbeat, as text or as in hex:0000.
	 * @param reply Bytes to answer it with. With none it is skipped.
	 * @param framed Whether both are framed like any message, rather than bare.
	 */
	public record Heartbeat(@DefaultValue("none") @Nullable Limit<Bytes> request,
			@DefaultValue("none") @Nullable Limit<Bytes> reply, @DefaultValue("true") @Nullable Boolean framed) {

		private void applyTo(TcpServerBuilder builder, Section section) {
			Bytes request = Mapping.valueOf(this.request);
			if (request == null) {
				section.reject("heartbeat", "heartbeat.request", "there is no heartbeat.request");
				return;
			}
			builder.heartbeatRequest(request.toArray());
			Mapping.set(Mapping.valueOf(this.reply), (reply) -> builder.heartbeatReply(reply.toArray()));
			Mapping.set(this.framed, builder::heartbeatFramed);
		}

	}

	/**
	 * TLS.
	 *
	 * @param enabled Whether to use TLS. By default, when there is a bundle.
	 * @param bundle SSL bundle with the server's key, and the trust for client
	 * certificates.
	 * @param clientAuth Whether clients need a trusted certificate.
	 */
	public record Ssl(@Nullable Boolean enabled, @Nullable String bundle,
			@DefaultValue("none") @Nullable ClientAuth clientAuth) {

		private void applyTo(TcpServerBuilder builder, Section section, @Nullable SslBundles bundles) {
			if (Boolean.FALSE.equals(this.enabled) && !section.overrides("ssl.bundle", "ssl.enabled")) {
				section.reject("ssl", "ssl.enabled", "ssl.enabled is false");
				return;
			}
			if (this.enabled != null || this.bundle != null) {
				String name = section.require("ssl.bundle", this.bundle, "a TLS server needs a key");
				builder.tls(new BundleTls(bundles).follow(section, "ssl.bundle", name));
				checkStores(section, Objects.requireNonNull(bundles).getBundle(name).getStores());
			}
			builder.clientAuth(this.clientAuth == ClientAuth.NEED);
		}

		/** A bundle with neither store brings its own managers. */
		private void checkStores(Section section, SslStoreBundle stores) {
			if (stores.getKeyStore() == null && stores.getTrustStore() != null) {
				throw section.problem("ssl.bundle", "names a bundle without a key, so no handshake could succeed.",
						"Give the bundle a keystore.");
			}
			if (this.clientAuth == ClientAuth.NEED && stores.getKeyStore() != null && stores.getTrustStore() == null) {
				throw section.problem("ssl.client-auth",
						"would admit any certificate of a public authority, since the bundle has no truststore.",
						"Give the bundle a truststore with the authority that issues the clients' certificates.");
			}
		}

	}

	/**
	 * Whether TLS is mutual.
	 */
	public enum ClientAuth {

		/** Clients are not asked for a certificate. */
		NONE,

		/** Clients without a trusted certificate are refused. */
		NEED

	}

	/**
	 * The server's entry in the registry.
	 *
	 * @param enabled Whether to publish the port in the application's registration, and
	 * to deregister before stopping.
	 * @param noticeTimeout Longest wait, between deregistering and stopping, for clients
	 * to notice and disconnect. By default it depends on the registry or platform.
	 */
	public record Registration(@DefaultValue("true") @Nullable Boolean enabled, @Nullable Duration noticeTimeout) {
	}

}
