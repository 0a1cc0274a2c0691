package dev.tcppool;

import org.jspecify.annotations.Nullable;

/**
 * A request could not be turned into bytes, or a reply into the type asked for. The cause
 * comes from the converter and may quote the payload.
 */
public class ConversionException extends TcpPoolException {

	private final byte @Nullable [] reply;

	public ConversionException(String message, boolean mayHaveBeenProcessed, @Nullable String instance,
			byte @Nullable [] reply, @Nullable Throwable cause) {
		super(message, mayHaveBeenProcessed, instance, cause);
		this.reply = reply;
	}

	/**
	 * Gives the reply that could not be read.
	 * @return its payload, or null if it was the request that failed
	 */
	public byte @Nullable [] reply() {
		return this.reply;
	}

}
