package dev.tcppool.internal.server;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadFactory;
import java.util.function.Function;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;
import dev.tcppool.internal.settings.AcceptSettings;
import dev.tcppool.internal.settings.Declarations;
import dev.tcppool.internal.settings.FramingSettings;
import dev.tcppool.internal.settings.InvalidSettingException;
import dev.tcppool.internal.settings.Setting;
import dev.tcppool.internal.settings.TlsSettings;
import dev.tcppool.internal.settings.Type;
import dev.tcppool.internal.settings.Values;
import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Payloads;
import dev.tcppool.internal.transport.HandshakeLimit;
import dev.tcppool.protocol.MessageConverter;

/**
 * The settings of a server. Times are nanoseconds.
 */
public final class ServerSettings extends Declarations {

	public static final Map<String, Setting> CATALOG = Values
		.catalog((values) -> new ServerSettings(values, (converter) -> (request) -> null));

	public static final String DEFAULT_NAME = "default";

	private static final int MAX_FRAME_MEGABYTES = 1024;

	public final String name = objectOr("name", String.class, DEFAULT_NAME);

	public final ServerThreads threads = objectOr("threads", ServerThreads.class, new ServerThreads());

	/** How many servers split the default budget of memory. */
	private final int servers = objectOr("server-count", Integer.class, 1);

	public final int port = Objects.requireNonNullElse(optional("port", Type.count(0, 0xFFFF).orNone(null), "none",
			"0 takes a free port. With `none` there is no server"), 0);

	public final AcceptSettings accept = new AcceptSettings(this.values, "");

	private final String threading = property("threading",
			Type.oneOf(String.class, List.of("main-sub", "single", "workers"), String::valueOf), "main-sub",
			"One of %s");

	/** Whether the handler runs on the I/O thread. */
	final boolean inline = this.threading.equals("single");

	/** Whether accepting has a thread to itself. */
	final boolean ownAcceptor = this.threading.equals("main-sub");

	/** The workers need the other half of the cores. */
	public final int ioThreads = Objects.requireNonNullElse(
			optional("io-threads", Type.count(1), "", "For `main-sub`; by default half the cores",
					strictlyIf(this.ownAcceptor || Objects.equals(value("io-threads"), 1), "threading",
							"only main-sub has several I/O threads")),
			this.ownAcceptor ? Math.max(1, Runtime.getRuntime().availableProcessors() / 2) : 1);

	public final @Nullable ThreadFactory virtualThreads = object("virtual-threads", ThreadFactory.class);

	public final int maxInFlight = property("max-in-flight", Type.count(1), "10000",
			"Most handlers running at once. With so many requests in progress, each connection is read one request at a time");

	public final int workerThreads = Math.min(this.maxInFlight,
			Objects.requireNonNullElse(optional("worker-threads", Type.count(1), "",
					"Most threads that run the handler; by default 200, or `max-in-flight` when they are virtual",
					strictlyIf(!this.inline, "threading", "threading single has no workers")),
					(this.virtualThreads != null) ? this.maxInFlight : 200));

	public final boolean matchById = property("match-by-id", Type.flag(), "false",
			"Clients match replies by an id, so each leaves as soon as it is ready");

	public final boolean mixedOneWay = property("mixed-one-way", Type.flag(), "false",
			"Clients know which requests get no reply");

	public final int maxInFlightPerConnection = Objects
		.requireNonNullElse(optional("max-in-flight-per-connection", Type.count(1), "",
				"Most requests of one connection that are handled at once; by default 1, or 1024 with `match-by-id`"),
				this.matchById ? 1024 : 1);

	private final FramingSettings frames = new FramingSettings(this.values, MAX_FRAME_MEGABYTES);

	/** Input may take it twice and replies three times, mostly outside the heap. */
	public final long maxBufferedSize = Objects.requireNonNullElse(optional("max-buffered-size",
			Type.size(Long.MAX_VALUE), "",
			"[Memory](limits.md#memory) for requests in progress; by default an eighth of the heap, split among the servers, and at least two frames"),
			Math.max(Runtime.getRuntime().maxMemory() / 8 / this.servers, 2L * this.frames.maxFrameSize));

	public final long idleTimeout = property("idle-timeout", Type.time().orNone(Nanos.NEVER), "1h",
			"Closes a silent connection; or `none`. Keep it above the clients' `pool.max-lifetime`, since a close can cross a call");

	public final long frameTimeout = property("frame-timeout", Type.time(), "30s",
			"From a frame's first byte to its last. It starts again after the server has paused the client, "
					+ "and does not end a frame while input waits to be read");

	public final long writeTimeout = property("write-timeout", Type.time(), "60s",
			"For a client that takes none of its replies. They are discarded, and its requests are still handled");

	public final long handshakeTimeout = property("handshake-timeout", Type.time(), "10s",
			"Time for the TLS handshake, and for a PROXY header");

	public final long drainTimeout = property("drain-timeout", Type.timeOrZero(), "30s",
			"For running requests at shutdown; 0 drops all connections at once");

	private final byte @Nullable [] ping = optional("heartbeat.request", Type.bytes().orNone(null), "none",
			"A client's heartbeat, which never reaches the handler", this.frames.reused);

	private final Need heartbeats = onlyIf(this.ping != null, "heartbeat.request", "there is no heartbeat.request");

	private final byte @Nullable [] pong = optional("heartbeat.reply", Type.bytes().orNone(null), "none",
			"The answer to a heartbeat; with `none` it is skipped", this.heartbeats.strictly());

	private final boolean framed = property("heartbeat.framed", Type.flag(), "true",
			"With `false` both are bare bytes between frames, so no frame may start with the request", this.heartbeats);

	final WireFormat wire = new WireFormat(this.frames.framing, this.frames.maxFrameSize, this.ping, this.pong,
			this.framed);

	private final TlsSettings ssl = new TlsSettings(this.values);

	public final boolean clientAuth = property("ssl.client-auth", TlsSettings.clientAuth(), "none",
			"`need` refuses clients without a certificate that the bundle trusts", this.ssl.on);

	public final int maxHandshakes = Objects.requireNonNullElse(optional("ssl.max-handshakes", Type.count(1), "",
			"Most TLS handshakes in progress; by default two for each MB of heap, split among the servers",
			this.ssl.on), Math.max(1, HandshakeLimit.DEFAULT / this.servers));

	public final @Nullable Supplier<Tls> tls = this.ssl.forPort(this.clientAuth);

	final TlsEngine tlsEngine = this.ssl.engine;

	public final @Nullable MessageConverter converter = object("converter", MessageConverter.class);

	/** For what sessions send, unless their handler has its own charset or converter. */
	final Payloads payloads = new Payloads(StandardCharsets.UTF_8, this.converter);

	final @Nullable RequestObservers observers = object("observers", RequestObservers.class);

	public final Handler handler;

	public ServerSettings(Values values, Function<@Nullable MessageConverter, Handler> handler) {
		super(values);
		this.handler = handler.apply(this.converter);
		// These three are for the wiring.
		optional("handler", Type.text(), "",
				"The `TcpHandler` bean; by default the one with the [server's name](../server.md#several-servers), or for `tcp-pool.server` the one that no other server takes");
		property("registration.enabled", Type.flag(), "true",
				"Whether to publish the port, and to deregister first at shutdown");
		optional("registration.notice-timeout", Type.timeOrZero(), "",
				"Longest wait for clients to leave after that; by default it [depends on the registry or platform](registries.md#time-to-leave)");
		requireProperties("handler", "registration.enabled", "registration.notice-timeout");
		InvalidSettingException.require(this.maxBufferedSize >= this.frames.maxFrameSize, "max-buffered-size",
				"must be at least framing.max-frame-size, which is " + this.frames.maxFrameSize + " bytes");
		InvalidSettingException.require(
				this.tls == null || this.tlsEngine != TlsEngine.OPENSSL || !this.frames.framing.endsAtClose(),
				"ssl.engine",
				"cannot be openssl with framing.type until-close: OpenSSL sends no reply after a half-close");
		this.frames.checkHeartbeat("heartbeat.request", this.ping, this.framed);
		this.frames.checkHeartbeat("heartbeat.reply", this.framed ? this.pong : null, true);
	}

	/** The application's code. */
	@FunctionalInterface
	public interface Handler extends Session.Setup {

		byte @Nullable [] handle(byte[] request) throws Exception;

		@Override
		default void setUp(Session session) {
		}

	}

}
