package dev.tcppool.autoconfigure;

import java.util.Objects;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationPropertiesSource;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

import dev.tcppool.protocol.Framing;
import dev.tcppool.protocol.Framings;

/**
 * Where one message ends and the next begins.
 *
 * @param type How frames are marked on the wire.
 * @param maxFrameSize Largest payload, in either direction.
 * @param start Bytes before each frame, as text or as in hex:0B. They are added and
 * stripped. For the types length, delimited and fixed.
 * @param end Bytes after each frame, as text or as in hex:1C0D. They are added and
 * stripped. For the types length, delimited and fixed.
 * @param size Bytes in each payload. For the type fixed.
 * @param length The length field. For the type length.
 */
@ConfigurationPropertiesSource
public record FramingProperties(@DefaultValue("length") @Nullable Type type,
		@DefaultValue("16MB") @Nullable DataSize maxFrameSize, @Nullable Limit<Bytes> start, @Nullable Limit<Bytes> end,
		@Nullable Integer size, Length length) {

	/** Builds the framing of a section that has these properties under "framing". */
	Framing toFraming(Section section) {
		Type type = Objects.requireNonNullElse(this.type, Type.LENGTH);
		String why = "framing.type is " + Spelling.dashed(type);
		if (type != Type.LENGTH) {
			section.reject("framing.length", "framing.type", why);
		}
		if (type != Type.FIXED) {
			section.reject("framing.size", "framing.type", why);
		}
		if (type != Type.LENGTH && type != Type.DELIMITED && type != Type.FIXED) {
			section.reject("framing.start", "framing.type", why);
			section.reject("framing.end", "framing.type", why);
		}
		Supplier<byte[]> start = () -> marker(section, "framing.start", this.start);
		Supplier<byte[]> end = () -> marker(section, "framing.end", this.end);
		return switch (type) {
			case LENGTH -> Framings.length((options) -> this.length.applyTo(options.start(start.get()).end(end.get())));
			case LF -> Framings.lf();
			case CRLF -> Framings.crlf();
			case STX_ETX -> Framings.stxEtx();
			case MLLP -> Framings.mllp();
			case DELIMITED -> Framings.delimited(start.get(), end.get());
			case FIXED -> Framings.fixed(section.require("framing.size", this.size, why), start.get(), end.get());
			case VARINT -> Framings.varint();
			case UNTIL_CLOSE -> Framings.untilClose();
		};
	}

	@Nullable Integer maxFrameBytes() {
		if (this.maxFrameSize == null) {
			return null;
		}
		long bytes = this.maxFrameSize.toBytes();
		Assert.isTrue(bytes == (int) bytes, "framing.max-frame-size is far out of range at " + bytes + " bytes");
		return (int) bytes;
	}

	/** Whether a frame ends at bytes that its payload must not contain. */
	boolean isDelimited() {
		return this.type != null && switch (this.type) {
			case LF, CRLF, STX_ETX, MLLP, DELIMITED -> true;
			case LENGTH, FIXED, VARINT, UNTIL_CLOSE -> false;
		};
	}

	private static byte[] marker(Section section, String key, @Nullable Limit<Bytes> setting) {
		// The default's delimiter is no trailer for a service that has a length field.
		Bytes bytes = section.wasMeantForAnother(key, "framing.type") ? null : Mapping.valueOf(setting);
		if (bytes != null && bytes.mayNameBytes()) {
			throw section.problem(key, "could name bytes, or be meant letter by letter.",
					"Write bytes in hexadecimal, as in hex:03 for ETX or hex:0D0A for CRLF. "
							+ "If the letters are meant, put text: before them.");
		}
		return (bytes != null) ? bytes.toArray() : new byte[0];
	}

	/**
	 * The built-in framings.
	 */
	public enum Type {

		/** A length field, then the payload. */
		LENGTH,

		/** The payload, then a line feed. */
		LF,

		/** The payload, then a carriage return and a line feed. */
		CRLF,

		/** 02, the payload, 03. */
		STX_ETX,

		/** 0B, the payload, 1C 0D, as for HL7. */
		MLLP,

		/** The bytes of framing.start, the payload, the bytes of framing.end. */
		DELIMITED,

		/** Payloads of framing.size bytes. */
		FIXED,

		/** A varint length, then the payload, as for Protobuf streams. */
		VARINT,

		/** The payload ends when its sender stops sending. */
		UNTIL_CLOSE

	}

	/**
	 * The length field.
	 *
	 * @param size Bytes in the length field.
	 * @param encoding How the length field holds its number.
	 * @param offset Bytes between the start and the length field. Above 0, payloads
	 * include those bytes and the field, which is filled in.
	 * @param includesHeader Whether the length also counts the start, the offset and the
	 * field itself.
	 * @param adjustment Number added to the length before it is written.
	 */
	@ConfigurationPropertiesSource
	public record Length(@DefaultValue("4") @Nullable Integer size,
			@DefaultValue("big-endian") Framings.@Nullable LengthEncoding encoding,
			@DefaultValue("0") @Nullable Integer offset, @DefaultValue("false") @Nullable Boolean includesHeader,
			@DefaultValue("0") @Nullable Integer adjustment) {

		private void applyTo(Framings.Length options) {
			Mapping.set(this.size, options::size);
			Mapping.set(this.encoding, options::encoding);
			Mapping.set(this.offset, options::offset);
			Mapping.set(this.includesHeader, options::includesHeader);
			Mapping.set(this.adjustment, options::adjustment);
		}

	}

}
