package dev.tcppool.internal.connection;

import org.jspecify.annotations.Nullable;

import dev.tcppool.FramingException;
import dev.tcppool.internal.settings.FixedSettings;
import dev.tcppool.internal.support.CallConverter;
import dev.tcppool.internal.support.Payloads;
import dev.tcppool.internal.support.Printable;
import dev.tcppool.internal.transport.FrameWriter;
import dev.tcppool.protocol.Correlation;

/**
 * Serialises, validates and parses on the application's threads, which keeps that work
 * and its failures off the reactor.
 */
public final class Messages {

	private final String prefix;

	private final FixedSettings fixed;

	public final CallConverter converter;

	public Messages(String service, FixedSettings fixed) {
		this.prefix = CallConverter.callTo(service);
		this.fixed = fixed;
		this.converter = new CallConverter(service, new Payloads(fixed.charset, fixed.converter));
	}

	/**
	 * Gives a request its payload and id.
	 * @param callerWaits whether the caller's array stays untouched until the call ends
	 */
	public void load(Request request, Object message, boolean callerWaits) {
		byte[] payload = write(message, !callerWaits || this.fixed.generatesIds(), false);
		Correlation correlation = this.fixed.correlation;
		Object id;
		try {
			id = (correlation != null) ? correlation.requestId(payload) : null;
		}
		catch (RuntimeException ex) {
			throw unframed("reading its id threw " + ex.getClass().getSimpleName(), false,
					Printable.withoutMessage(ex));
		}
		if (id == null && request.kind == Request.Kind.REQUEST && !this.fixed.ordered()) {
			throw unframed(
					"the request of " + Printable.count(payload.length, "byte")
							+ " has no id. Check correlation.offset and correlation.length, or the id function.",
					false, null);
		}
		request.load(payload, id);
	}

	byte[] write(Object message, boolean copy, boolean mayHaveBeenProcessed) {
		byte[] payload = this.converter.write(message, copy, mayHaveBeenProcessed);
		try {
			return checked(payload);
		}
		catch (RuntimeException ex) {
			throw unframed(Printable.reason(ex), mayHaveBeenProcessed, ex);
		}
	}

	/**
	 * Gives the payload back, or throws what the framing has against it.
	 */
	byte[] checked(byte[] payload) {
		FrameWriter.check(this.fixed.framing, this.fixed.maxFrameSize, payload);
		return payload;
	}

	private FramingException unframed(String reason, boolean mayHaveBeenProcessed, @Nullable Throwable cause) {
		return new FramingException(this.prefix + "was not written: " + reason, mayHaveBeenProcessed, null, cause);
	}

}
