package dev.tcppool.internal.transport;

import java.util.Objects;

import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;

import io.netty.channel.Channel;
import io.netty.channel.socket.SocketChannel;

/**
 * A link that this side opens.
 */
final class NettyDialledLink extends NettyPoolLink {

	private final Dial dial;

	private final Connector connector;

	private long connectedAt;

	NettyDialledLink(NettyReactor reactor, Dial dial, Listener listener) {
		super(reactor, listener, dial.tls() == null);
		this.dial = dial;
		this.connector = new Connector(reactor.loop(), dial, this::connected, this::fail);
	}

	void start() {
		this.connector.start();
	}

	private void connected(Channel channel) {
		begin((SocketChannel) channel, this.dial.keepAlive(),
				(this.dial.tls() == null || this.dial.startsTls()) ? this::open : this::startTls);
	}

	@Override
	public void startTls() {
		if (dropHeld()) {
			fail(new SSLException("the server sent more in the clear than was read before TLS"));
			return;
		}
		if (isClosing()) {
			// Nothing would free the engine.
			return;
		}
		reopen();
		this.connectedAt = System.nanoTime();
		String peer = Objects.requireNonNullElse(this.dial.peerName(), this.dial.host());
		try {
			TlsEngines tls = Objects.requireNonNull(this.dial.tls());
			channel().pipeline().addFirst(TlsHandlers.client(tls, peer, this.dial.port(), this.reactor.background()));
		}
		catch (RuntimeException ex) {
			fail(ex);
		}
	}

	@Override
	void secured(SSLSession session) {
		if (this.dial.halfCloses() && !TlsHandlers.isTls13(session)) {
			fail(new SSLException("framing.type until-close needs TLS 1.3, but the connection uses "
					+ session.getProtocol() + ", which has no half-close and would lose the reply"));
		}
		else if (CertificateVerdict.isPending(session)) {
			CertificateVerdict.await(channel(), System.nanoTime() - this.connectedAt, this::openUnlessRefused);
		}
		else {
			open();
		}
	}

	private void openUnlessRefused() {
		if (isSound()) {
			open();
		}
	}

	@Override
	void peerClosed() {
		if (this.dial.halfCloses()) {
			// It ends the reply.
			closeChannel();
		}
		else {
			super.peerClosed();
		}
	}

	@Override
	public void avoidAddress() {
		this.connector.avoidAddress();
	}

	@Override
	void ended() {
		this.connector.cancel();
		super.ended();
	}

}
