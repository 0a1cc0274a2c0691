package dev.tcppool.transport;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Through a pool, the kernel has room while Netty has a queue only for microseconds.
 */
class ClientSocketTests {

	@Test
	void offeredBytesLeaveAtOnceButNeverOvertakeQueuedOnes() throws Exception {
		try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
				IoThreads threads = new IoThreads("test-io", 1, true)) {
			ClientSocket socket = new ClientSocket();
			threads.group().register(socket).sync();
			socket.connect(server.getLocalSocketAddress()).sync();
			socket.eventLoop().submit(() -> {
				socket.offer(oneByte(1));
				socket.write(oneByte(2));
				ByteBuf third = oneByte(3);
				socket.offer(third);
				socket.writeAndFlush(third);
				return socket.close();
			}).sync();
			try (Socket peer = server.accept()) {
				assertThat(peer.getInputStream().readAllBytes()).containsExactly(1, 2, 3);
			}
		}
	}

	private static ByteBuf oneByte(int value) {
		return Unpooled.wrappedBuffer(new byte[] { (byte) value });
	}

}
