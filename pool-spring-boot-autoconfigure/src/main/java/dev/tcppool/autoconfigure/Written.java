package dev.tcppool.autoconfigure;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;

import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.boot.origin.TextResourceOrigin;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.io.Resource;
import org.springframework.util.PropertyPlaceholderHelper;
import org.springframework.util.StringUtils;

/**
 * A property's value as the user wrote it, with its placeholders resolved.
 *
 * @param text the value
 * @param exact false if it arrived as a number or a boolean whose spelling is lost
 * @param fromYaml whether blanks at its ends were quoted, and so are meant
 */
record Written(String text, boolean exact, boolean fromYaml) {

	private static final PropertyPlaceholderHelper PLACEHOLDERS = new PropertyPlaceholderHelper("${", "}", ":", '\\',
			false);

	private static final Pattern QUOTED_OR_COMMENTED = Pattern.compile("(?s)\\s*([\"']).*\\1\\s*|.*\\s#\\s.*");

	static Written of(Entry entry, Environment environment) {
		Written raw = Objects.requireNonNullElse(read(entry.source(), entry.name()), new Written("", true, false));
		List<Written> parts = new ArrayList<>(List.of(raw));
		String text = PLACEHOLDERS.replacePlaceholders(raw.text, (name) -> {
			for (PropertySource<?> source : ((ConfigurableEnvironment) environment).getPropertySources()) {
				Written part = read(source, name);
				if (part != null) {
					parts.add(part);
					return part.text;
				}
			}
			return null;
		});
		return new Written(text, parts.stream().allMatch(Written::exact), parts.stream().allMatch(Written::fromYaml));
	}

	/** Refuses YAML's habits where they would become part of a text. */
	void requireNoSyntax() {
		Values.require(this.fromYaml || !QUOTED_OR_COMMENTED.matcher(this.text).matches(),
				"Outside YAML, quotes and comments are part of the value. Remove them.");
	}

	private static @Nullable Written read(PropertySource<?> source, String name) {
		Object value = source.getProperty(name);
		if (value == null) {
			return null;
		}
		Origin origin = OriginLookup.getOrigin(source, name);
		while (origin instanceof PropertySourceOrigin wrapper) {
			origin = wrapper.getOrigin();
		}
		if (value instanceof Number || value instanceof Boolean) {
			String spelling = (origin instanceof TextResourceOrigin place) ? YamlScalar.at(place, value) : null;
			return new Written(Objects.requireNonNullElse(spelling, value.toString()), spelling != null, false);
		}
		return new Written(
				(value instanceof Collection<?> items) ? StringUtils.collectionToCommaDelimitedString(items)
						: value.toString(),
				true, origin instanceof TextResourceOrigin place
						&& String.valueOf(place.getResource()).matches(".*\\.ya?ml\\W*"));
	}

	/**
	 * Gets back what YAML's typing loses: it reads {@code 010} as 8, {@code 0800} as
	 * 800.0 and {@code no} as false.
	 */
	private static final class YamlScalar {

		private static final Pattern SCALAR = Pattern.compile("(?:&\\S+\\s+)?([-+.:\\w]+)");

		static @Nullable String at(TextResourceOrigin origin, Object value) {
			Resource file = origin.getResource();
			TextResourceOrigin.Location place = origin.getLocation();
			if (file == null || place == null) {
				return null;
			}
			try {
				String line = file.getContentAsString(StandardCharsets.UTF_8)
					.lines()
					.skip(place.getLine())
					.findFirst()
					.orElse("");
				Matcher scalar = SCALAR.matcher(line.substring(Math.min(place.getColumn(), line.length())));
				// The file may have been edited since Boot read it.
				return (scalar.lookingAt() && value.equals(new Yaml().load(scalar.group(1)))) ? scalar.group(1) : null;
			}
			catch (IOException | YAMLException ex) {
				return null;
			}
		}

	}

}
