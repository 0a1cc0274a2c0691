package dev.tcppool.internal.transport;

import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.function.BiConsumer;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol.AddressFamily;
import io.netty.util.NetUtil;
import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.transport.Port.Header;

/**
 * Reads a socket up to the end of its PROXY header, and keeps what came behind that until
 * a link takes the socket over.
 */
final class ProxyHeaderReader extends SimpleChannelInboundHandler<Object> {

	/** Room for the details of TLS that a proxy may add. The protocol allows 64 KB. */
	private static final int MAX_EXTENSIONS = 4096;

	private final SocketChannel socket;

	private final BiConsumer<Header, InetSocketAddress> then;

	private final ByteArrayOutputStream behind = new ByteArrayOutputStream(0);

	private InetSocketAddress client;

	private @Nullable Header header;

	private boolean reported;

	/**
	 * Makes a reader.
	 * @param then told once, with the client's address if the header has one
	 */
	ProxyHeaderReader(SocketChannel socket, BiConsumer<Header, InetSocketAddress> then) {
		this.socket = socket;
		this.then = then;
		this.client = socket.remoteAddress();
	}

	void start() {
		this.socket.pipeline().addLast(new HAProxyMessageDecoder(MAX_EXTENSIONS) {
			@Override
			protected void decodeLast(ChannelHandlerContext context, ByteBuf rest, List<Object> out) {
				if (rest.isReadable()) {
					report(Header.INVALID);
				}
			}
		}, this);
		this.socket.read();
	}

	/**
	 * Leaves the socket.
	 * @return what it has read behind the header
	 */
	byte[] finish() {
		if (this.socket.pipeline().context(this) != null) {
			this.socket.pipeline().remove(this);
		}
		return this.behind.toByteArray();
	}

	@Override
	protected void channelRead0(ChannelHandlerContext context, Object message) {
		if (message instanceof HAProxyMessage proxy) {
			this.header = judge(proxy);
		}
		else {
			this.behind.writeBytes(ByteBufUtil.getBytes((ByteBuf) message));
		}
	}

	private Header judge(HAProxyMessage message) {
		if (message.command() == HAProxyCommand.LOCAL) {
			return Header.PROXY_ITSELF;
		}
		AddressFamily family = message.proxiedProtocol().addressFamily();
		if (family != AddressFamily.AF_IPv4 && family != AddressFamily.AF_IPv6) {
			// A client without an IP address goes by the proxy's.
			return Header.CLIENT;
		}
		InetAddress source = NetUtil.createInetAddressFromIpAddressString(message.sourceAddress());
		if (source == null || AddressRanges.isAmbiguous(message.sourceAddress(), source)) {
			return Header.INVALID;
		}
		this.client = new InetSocketAddress(source, message.sourcePort());
		// Version 1 has no LOCAL, so a health check names its own socket.
		return this.client.equals(this.socket.remoteAddress()) ? Header.PROXY_ITSELF : Header.CLIENT;
	}

	@Override
	public void channelReadComplete(ChannelHandlerContext context) {
		// Until there is a header, the decoder asks for the next read.
		if (this.header != null) {
			report(this.header);
		}
	}

	@Override
	public void userEventTriggered(ChannelHandlerContext context, Object event) {
		if (event instanceof ChannelInputShutdownEvent) {
			report(Header.NOTHING);
		}
	}

	@Override
	public void channelInactive(ChannelHandlerContext context) {
		report(Header.NOTHING);
	}

	@Override
	public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
		report((cause instanceof DecoderException) ? Header.INVALID : Header.NOTHING);
	}

	private void report(Header header) {
		if (!this.reported) {
			this.reported = true;
			this.then.accept(header, this.client);
		}
	}

}
