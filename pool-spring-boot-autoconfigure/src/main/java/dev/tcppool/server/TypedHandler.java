package dev.tcppool.server;

import java.nio.charset.Charset;

import org.jspecify.annotations.Nullable;

import dev.tcppool.protocol.MessageConverter;
import dev.tcppool.transport.Payloads;

/**
 * Converts around a handler of text or objects.
 */
record TypedHandler<T>(Charset charset, Payloads payloads, boolean hasConverter, Class<T> type,
		Typed<T, ?> target) implements TcpHandler {

	TypedHandler(Charset charset, Class<T> type, Typed<T, ?> target) {
		this(charset, new Payloads(charset, null), false, type, target);
	}

	@Override
	@SuppressWarnings("unchecked")
	public byte @Nullable [] handle(byte[] request) throws Exception {
		// Class.cast would refuse the boxed value of a primitive type.
		Object reply = this.target.handle((T) this.payloads.read(request, this.type));
		return (reply != null) ? this.payloads.write(reply) : null;
	}

	@Override
	public TcpHandler withConverter(MessageConverter converter) {
		return this.hasConverter ? this
				: new TypedHandler<>(this.charset, new Payloads(this.charset, converter), true, this.type, this.target);
	}

}
