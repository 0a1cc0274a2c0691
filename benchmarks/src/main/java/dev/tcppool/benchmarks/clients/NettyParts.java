package dev.tcppool.benchmarks.clients;

import java.util.concurrent.TimeUnit;

import dev.tcppool.benchmarks.harness.Settings;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;

/**
 * What the peers that are built on Netty share.
 */
final class NettyParts {

	private NettyParts() {
	}

	static Bootstrap bootstrap(Settings settings) {
		return new Bootstrap()
			.group(new MultiThreadIoEventLoopGroup(settings.get("loops", 1), NioIoHandler.newFactory()))
			.channel(NioSocketChannel.class)
			.option(ChannelOption.TCP_NODELAY, true);
	}

	static ChannelHandler lengthDecoder() {
		return new LengthFieldBasedFrameDecoder(Integer.MAX_VALUE, 0, 4, 0, 4);
	}

	static ByteBuf lengthFrame(Channel channel, byte[] payload) {
		return channel.alloc().ioBuffer(4 + payload.length).writeInt(payload.length).writeBytes(payload);
	}

	static void close(Bootstrap bootstrap) {
		bootstrap.config().group().shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
	}

}
