package dev.tcppool.internal.support;

import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;

import org.jspecify.annotations.Nullable;

import dev.tcppool.protocol.JsonConverter;
import dev.tcppool.protocol.MessageConverter;

/**
 * Turns messages into payloads and back: bytes as they are, text in a charset, anything
 * else through a converter. Failures are {@link IllegalArgumentException}s whose own
 * message holds none of the payload.
 */
public final class Payloads {

	private final Charset charset;

	private volatile @Nullable MessageConverter converter;

	/**
	 * Makes the conversions for one service.
	 * @param charset for text
	 * @param converter null for JSON, which is then loaded on first use
	 */
	public Payloads(Charset charset, @Nullable MessageConverter converter) {
		this.charset = charset;
		this.converter = converter;
	}

	/**
	 * Serialises a message.
	 * @param message the message
	 * @return the message itself if it is a {@code byte[]}, or else a new array
	 */
	public byte[] write(Object message) {
		if (message instanceof byte[] bytes) {
			return bytes;
		}
		if (message instanceof String text) {
			return encode(text);
		}
		MessageConverter converter = converter();
		try {
			return converter.write(message);
		}
		catch (Exception ex) {
			throw new IllegalArgumentException("a " + message.getClass().getName() + " could not be serialised ("
					+ ex.getClass().getSimpleName() + ")", ex);
		}
	}

	public Object read(byte[] payload, Type type) {
		if (type.equals(byte[].class)) {
			return payload;
		}
		if (type.equals(String.class)) {
			return decode(payload);
		}
		MessageConverter converter = converter();
		Object value;
		try {
			value = converter.read(payload, type);
		}
		catch (Exception ex) {
			throw new IllegalArgumentException(Printable.count(payload.length, "byte") + " could not be read as "
					+ type.getTypeName() + " (" + ex.getClass().getSimpleName() + ")", ex);
		}
		if (value == null) {
			throw new IllegalArgumentException("the payload is null, not a " + type.getTypeName());
		}
		return value;
	}

	private byte[] encode(String text) {
		try {
			// The JDK's encoders are many times faster on an array than on a String.
			ByteBuffer bytes = this.charset.newEncoder().encode(CharBuffer.wrap(text.toCharArray()));
			byte[] payload = new byte[bytes.remaining()];
			bytes.get(payload);
			return payload;
		}
		catch (CharacterCodingException ex) {
			throw new IllegalArgumentException("the text has a character that charset " + this.charset + " lacks", ex);
		}
	}

	private String decode(byte[] payload) {
		try {
			return this.charset.newDecoder().decode(ByteBuffer.wrap(payload)).toString();
		}
		catch (CharacterCodingException ex) {
			throw new IllegalArgumentException("the bytes are not text in charset " + this.charset, ex);
		}
	}

	private MessageConverter converter() {
		MessageConverter converter = this.converter;
		if (converter == null) {
			try {
				converter = new JsonConverter();
			}
			catch (NoClassDefFoundError ex) {
				throw new IllegalArgumentException(
						"objects need a converter: add Jackson 3 to the class path, or set a MessageConverter", ex);
			}
			this.converter = converter;
		}
		return converter;
	}

}
