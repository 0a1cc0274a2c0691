package dev.tcppool.autoconfigure;

import java.net.InetAddress;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationPropertiesSource;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

import dev.tcppool.Mode;
import dev.tcppool.OneWayReplies;

/**
 * The properties of one service.
 *
 * @param serviceId Name to ask the DiscoveryClient for. By default the service's own.
 * @param addresses Fixed instances, each as host:port, in place of discovery.
 * @param timeout Deadline for a whole call: waiting, connecting, writing, reading and
 * retrying.
 * @param connectTimeout Time for the name lookup and the TCP connect.
 * @param handshakeTimeout Time for TLS and the login on a new connection.
 * @param drainTimeout Time left to running calls when their instance leaves or the
 * application stops.
 * @param mode How calls share a connection.
 * @param charset Encoding of String requests and replies.
 * @param callbacks Where futures complete: executor for the library's own threads,
 * io-thread for callbacks that never block, or the name of an Executor bean.
 * @param oneWayReplies Whether the server may answer one-way messages (discard) or does
 * not (never), which lets them share connections with calls.
 * @param loadBalancer Built-in strategy, or the name of a LoadBalancer bean.
 * @param weights Weights by address, which beat those from the registry.
 * @param zone Zone whose instances get the calls while they can take them, or none.
 * @param subsetSize Most instances to connect to, or none.
 * @param slowStart Time over which a new instance reaches its full share, or none.
 * @param wireLog Whether to log every payload, under dev.tcppool.wire.
 * @param pool Connections and the wait queue.
 * @param socket Socket options.
 * @param discovery How the registry is followed.
 * @param retry Sending a call again.
 * @param framing Where messages end.
 * @param correlation Ids that tie replies to requests.
 * @param heartbeat Probes on quiet connections.
 * @param ssl TLS.
 * @param health The service's part in the application's health.
 */
@ConfigurationPropertiesSource
public record ServiceProperties(@Nullable String serviceId, List<String> addresses,
		@DefaultValue("10s") @Nullable Duration timeout, @DefaultValue("3s") @Nullable Duration connectTimeout,
		@DefaultValue("10s") @Nullable Duration handshakeTimeout, @DefaultValue("30s") @Nullable Duration drainTimeout,
		@DefaultValue("exclusive") @Nullable Mode mode, @DefaultValue("UTF-8") @Nullable Charset charset,
		@DefaultValue("executor") @Nullable String callbacks,
		@DefaultValue("discard") @Nullable OneWayReplies oneWayReplies,
		@DefaultValue("dynamic-weight") @Nullable String loadBalancer, List<Weight> weights,
		@DefaultValue("none") @Nullable Limit<String> zone, @DefaultValue("none") @Nullable Limit<Integer> subsetSize,
		@DefaultValue("none") @Nullable Limit<Duration> slowStart, @DefaultValue("false") @Nullable Boolean wireLog,
		Pool pool, Socket socket, Discovery discovery, Retry retry,
		@NestedConfigurationProperty FramingProperties framing, Correlation correlation, Heartbeat heartbeat, Ssl ssl,
		Health health) {

	/**
	 * One instance's weight.
	 *
	 * @param address Instance, as host:port.
	 * @param weight Its share of the calls, relative to the others. 0 drains it.
	 */
	@ConfigurationPropertiesSource
	public record Weight(@Nullable String address, @DefaultValue("1") @Nullable Double weight) {
	}

	/**
	 * Connections and the wait queue.
	 *
	 * @param minPerInstance Connections kept open to each instance.
	 * @param maxPerInstance Most sockets to one instance, counting those that are opening
	 * or closing.
	 * @param maxTotal Most sockets over all instances, or none. It beats the minimum.
	 * @param maxInFlight Most unanswered calls on one connection, in pipelined and
	 * multiplexed mode.
	 * @param maxPending Most calls that may wait. Further ones are refused at once.
	 * @param maxPendingSize Most request bytes held: waiting, being written, or kept for
	 * a retry or the classifier. By default a quarter of the heap, between 16MB and
	 * 128MB.
	 * @param maxIdleTime Time after which an unused connection above the minimum closes,
	 * or none.
	 * @param maxLifetime Age at which a connection is replaced, less up to 20% at random,
	 * or none.
	 * @param maxUses Calls after which a connection is replaced, or none.
	 */
	@ConfigurationPropertiesSource
	public record Pool(@DefaultValue("1") @Nullable Integer minPerInstance,
			@DefaultValue("8") @Nullable Integer maxPerInstance,
			@DefaultValue("none") @Nullable Limit<Integer> maxTotal,
			@DefaultValue("1024") @Nullable Integer maxInFlight, @DefaultValue("10000") @Nullable Integer maxPending,
			@Nullable DataSize maxPendingSize, @DefaultValue("60s") @Nullable Limit<Duration> maxIdleTime,
			@DefaultValue("30m") @Nullable Limit<Duration> maxLifetime,
			@DefaultValue("none") @Nullable Limit<Integer> maxUses) {
	}

	/**
	 * Socket options.
	 *
	 * @param keepAlive Idle time before TCP keepalive probes begin, or none.
	 * @param localAddress Local IP address to connect from.
	 */
	@ConfigurationPropertiesSource
	public record Socket(@DefaultValue("30s") @Nullable Limit<Duration> keepAlive, @Nullable InetAddress localAddress) {
	}

	/**
	 * How the registry is followed.
	 *
	 * @param refreshInterval Time between lookups. Spring Cloud's events and failing
	 * instances cause one sooner.
	 * @param emptyGrace Time for which working instances are kept when the registry lists
	 * none.
	 * @param portMetadataKey Metadata key that holds the TCP port; instances without it
	 * are skipped. By default tcp-port, then port.tcp, then the registered port is used.
	 */
	@ConfigurationPropertiesSource
	public record Discovery(@DefaultValue("5s") @Nullable Duration refreshInterval,
			@DefaultValue("60s") @Nullable Duration emptyGrace, @Nullable String portMetadataKey) {
	}

	/**
	 * Sending a call again.
	 *
	 * @param maxAttempts Most times that one call is written. Failed dials do not count.
	 * @param attemptTimeout Time after which an unanswered idempotent call is sent again,
	 * or none.
	 * @param idempotent Whether every call of this service may be sent twice. Not allowed
	 * in tcp-pool.defaults.
	 */
	@ConfigurationPropertiesSource
	public record Retry(@DefaultValue("3") @Nullable Integer maxAttempts,
			@DefaultValue("none") @Nullable Limit<Duration> attemptTimeout,
			@DefaultValue("false") @Nullable Boolean idempotent) {
	}

	/**
	 * Ids that tie replies to requests.
	 *
	 * @param offset Position of the id in each request and reply, from 0.
	 * @param length Bytes in the id.
	 * @param generate Whether the pool writes its own ids over the caller's.
	 * @param encoding How generated ids are written. By default ascii with a framing that
	 * ends at a delimiter, and binary otherwise.
	 */
	@ConfigurationPropertiesSource
	public record Correlation(@Nullable Integer offset, @Nullable Integer length,
			@DefaultValue("false") @Nullable Boolean generate, @Nullable IdEncoding encoding) {
	}

	/**
	 * How generated ids are written.
	 */
	public enum IdEncoding {

		/** A big-endian number. */
		BINARY,

		/** Zero-padded decimal digits. */
		ASCII

	}

	/**
	 * Probes on quiet connections.
	 *
	 * @param request Bytes to send, as text or as in hex:0000, or none for no heartbeats.
	 * @param expect Bytes that the reply must be, or none to accept any reply.
	 * @param interval Quiet time before a heartbeat is sent.
	 * @param timeout Time for its reply, after which the connection is replaced.
	 * @param framed Whether a heartbeat travels in a frame, as opposed to bare between
	 * frames.
	 * @param answered Whether the server answers a heartbeat.
	 */
	@ConfigurationPropertiesSource
	public record Heartbeat(@DefaultValue("none") @Nullable Limit<Bytes> request,
			@DefaultValue("none") @Nullable Limit<Bytes> expect, @DefaultValue("30s") @Nullable Duration interval,
			@DefaultValue("5s") @Nullable Duration timeout, @DefaultValue("true") @Nullable Boolean framed,
			@DefaultValue("true") @Nullable Boolean answered) {
	}

	/**
	 * TLS.
	 *
	 * @param enabled Whether to use TLS. Naming a bundle turns it on. Without a bundle,
	 * the JVM's own trust store is used.
	 * @param bundle Name of the SSL bundle with the keys and trust.
	 * @param peerName Name that the server's certificate must have, in place of the
	 * instance's host.
	 */
	@ConfigurationPropertiesSource
	public record Ssl(@Nullable Boolean enabled, @Nullable String bundle, @Nullable String peerName) {
	}

	/**
	 * The service's part in the application's health.
	 *
	 * @param critical Whether the service reports DOWN, rather than UNKNOWN, when it has
	 * no usable instance. By default it does, unless the application's own listing in a
	 * registry follows its health.
	 * @param readiness Whether the application is not ready while the service has no
	 * usable instance.
	 */
	@ConfigurationPropertiesSource
	public record Health(@Nullable Boolean critical, @DefaultValue("false") @Nullable Boolean readiness) {
	}

}
