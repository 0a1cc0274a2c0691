package dev.tcppool.transport;

import java.io.IOException;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.socket.nio.NioSocketChannel;

/**
 * A socket that can be written past Netty's pipeline and queue, which cost an exclusive
 * call a tenth of its time.
 */
final class ClientSocket extends NioSocketChannel {

	/**
	 * Gives the kernel what it takes at once, unless earlier bytes are still queued.
	 * @param bytes left with the rest as readable
	 */
	void offer(ByteBuf bytes) throws IOException {
		ChannelOutboundBuffer queued = unsafe().outboundBuffer();
		if (queued != null && queued.totalPendingWriteBytes() == 0) {
			bytes.skipBytes(javaChannel().write(FrameReader.view(bytes)));
		}
	}

}
