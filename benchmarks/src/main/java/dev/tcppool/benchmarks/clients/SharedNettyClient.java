package dev.tcppool.benchmarks.clients;

import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.flush.FlushConsolidationHandler;

/**
 * Hand-written Netty: requests pipelined on shared connections, with flushes
 * consolidated. It has no deadlines, limits or reconnects. Settings: {@code loops}, and
 * {@code connections} per instance.
 */
@SuppressWarnings("FutureReturnValueIgnored")
public final class SharedNettyClient implements Client {

	private final Bootstrap bootstrap;

	private final Pipeline[] pipelines;

	public SharedNettyClient(Settings settings) {
		this.bootstrap = NettyParts.bootstrap(settings);
		int instances = settings.ports().size();
		this.pipelines = new Pipeline[instances * settings.get("connections", 1)];
		for (int i = 0; i < this.pipelines.length; i++) {
			Channel channel = this.bootstrap.handler(new ChannelInitializer<>() {
				@Override
				protected void initChannel(Channel channel) {
					channel.pipeline()
						.addLast(new FlushConsolidationHandler(256, true), NettyParts.lengthDecoder(),
								new Pipeline(channel));
				}
			}).connect(settings.addresses().get(i % instances)).syncUninterruptibly().channel();
			this.pipelines[i] = channel.pipeline().get(Pipeline.class);
		}
	}

	@Override
	public CompletableFuture<byte[]> callAsync(byte[] request) {
		Pipeline pipeline = Spread.any(this.pipelines);
		CompletableFuture<byte[]> reply = new CompletableFuture<>();
		if (pipeline.channel.eventLoop().inEventLoop()) {
			pipeline.write(request, reply);
		}
		else {
			pipeline.channel.eventLoop().execute(() -> pipeline.write(request, reply));
		}
		return reply;
	}

	@Override
	public void close() {
		NettyParts.close(this.bootstrap);
	}

	private static final class Pipeline extends SimpleChannelInboundHandler<ByteBuf> {

		private final Queue<CompletableFuture<byte[]>> waiting = new ArrayDeque<>();

		private final Channel channel;

		Pipeline(Channel channel) {
			this.channel = channel;
		}

		void write(byte[] request, CompletableFuture<byte[]> reply) {
			this.waiting.add(reply);
			this.channel.writeAndFlush(NettyParts.lengthFrame(this.channel, request), this.channel.voidPromise());
		}

		@Override
		protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
			this.waiting.remove().complete(ByteBufUtil.getBytes(frame));
		}

		@Override
		public void channelInactive(ChannelHandlerContext context) {
			this.waiting.forEach((reply) -> reply.completeExceptionally(new ClosedChannelException()));
		}

	}

}
