package dev.tcppool.autoconfigure;

import org.jspecify.annotations.Nullable;

import org.springframework.core.env.Environment;

/**
 * The keys that are needed before the others can be read.
 */
record Switches(@Nullable Boolean enabled, @Nullable Boolean ignoreUnknownKeys) {

	static boolean enabled(Environment environment) {
		return !Boolean.FALSE.equals(read(environment).get("enabled"));
	}

	static boolean ignoreUnknownKeys(Environment environment) {
		return Boolean.TRUE.equals(read(environment).get("ignore-unknown-keys"));
	}

	private static Section read(Environment environment) {
		return new SectionReader(environment, "tcp-pool", Keys.of(Switches.class), true)
			.read(Entry.under(environment, "tcp-pool"), null);
	}

}
