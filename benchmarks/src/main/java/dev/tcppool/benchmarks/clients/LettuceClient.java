package dev.tcppool.benchmarks.clients;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.resolver.DefaultAddressResolverGroup;

/**
 * {@code ECHO} through Lettuce, on one shared connection for each of its {@code loops}.
 * With {@code tuned}, flushes are consolidated and commands have no timer.
 */
public final class LettuceClient implements Client {

	private final ClientResources resources;

	private final RedisClient client;

	private final List<RedisAsyncCommands<byte[], byte[]>> connections;

	public LettuceClient(Settings settings) {
		boolean tuned = settings.values().containsKey("tuned");
		this.resources = ClientResources.builder().nettyCustomizer(new NettyCustomizer() {
			@Override
			public void afterChannelInitialized(Channel channel) {
				if (tuned) {
					channel.pipeline().addFirst(new FlushConsolidationHandler(256, true));
				}
			}
		}).addressResolverGroup(DefaultAddressResolverGroup.INSTANCE).build();
		this.client = RedisClient.create(this.resources, RedisURI.create(Settings.HOST, settings.ports().get(0)));
		if (tuned) {
			this.client.setOptions(ClientOptions.builder().timeoutOptions(TimeoutOptions.create()).build());
		}
		this.connections = Stream.generate(() -> this.client.connect(ByteArrayCodec.INSTANCE).async())
			.limit(settings.get("loops", 1))
			.toList();
	}

	@Override
	public CompletableFuture<byte[]> callAsync(byte[] request) {
		return Spread.any(this.connections).echo(request).toCompletableFuture();
	}

	@Override
	public void close() {
		this.client.shutdown();
		this.resources.shutdown(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
	}

}
