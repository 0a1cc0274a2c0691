package dev.tcppool.autoconfigure;

import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.ResolvableType;
import org.springframework.util.Assert;
import org.springframework.util.unit.DataSize;

/**
 * Reads a value of each type that a setting can have. It is stricter than Boot wherever
 * Boot would guess. The message of an {@link IllegalArgumentException} is the fix.
 */
final class Values {

	private static final Set<String> TRUE = Set.of("true", "yes", "on", "1");

	private static final Set<String> FALSE = Set.of("false", "no", "off", "0");

	private static final Map<Class<?>, Parser> PARSERS = Map.of(Boolean.class,
			new Parser(Values::bool, "Write true or false."), Integer.class,
			new Parser(Values::integer, "Write a whole number, up to " + Integer.MAX_VALUE + "."), Double.class,
			new Parser((text) -> new BigDecimal(text).doubleValue(), "Write a number such as 3 or 0.5."),
			Duration.class,
			new Parser(Values::duration, "Write a whole number and its unit, such as 500ms, 10s or 5m."),
			DataSize.class, new Parser(Values::size, "Write a whole number and its unit, such as 512B, 64KB or 16MB."),
			Charset.class,
			new Parser(Charset::forName, "Name a charset that this JVM has, such as UTF-8 or ISO-8859-1."),
			InetAddress.class, new Parser(Values::address, "Write an IP address of this machine, without a port."));

	private Values() {
	}

	/** Gives null for an empty value, which counts as not set. */
	static @Nullable Object parse(ResolvableType type, Written written) {
		Class<?> target = type.toClass();
		String text = written.text().strip();
		if (target == Limit.class) {
			return limit(type.getGeneric(), written);
		}
		if (target == Bytes.class) {
			return written.text().isEmpty() ? null : Bytes.parse(written);
		}
		if (text.isEmpty()) {
			return null;
		}
		if (target == String.class) {
			require(written.exact(),
					"It arrived as a number or a boolean, which may not be what was typed. Put it in double quotes.");
			written.requireNoSyntax();
			return text;
		}
		if (target.isEnum()) {
			return constant(target, text);
		}
		Parser parser = Objects.requireNonNull(PARSERS.get(target), target::getName);
		try {
			return parser.read.apply(text);
		}
		catch (IllegalArgumentException | ArithmeticException ex) {
			throw new IllegalArgumentException(parser.fix, ex);
		}
	}

	static void require(boolean condition, String fix) {
		Assert.isTrue(condition, fix);
	}

	private static @Nullable Limit<?> limit(ResolvableType type, Written written) {
		String text = written.text().strip();
		boolean textual = type.toClass() == String.class || type.toClass() == Bytes.class;
		// As text, "no" is Norway, and "OFF" may be a command.
		if (textual ? text.equals("none") || text.equals("off") : text.matches("(?i)none|off|no|false")) {
			return new Limit<>(null);
		}
		require(!textual || !text.matches("false|None|NONE"), "Write none to turn it off."
				+ ((type.toClass() == Bytes.class) ? " If the letters are meant, put text: before them." : ""));
		try {
			Object value = parse(type, written);
			return (value != null) ? new Limit<>(value) : null;
		}
		catch (IllegalArgumentException ex) {
			throw textual ? ex : new IllegalArgumentException(ex.getMessage() + " Or write none.", ex);
		}
	}

	private static Enum<?> constant(Class<?> type, String text) {
		List<Enum<?>> constants = List.of((Enum<?>[]) type.getEnumConstants());
		return constants.stream()
			.filter((constant) -> Spelling.uniform(constant.name()).equals(Spelling.uniform(text)))
			.findFirst()
			.orElseThrow(() -> new IllegalArgumentException(
					constants.stream().map(Spelling::dashed).collect(Collectors.joining(", ", "Write one of: ", "."))));
	}

	private static Boolean bool(String text) {
		String word = text.toLowerCase(Locale.ROOT);
		require(TRUE.contains(word) || FALSE.contains(word), "not a boolean");
		return TRUE.contains(word);
	}

	private static Integer integer(String text) {
		return text.startsWith("0x") ? Integer.decode(text) : Integer.valueOf(text.replace("_", ""));
	}

	private static Duration duration(String text) {
		// Boot reads a bare number as milliseconds; whoever writes 10 rarely means that.
		require(text.equals("0") || !Character.isDigit(text.charAt(text.length() - 1)), "no unit");
		return DurationStyle.detectAndParse(joinUnit(text));
	}

	private static DataSize size(String text) {
		require(!joinUnit(text).contains(" "), "two numbers");
		return DataSize.parse(text.toUpperCase(Locale.ROOT));
	}

	private static String joinUnit(String text) {
		return text.replaceFirst("(?<=\\d) +(?=\\p{Alpha})", "");
	}

	private static InetAddress address(String text) {
		// Java would take 9000 for 0.0.35.40.
		require(!text.matches("\\d+(\\.\\d+){0,2}"), "too few parts");
		try {
			return InetAddress.getAllByName(text)[0];
		}
		catch (UnknownHostException ex) {
			throw new IllegalArgumentException(ex);
		}
	}

	private record Parser(Function<String, Object> read, String fix) {
	}

}
