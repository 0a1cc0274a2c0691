package dev.tcppool.internal.support;

import java.nio.charset.StandardCharsets;
import java.util.regex.Pattern;

import io.netty.channel.unix.Errors.NativeIoException;

/**
 * Makes outside text safe for one line of a log or a message.
 */
public final class Printable {

	private static final int MAX_TEXT = 500;

	private static final int MAX_CAUSES = 5;

	/** How the native transport begins its messages, before the reason. */
	private static final Pattern SYSTEM_CALL = Pattern.compile("^\\w+\\(\\.\\.\\) failed[^:]*: ");

	private Printable() {
	}

	public static String text(String text) {
		return escape(text, MAX_TEXT, false);
	}

	/**
	 * Shows bytes as ASCII, with all others as {@code \xNN}.
	 * @param bytes the bytes
	 * @param limit how many to show
	 * @return one line
	 */
	public static String bytes(byte[] bytes, int limit) {
		int length = Math.min(bytes.length, limit + 1);
		return escape(new String(bytes, 0, length, StandardCharsets.ISO_8859_1), limit, true);
	}

	/**
	 * Describes a failure.
	 * @param failure the failure
	 * @return its type and message, on one line
	 */
	public static String failure(Throwable failure) {
		Class<?> type = failure.getClass();
		// Netty's subclasses only add the address or the system call to the message.
		while (type.isAnonymousClass() || type.getName().startsWith("io.netty.channel.AbstractChannel$")
				|| type == NativeIoException.class) {
			type = type.getSuperclass();
		}
		String message = failure.getMessage();
		return type.getSimpleName()
				+ ((message != null) ? ": " + text(SYSTEM_CALL.matcher(message).replaceFirst("")) : "");
	}

	/**
	 * Describes why a framing refused something.
	 * @param failure what it threw
	 * @return a plain refusal's message, or else the type too
	 */
	public static String reason(Throwable failure) {
		String message = failure.getMessage();
		return (failure.getClass() == IllegalArgumentException.class && message != null) ? text(message)
				: failure(failure);
	}

	/**
	 * Stands in, as a cause, for an exception whose message may quote a payload.
	 * @param failure the exception
	 * @return one that has only its type and stack
	 */
	public static Throwable withoutMessage(Throwable failure) {
		Throwable standIn = new RuntimeException(failure.getClass().getName() + ", whose message is withheld");
		standIn.setStackTrace(failure.getStackTrace());
		return standIn;
	}

	/**
	 * Refuses a frame because the application's code threw when it was shown the frame.
	 * @param who that code
	 * @param failure what it threw
	 * @return an exception that quotes none of the frame
	 */
	public static IllegalArgumentException threw(String who, Throwable failure) {
		return new IllegalArgumentException(who + " threw " + failure.getClass().getSimpleName(),
				withoutMessage(failure));
	}

	/**
	 * Describes a failure whose message may quote a payload.
	 * @param failure the failure
	 * @return the type and place of it and its causes
	 */
	public static String origin(Throwable failure) {
		StringBuilder text = new StringBuilder();
		Throwable cause = failure;
		for (int i = 0; cause != null && i < MAX_CAUSES; i++, cause = cause.getCause()) {
			text.append((i > 0) ? ", caused by " : "").append(cause.getClass().getName());
			for (StackTraceElement frame : cause.getStackTrace()) {
				// The first place outside the JDK is the one that its author can look up.
				if (!frame.getClassName().startsWith("java.") && !frame.getClassName().startsWith("jdk.")) {
					text.append(" at ").append(frame);
					break;
				}
			}
		}
		return text.toString();
	}

	/**
	 * Puts a number before a noun whose plural ends in s.
	 */
	public static String count(long number, String noun) {
		return number + " " + noun + ((number == 1) ? "" : "s");
	}

	private static String escape(String text, int limit, boolean binary) {
		StringBuilder out = new StringBuilder();
		int i = 0;
		while (i < Math.min(text.length(), limit)) {
			int c = text.codePointAt(i);
			i += Character.charCount(c);
			int type = Character.getType(c);
			boolean hidden = type == Character.CONTROL || type == Character.FORMAT || type == Character.LINE_SEPARATOR
					|| type == Character.PARAGRAPH_SEPARATOR || (binary && (c > '~' || c == '\\'));
			out.append(hidden ? String.format((c > 0xFF) ? "\\u%04X" : "\\x%02X", c) : Character.toString(c));
		}
		return out.append((i < text.length()) ? "..." : "").toString();
	}

}
