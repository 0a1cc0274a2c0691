package dev.tcppool.autoconfigure;

import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

/**
 * Hands on only what is set, so that the library's defaults hold for the rest.
 */
final class Mapping {

	private Mapping() {
	}

	static <T> void set(@Nullable T value, Consumer<T> setter) {
		if (value != null) {
			setter.accept(value);
		}
	}

	/** Hands on null for {@code none}. */
	static <T> void limit(@Nullable Limit<T> limit, Consumer<@Nullable T> setter) {
		if (limit != null) {
			setter.accept(limit.value());
		}
	}

	/** Gives null both for {@code none} and for what is not set. */
	static <T> @Nullable T valueOf(@Nullable Limit<T> limit) {
		return (limit != null) ? limit.value() : null;
	}

}
