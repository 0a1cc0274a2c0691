package dev.tcppool.autoconfigure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.core.env.Environment;
import org.springframework.util.PlaceholderResolutionException;

/**
 * Matches the properties under one prefix to their keys, and reads the value that wins
 * for each.
 */
final class SectionReader {

	private static final String DOTTED_NAME = " If the service's name has a dot, put it in brackets: "
			+ "\"[orders.v2]\" in YAML, and otherwise tcp-pool.services[orders.v2].timeout.";

	private final Environment environment;

	private final String prefix;

	private final Keys keys;

	private final boolean ignoreUnknown;

	private final Map<String, Section.Setting> settings = new LinkedHashMap<>();

	/** The source that wins each key, or each list, since lists are never merged. */
	private final Map<String, Integer> winners = new HashMap<>();

	SectionReader(Environment environment, String prefix, Keys keys, boolean ignoreUnknown) {
		this.environment = environment;
		this.prefix = prefix;
		this.keys = keys;
		this.ignoreUnknown = ignoreUnknown;
	}

	Section read(List<Entry> entries, @Nullable Section inherited) {
		Stream.concat(entries.stream(), Entry.probe(this.environment, this.prefix, this.keys.names()).stream())
			.sorted(Comparator.comparingInt(Entry::rank))
			.forEach(this::add);
		return new Section(this.prefix, this.settings, inherited);
	}

	private void add(Entry entry) {
		List<String> words = new ArrayList<>(entry.words());
		String index = words.stream().filter((word) -> word.matches("\\d{1,6}")).findFirst().orElse(null);
		words.remove(index);
		Keys.Key key = this.keys.find(words);
		if (key != null && ((key.list() != null) ? index != null || key.name().endsWith("[]") : index == null)) {
			if (wins(Objects.requireNonNullElse(key.list(), key.name()), entry)) {
				put(key.name().replace("[]", "[" + ((index != null) ? Integer.parseInt(index) : 0) + "]"), key, entry);
			}
		}
		else if (this.keys.hasGroup(words) && entry.isEmpty()) {
			// "weights: []" empties a list that a weaker source has.
			wins(String.join(".", words).toLowerCase(Locale.ROOT), entry);
		}
		else if (!this.ignoreUnknown || this.keys.hasGroup(words) || key != null) {
			rejectKeyReadAsText(entry, words);
			// The nearest key would be ssl.enabled, and taking that advice turns TLS off.
			if (!words.isEmpty() && words.get(words.size() - 1).equalsIgnoreCase("enabled")
					&& this.keys.hasGroup(words.subList(0, words.size() - 1))) {
				throw entry.problem("is not a known key.", "Remove it: the keys beside it decide what is in use.");
			}
			throw unknown(entry, this.prefix + "." + Keys.nearest(entry.words(), this.keys.names()),
					mayContinueAServicesName(entry, words) ? DOTTED_NAME : "");
		}
	}

	/** To YAML, "critical:false" is text, and so it is with a no-break space. */
	private void rejectKeyReadAsText(Entry entry, List<String> group) {
		String text = String.valueOf(entry.source().getProperty(entry.name()));
		String first = text.substring(0, Math.max(text.indexOf(':'), 0));
		if (!first.isEmpty() && this.keys.find(Stream.concat(group.stream(), Stream.of(first)).toList()) != null) {
			throw entry.problem("has text in place of its keys.",
					"Put a plain space after " + Spelling.quote(first + ":") + ". A no-break space is not one.");
		}
	}

	/** Whether the words are no group of ours, and then a whole key or nothing. */
	private boolean mayContinueAServicesName(Entry entry, List<String> words) {
		if (!this.prefix.startsWith("tcp-pool.services.") || entry.isVariable() || words.isEmpty()
				|| this.keys.hasGroup(words.subList(0, 1))) {
			return false;
		}
		return entry.isEmpty() || IntStream.range(1, words.size())
			.anyMatch((from) -> this.keys.find(words.subList(from, words.size())) != null);
	}

	static SettingsException unknown(Entry entry, String nearest, String advice) {
		return entry.problem("is not a known key.",
				"Did you mean " + nearest + "? Correct or remove the key." + advice);
	}

	private boolean wins(String name, Entry entry) {
		return this.winners.computeIfAbsent(name, (key) -> entry.rank()) == entry.rank();
	}

	private void put(String name, Keys.Key key, Entry entry) {
		Object value = parse(key, entry);
		Section.Setting twin = (value != null) ? this.settings.put(name, new Section.Setting(value, entry)) : null;
		if (twin != null && !twin.value().equals(value)) {
			throw entry.problem("is another spelling of " + twin.entry().name() + ", with another value.",
					"Remove one of the two.");
		}
	}

	private @Nullable Object parse(Keys.Key key, Entry entry) {
		Written written;
		try {
			written = Written.of(entry, this.environment);
		}
		catch (PlaceholderResolutionException ex) {
			throw entry.problem("has a placeholder with no value: " + Spelling.quote(ex.getPlaceholder()) + ".",
					"Set that property, or give the placeholder a default, as in ${name:default}.");
		}
		try {
			return Values.parse(key.type(), written);
		}
		catch (IllegalArgumentException ex) {
			throw entry.problem("cannot be " + Spelling.quote(written.text()) + ".", String.valueOf(ex.getMessage()));
		}
	}

}
