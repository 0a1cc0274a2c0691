package dev.tcppool.internal.transport;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

import io.netty.buffer.Unpooled;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.channel.socket.nio.NioSocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * An accepted socket on its way to a link.
 */
@SuppressWarnings("FutureReturnValueIgnored")
final class NettyArrival implements Port.Arrival {

	private final IoLoop loop;

	private final SocketChannel socket;

	private final Listen listen;

	private InetSocketAddress remoteAddress;

	private IntUnaryOperator readSize = IntUnaryOperator.identity();

	private @Nullable ProxyHeaderReader header;

	NettyArrival(IoLoop loop, SocketChannel socket, Listen listen) {
		this.loop = loop;
		this.socket = socket;
		this.listen = listen;
		this.remoteAddress = socket.remoteAddress();
		// A failed write must not discard the input that has already arrived.
		SocketChannelConfig config = socket.config().setAutoClose(false).setAllowHalfClosure(true).setAutoRead(false);
		if (socket instanceof NioSocketChannel) {
			// A channel keeps the allocator of its first read, which may be the header's.
			config.setRecvByteBufAllocator(
					new MeteredReads(config.getRecvByteBufAllocator(), (wanted) -> this.readSize.applyAsInt(wanted)));
		}
	}

	@Override
	public InetSocketAddress remoteAddress() {
		return this.remoteAddress;
	}

	@Override
	public void readProxyHeader(Consumer<Port.Header> then) {
		this.header = new ProxyHeaderReader(this.socket, (header, client) -> {
			this.remoteAddress = client;
			if (this.socket instanceof NioSocketChannel && this.socket.isOpen()) {
				// A server reads on other threads than it accepts on.
				this.socket.deregister().addListener((done) -> then.accept(header));
			}
			else {
				then.accept(header);
			}
		});
		this.loop.register(this.socket);
		this.header.start();
	}

	@Override
	public void refuse() {
		if (this.socket.isRegistered()) {
			this.socket.close();
		}
		else {
			this.socket.unsafe().closeForcibly();
		}
	}

	@Override
	public AcceptedLink open(Reactor reactor, AcceptedLink.Listener listener) {
		NettyAcceptedLink link = new NettyAcceptedLink((NettyReactor) reactor, this.remoteAddress, listener);
		this.readSize = listener::readSize;
		byte[] early = moveTo(link.reactor.loop());
		link.start(this.socket, this.listen);
		reactor.execute(() -> startReading(early));
		return link;
	}

	@Override
	public Link adopt(Link.Listener listener, @Nullable Duration keepAlive, Executor background) {
		NettyPoolLink link = new NettyPoolLink(new NettyReactor(this.loop, background), listener,
				this.listen.tls() == null) {

			@Override
			public void avoidAddress() {
				// The peer chooses its address.
			}

		};
		this.loop.execute(() -> start(link, keepAlive));
		return link;
	}

	private void start(NettyPoolLink link, @Nullable Duration keepAlive) {
		if (link.isClosing()) {
			refuse();
			return;
		}
		byte[] early = moveTo(this.loop);
		TlsEngines tls = this.listen.tls();
		link.begin(this.socket, keepAlive, () -> {
			Sockets.keepAlive(this.loop, keepAlive, this.socket.config()::setOption);
			if (tls == null) {
				link.open();
			}
			else {
				LimitedHandshake.secure(this.socket, tls, this.listen, link.reactor);
			}
			if (this.socket.isInputShutdown()) {
				// Its end came with the header.
				replay(early);
				link.closeChannel();
			}
			else {
				this.socket.config().setAllowHalfClosure(false);
				startReading(early);
			}
		});
	}

	/**
	 * Takes the socket to the loop of its link.
	 * @return what was read behind the header
	 */
	private byte[] moveTo(IoLoop loop) {
		if (!this.socket.isRegistered()) {
			loop.register(this.socket);
		}
		byte[] early = (this.header != null) ? this.header.finish() : new byte[0];
		// The socket keeps this object for as long as it is open.
		this.header = null;
		return early;
	}

	private void startReading(byte[] early) {
		this.socket.config().setAutoRead(true);
		replay(early);
	}

	private void replay(byte[] early) {
		if (early.length > 0) {
			this.socket.pipeline().fireChannelRead(Unpooled.wrappedBuffer(early)).fireChannelReadComplete();
		}
	}

}
