package dev.tcppool.benchmarks.clients;

import java.nio.charset.StandardCharsets;

import dev.tcppool.benchmarks.harness.Settings;
import tools.jackson.databind.json.JsonMapper;

/**
 * What a caller does with its payload. The key of the {@link Settings} is {@code job}.
 */
public enum Job {

	/** One exchange of bytes. */
	BYTES,

	/** One exchange of text. */
	TEXT,

	/** One exchange of an object as JSON. */
	JSON,

	/** A one-way message, so there is no reply to check. */
	SEND,

	/** Two exchanges on one connection. */
	EXECUTE,

	/** An exchange through a new {@code withTimeout} view. */
	TIMEOUT,

	/** An exchange through a new {@code withRoutingKey} view. */
	ROUTING_KEY,

	/** An exchange through a new {@code withInstance} view. */
	INSTANCE,

	/** An exchange through a new {@code withPriority} view. */
	PRIORITY,

	/** An exchange through a new {@code idempotent} view. */
	IDEMPOTENT;

	/** The key of the {@link Settings}. */
	public static final String SETTING = "job";

	static Job of(Settings settings) {
		return valueOf(settings.get(SETTING, BYTES.name()));
	}

	/** Adds the conversions that a peer's user would write around an exchange. */
	byte[] convertAround(Exchange exchange, byte[] request) throws Exception {
		return switch (this) {
			case TEXT -> bytes(
					new String(exchange.call(text(request).getBytes(StandardCharsets.UTF_8)), StandardCharsets.UTF_8));
			case JSON -> JsonMapper.shared()
				.readValue(exchange.call(JsonMapper.shared().writeValueAsBytes(Order.of(request))), Order.class)
				.payload();
			default -> exchange.call(request);
		};
	}

	static String text(byte[] payload) {
		return new String(payload, StandardCharsets.ISO_8859_1);
	}

	static byte[] bytes(String text) {
		return text.getBytes(StandardCharsets.ISO_8859_1);
	}

	@FunctionalInterface
	interface Exchange {

		byte[] call(byte[] request) throws Exception;

	}

	record Order(String reference, int quantity, boolean urgent) {

		static Order of(byte[] payload) {
			return new Order(text(payload), payload.length, true);
		}

		byte[] payload() {
			return bytes(this.reference);
		}

	}

}
