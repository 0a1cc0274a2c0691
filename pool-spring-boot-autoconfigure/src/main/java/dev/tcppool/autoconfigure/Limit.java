package dev.tcppool.autoconfigure;

import org.jspecify.annotations.Nullable;

/**
 * A setting that accepts {@code none}, which also cancels an inherited value.
 *
 * @param <T> the value's type
 * @param value null for {@code none}
 */
public record Limit<T>(@Nullable T value) {
}
