package dev.tcppool.benchmarks.calls;

import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

import dev.tcppool.benchmarks.clients.BoltClient;
import dev.tcppool.benchmarks.clients.ChannelPoolClient;
import dev.tcppool.benchmarks.clients.ConnectionPerCallClient;
import dev.tcppool.benchmarks.clients.IntegrationClient;
import dev.tcppool.benchmarks.clients.JedisClient;
import dev.tcppool.benchmarks.clients.LettuceClient;
import dev.tcppool.benchmarks.clients.SharedNettyClient;
import dev.tcppool.benchmarks.clients.SocketPerThreadClient;
import dev.tcppool.benchmarks.clients.SocketPoolClient;
import dev.tcppool.benchmarks.clients.TemplateClient;
import dev.tcppool.benchmarks.harness.Callers;
import dev.tcppool.benchmarks.harness.Cell;
import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Options;
import dev.tcppool.benchmarks.harness.Result;
import dev.tcppool.benchmarks.harness.Settings;

/**
 * The clients of the {@code calls} suite.
 */
enum Contender {

	EXCLUSIVE(Group.OURS, TemplateClient.class, Plays.ALL, Map.of()),

	EXCLUSIVE_IO(Group.OURS, TemplateClient.class, Plays.ASYNC, Map.of("callbacks", "io-thread")),

	PIPELINED(Group.OURS, TemplateClient.class, Plays.ALL, Map.of("mode", "pipelined")),

	PIPELINED_IO(Group.OURS, TemplateClient.class, Plays.ASYNC, Map.of("mode", "pipelined", "callbacks", "io-thread")),

	MULTIPLEXED(Group.OURS, TemplateClient.class, Plays.ALL, multiplexed("executor")),

	MULTIPLEXED_IO(Group.OURS, TemplateClient.class, Plays.ASYNC, multiplexed("io-thread")),

	SPRING_INTEGRATION(Group.POOL, IntegrationClient.class, Plays.BLOCKING, Map.of()),

	COMMONS_POOL2(Group.POOL, SocketPoolClient.class, Plays.BLOCKING, Map.of()),

	FIXED_CHANNEL_POOL_1(Group.POOL, ChannelPoolClient.class, Plays.ALL, Map.of("loops", "1")),

	FIXED_CHANNEL_POOL_2(Group.POOL, ChannelPoolClient.class, Plays.ALL, Map.of("loops", "2")),

	NETTY_SHARED_1(Group.NETTY, SharedNettyClient.class, Plays.ALL, Map.of("loops", "1")),

	NETTY_SHARED_2(Group.NETTY, SharedNettyClient.class, Plays.MANY, Map.of("loops", "2")),

	SOFABOLT(Group.BOLT, BoltClient.class, Plays.ALL, Map.of()),

	SOCKET_PER_THREAD(Group.SCALE, SocketPerThreadClient.class, Plays.THREADS, Map.of()),

	CONNECTION_PER_CALL(Group.SCALE, ConnectionPerCallClient.class, Plays.THREADS, Map.of()),

	REDIS(Group.OURS_ON_REDIS, TemplateClient.class, Plays.ALL, Map.of(TemplateClient.REDIS, "", "mode", "pipelined")),

	REDIS_IO(Group.OURS_ON_REDIS, TemplateClient.class, Plays.ASYNC,
			Map.of(TemplateClient.REDIS, "", "mode", "pipelined", "callbacks", "io-thread")),

	REDIS_JEDIS(Group.REDIS_CLIENT, JedisClient.class, Plays.BLOCKING, Map.of()),

	REDIS_LETTUCE(Group.REDIS_CLIENT, LettuceClient.class, Plays.MANY, Map.of()),

	REDIS_LETTUCE_TUNED_1(Group.REDIS_CLIENT, LettuceClient.class, Plays.ALL, Map.of("tuned", "", "loops", "1")),

	REDIS_LETTUCE_TUNED_2(Group.REDIS_CLIENT, LettuceClient.class, Plays.MANY, Map.of("tuned", "", "loops", "2"));

	final Group group;

	private final Class<? extends Client> client;

	private final Plays plays;

	@SuppressWarnings("ImmutableEnumChecker")
	private final Map<String, String> values;

	Contender(Group group, Class<? extends Client> client, Plays plays, Map<String, String> values) {
		this.group = group;
		this.client = client;
		this.plays = plays;
		this.values = values;
	}

	private static Map<String, String> multiplexed(String callbacks) {
		return Map.of("mode", "multiplexed", "correlation.offset", "0", "correlation.length", "4",
				"correlation.generate", "true", "callbacks", callbacks);
	}

	static Contender of(Result result) {
		return Stream.of(values())
			.filter((each) -> each.label().equals(result.cell().contender()))
			.findAny()
			.orElseThrow();
	}

	String label() {
		return (ours() ? "tcp-pool-" : "") + name().toLowerCase(Locale.ROOT).replace('_', '-');
	}

	boolean ours() {
		return this.group == Group.OURS || this.group == Group.OURS_ON_REDIS;
	}

	boolean onRedis() {
		return this.group == Group.OURS_ON_REDIS || this.group == Group.REDIS_CLIENT;
	}

	boolean plays(Callers callers) {
		return switch (this.plays) {
			case ALL -> true;
			case ASYNC -> callers.kind() == Callers.Kind.ASYNC;
			case BLOCKING -> callers.kind() != Callers.Kind.ASYNC;
			case MANY -> callers.count() > 1 && callers.rate() == 0;
			case THREADS -> callers.kind() == Callers.Kind.THREADS && callers.rate() == 0;
		};
	}

	Cell cell(Settings server, Callers callers, Options options) {
		Settings settings = server.with(this.values).with(ours() ? options.properties() : Map.of());
		return new Cell(label(), this.client, settings, callers, options.size());
	}

	enum Group {

		OURS, POOL, NETTY, BOLT, SCALE, OURS_ON_REDIS, REDIS_CLIENT

	}

	/** The callers that a contender can serve, or that say something new about it. */
	private enum Plays {

		ALL, ASYNC, BLOCKING, MANY, THREADS

	}

}
