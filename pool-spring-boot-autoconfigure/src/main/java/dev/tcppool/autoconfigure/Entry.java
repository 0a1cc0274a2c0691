package dev.tcppool.autoconfigure;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertySourceInfo;
import org.springframework.boot.origin.PropertySourceOrigin;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;
import org.springframework.util.StringUtils;

/**
 * One property as a source holds it. Boot's binder cannot serve here: its strict mode
 * skips environment variables, and it drops characters from the keys of maps.
 *
 * @param name as it was written
 * @param words the parts of the name that are still to be matched
 * @param source where it was written
 * @param rank the source's place; lower wins
 */
record Entry(String name, List<String> words, PropertySource<?> source, int rank) {

	private static final Pattern DOTTED_WORD = Pattern.compile("\\[([^\\]]*)]|[^.\\[]+");

	/** Lists the properties under a prefix, those that win first. */
	static List<Entry> under(Environment environment, String prefix) {
		List<Entry> entries = new ArrayList<>();
		List<PropertySource<?>> sources = sources(environment);
		for (int rank = 0; rank < sources.size(); rank++) {
			if (sources.get(rank) instanceof EnumerablePropertySource<?> source) {
				// SpringApplication.setEnvironmentPrefix puts a word before each
				// variable.
				String lead = (source instanceof PropertySourceInfo info) ? info.getPrefix() : null;
				for (String name : source.getPropertyNames()) {
					// Boot leaves a .properties file's byte order mark on its first key.
					List<String> words = split(name.replace("\u00EF\u00BB\u00BF", ""));
					Entry entry = new Entry(name, words, source, rank).after(Objects.toString(lead, "") + prefix);
					if (entry != null) {
						entries.add(entry);
					}
				}
			}
		}
		return entries;
	}

	/** Asks the sources that cannot list their properties for each of the keys. */
	static List<Entry> probe(Environment environment, String prefix, Collection<String> keys) {
		List<Entry> entries = new ArrayList<>();
		List<PropertySource<?>> sources = sources(environment);
		for (int rank = 0; rank < sources.size(); rank++) {
			PropertySource<?> source = sources.get(rank);
			for (String key : (source instanceof EnumerablePropertySource) ? List.<String>of() : keys) {
				if (source.containsProperty(prefix + "." + key)) {
					entries.add(new Entry(prefix + "." + key, split(key), source, rank));
				}
			}
		}
		return entries;
	}

	private static List<PropertySource<?>> sources(Environment environment) {
		List<PropertySource<?>> sources = new ArrayList<>();
		for (ConfigurationPropertySource source : ConfigurationPropertySources
			.from(((ConfigurableEnvironment) environment).getPropertySources())) {
			if (source.getUnderlyingSource() instanceof PropertySource<?> underlying) {
				sources.add(underlying);
			}
		}
		return sources;
	}

	private static List<String> split(String name) {
		return name.contains(".") ? DOTTED_WORD.matcher(name)
			.results()
			.map((word) -> Objects.requireNonNullElse(word.group(1), word.group()))
			.toList() : List.of(StringUtils.tokenizeToStringArray(name, "_"));
	}

	/** Takes off the leading words that spell a prefix; null if they do not. */
	@Nullable Entry after(String prefix) {
		String rest = Spelling.uniform(prefix);
		int count = 0;
		while (!rest.isEmpty() && count < this.words.size()) {
			String word = Spelling.uniform(this.words.get(count++));
			if (!rest.startsWith(word)) {
				return null;
			}
			rest = rest.substring(word.length());
		}
		return rest.isEmpty() ? skip(count) : null;
	}

	Entry skip(int count) {
		return new Entry(this.name, this.words.subList(count, this.words.size()), this.source, this.rank);
	}

	/** Whether it is named like an environment variable, which loses case and dashes. */
	boolean isVariable() {
		return !this.name.contains(".");
	}

	/** Whether it has no value, as a YAML key with nothing under it. */
	boolean isEmpty() {
		Object value = this.source.getProperty(this.name);
		return value == null || value.toString().isBlank() || (value instanceof Map<?, ?> map && map.isEmpty());
	}

	String origin() {
		return PropertySourceOrigin.get(this.source, this.name).toString();
	}

	/** Makes the start-up report for this property. */
	SettingsException problem(String what, String fix) {
		return new SettingsException(this.name + " " + what + "\n\n    Origin: " + origin(), fix);
	}

}
