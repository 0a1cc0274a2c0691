package dev.tcppool.engine;

import java.net.InetAddress;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Conversation;
import dev.tcppool.Mode;
import dev.tcppool.OneWayReplies;
import dev.tcppool.PushListener;
import dev.tcppool.ReplyClassifier;
import dev.tcppool.TcpInstanceEvent;
import dev.tcppool.TcpPoolBuilder.Resolver;
import dev.tcppool.Tls;
import dev.tcppool.protocol.Correlation;
import dev.tcppool.protocol.Framing;
import dev.tcppool.protocol.Framings;
import dev.tcppool.protocol.MessageConverter;

/**
 * The settings that last for a pool's life, with their defaults. Times are nanoseconds.
 * Only {@link Settings} writes here.
 */
final class Protocol {

	Mode mode = Mode.EXCLUSIVE;

	Framing framing = Framings.length();

	int maxFrameSize = 16 << 20;

	@Nullable Correlation correlation;

	Charset charset = StandardCharsets.UTF_8;

	@Nullable MessageConverter converter;

	OneWayReplies oneWayReplies = OneWayReplies.DISCARD;

	@Nullable ReplyClassifier classifier;

	@Nullable Conversation handshake;

	@Nullable Conversation farewell;

	@Nullable Push push;

	@Nullable BiConsumer<byte[], String> lateReplies;

	@Nullable Supplier<byte[]> heartbeatRequest;

	byte @Nullable [] fixedHeartbeatRequest;

	@Nullable Predicate<byte[]> heartbeatExpect;

	byte @Nullable [] fixedHeartbeatReply;

	long heartbeatInterval = Limits.seconds(30);

	long heartbeatTimeout = Limits.seconds(5);

	boolean heartbeatFramed = true;

	boolean heartbeatAnswered = true;

	Resolver resolver = (host) -> List.of(InetAddress.getAllByName(host));

	@Nullable Duration keepAlive = Duration.ofSeconds(30);

	@Nullable InetAddress localAddress;

	@Nullable Supplier<Tls> tls;

	@Nullable String peerName;

	@Nullable Executor callbacks;

	final List<Consumer<TcpInstanceEvent>> eventListeners = new ArrayList<>();

	boolean wireLog;

	UnaryOperator<byte[]> wireLogRedactor = UnaryOperator.identity();

	boolean ordered() {
		return this.mode != Mode.MULTIPLEXED;
	}

	/**
	 * Whether a connection that carries a one-way message can carry nothing else.
	 */
	boolean isolatesSends() {
		return ordered() && this.oneWayReplies == OneWayReplies.DISCARD;
	}

	boolean generatesIds() {
		return this.correlation instanceof Correlation.Generated;
	}

	byte[][] bareTokens() {
		if (this.heartbeatFramed || this.fixedHeartbeatRequest == null) {
			return new byte[0][];
		}
		return (this.fixedHeartbeatReply != null)
				? new byte[][] { this.fixedHeartbeatReply, this.fixedHeartbeatRequest }
				: new byte[][] { this.fixedHeartbeatRequest };
	}

	record Push(Predicate<byte[]> test, PushListener listener) {
	}

}
