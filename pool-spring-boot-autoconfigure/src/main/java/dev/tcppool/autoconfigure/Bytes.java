package dev.tcppool.autoconfigure;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.util.StringUtils;

/**
 * Bytes in a setting: ASCII text such as {@code PING}, or hexadecimal such as
 * {@code hex:1C0D}. After {@code text:}, what would be ambiguous is taken literally.
 */
public final class Bytes {

	private static final Pattern NOTATION = Pattern.compile("(?is)(0x|x)\\p{XDigit}{2}.*|.*\\\\.*|hex[ =].*");

	private static final Pattern NUMBER = Pattern.compile("\\s*(\\d+|(\\p{XDigit}{2}[ ,]*)+)\\s*");

	private static final Pattern CONTROL_NAMES = Pattern
		.compile("(?i)([<\\[]?(NULL?|SOH|STX|ETX|EOT|LF|VT|CR|DLE|ETB|FS|SB|EB|NEWLINE)[>\\]]?[-+,/ ]*)+");

	private final byte[] bytes;

	private final @Nullable String plainText;

	private Bytes(byte[] bytes, @Nullable String plainText) {
		this.bytes = bytes;
		this.plainText = plainText;
	}

	static Bytes parse(Written written) {
		String text = written.text();
		if (StringUtils.startsWithIgnoreCase(text.strip(), "hex:")) {
			String digits = text.strip().substring(4).replace(" ", "");
			Values.require(digits.length() % 2 == 0 && digits.chars().allMatch(HexFormat::isHexDigit),
					"Write two hexadecimal digits for each byte, as in hex:1C0D.");
			return new Bytes(HexFormat.of().parseHex(digits), null);
		}
		Values.require(StandardCharsets.US_ASCII.newEncoder().canEncode(text),
				"It is not ASCII, so its bytes depend on an encoding. Write them in hexadecimal, as in hex:C3A9.");
		if (text.startsWith("text:")) {
			return new Bytes(text.substring(5).getBytes(StandardCharsets.US_ASCII), null);
		}
		Values.require(written.exact(), "It arrived as a number or a boolean, which may not be what was typed. "
				+ "Put text in double quotes, or write bytes in hexadecimal, as in hex:03.");
		written.requireNoSyntax();
		Values.require(!NOTATION.matcher(text).matches(),
				"It looks like a notation for bytes, but would be sent letter by letter. Write bytes in hexadecimal, "
						+ "as in hex:0D0A; YAML reads \"\\r\\n\" only in double quotes. "
						+ "If the letters are meant, put text: before them.");
		Values.require(written.fromYaml() || !text.matches("(?s)[ \\t].*|.*[ \\t]"),
				"It starts or ends with a blank. Remove that, or put text: before the value if the blank is meant.");
		return new Bytes(text.getBytes(StandardCharsets.US_ASCII), text);
	}

	byte[] toArray() {
		return this.bytes.clone();
	}

	/** Whether it is text such as {@code 03} or {@code ETX}, which may mean one byte. */
	boolean mayNameBytes() {
		return this.plainText != null
				&& (NUMBER.matcher(this.plainText).matches() || CONTROL_NAMES.matcher(this.plainText).matches());
	}

	/** Whether it is text that would be other bytes in this charset. */
	boolean differsIn(Charset charset) {
		return this.plainText != null && !Arrays.equals(this.bytes, this.plainText.getBytes(charset));
	}

	@Override
	public boolean equals(@Nullable Object other) {
		return other instanceof Bytes that && Arrays.equals(this.bytes, that.bytes);
	}

	@Override
	public int hashCode() {
		return Arrays.hashCode(this.bytes);
	}

}
