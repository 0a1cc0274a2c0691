package dev.tcppool.autoconfigure;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.BeanUtils;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/**
 * The settings under one prefix, over those that it inherits. Each remembers where it was
 * written, so that a report can say so. Keys are relative to the prefix.
 */
final class Section {

	private static final Pattern KEY = Pattern.compile("[a-z][-a-z.]*[a-z]");

	private final String prefix;

	private final Map<String, Setting> own;

	private final Map<String, Setting> all;

	private final @Nullable Section inherited;

	Section(String prefix, Map<String, Setting> own, @Nullable Section inherited) {
		this.prefix = prefix;
		this.own = own;
		this.inherited = inherited;
		this.all = new LinkedHashMap<>(own);
		if (inherited != null) {
			inherited.all.forEach((key, setting) -> {
				if (within(own, key.replaceFirst("\\[.*", "")).isEmpty()) {
					this.all.put(key, setting);
				}
			});
		}
	}

	/** Reads the keys that a record declares, and reports any other under the prefix. */
	static Section of(Environment environment, String prefix, Class<? extends Record> type) {
		return new SectionReader(environment, prefix, Keys.of(type), Switches.ignoreUnknownKeys(environment))
			.read(Entry.under(environment, prefix), null);
	}

	/**
	 * Fills a record. What is not set is null, but nested records and lists never are.
	 */
	<T extends Record> T bind(Class<T> type) {
		return type.cast(group("", type));
	}

	private Object group(String name, Class<?> type) {
		RecordComponent[] components = type.getRecordComponents();
		Object[] values = new Object[components.length];
		for (int i = 0; i < values.length; i++) {
			values[i] = value(Keys.child(name, components[i]), ResolvableType.forType(components[i].getGenericType()));
		}
		return BeanUtils.instantiateClass(BeanUtils.getResolvableConstructor(type), values);
	}

	private @Nullable Object value(String name, ResolvableType type) {
		if (type.toClass() == List.class) {
			return list(name, type.getGeneric());
		}
		return Keys.isGroup(type.toClass()) ? group(name, type.toClass()) : get(name);
	}

	private List<Object> list(String name, ResolvableType itemType) {
		List<String> keys = within(this.all, name);
		long size = keys.stream().map((key) -> key.substring(0, key.indexOf(']'))).distinct().count();
		List<Object> items = new ArrayList<>();
		for (int i = 0; i < size; i++) {
			if (!this.all.containsKey(name + "[" + i + "]") && !has(name + "[" + i + "]")) {
				throw problem(name, "is in a list that has no item " + i + ".",
						"Number the items from 0 without gaps. A list comes whole from one source, "
								+ "so an override repeats every item.");
			}
			items.add(Objects.requireNonNull(value(name + "[" + i + "]", itemType)));
		}
		return items;
	}

	@Nullable Object get(String key) {
		Setting setting = this.all.get(key);
		return (setting != null) ? setting.value : null;
	}

	/** Whether a key, or any key of a group or list, is set or inherited. */
	boolean has(String key) {
		return !within(this.all, key).isEmpty();
	}

	private static List<String> within(Map<String, Setting> settings, String name) {
		return settings.keySet()
			.stream()
			.filter((key) -> key.startsWith(name)
					&& (key.length() == name.length() || ".[".indexOf(key.charAt(name.length())) >= 0))
			.toList();
	}

	/**
	 * Whether one key was set more specifically than another, or by a stronger source.
	 */
	boolean overrides(String key, String other) {
		return weakness(key) < weakness(other);
	}

	/**
	 * Whether a key is inherited from beside a value of another that is overridden here.
	 */
	boolean wasMeantForAnother(String key, String other) {
		Object theirs = (this.inherited != null) ? this.inherited.get(other) : null;
		return !this.own.containsKey(key) && theirs != null && !theirs.equals(get(other));
	}

	private long weakness(String name) {
		return within(this.all, name).stream()
			.mapToLong((key) -> Objects.requireNonNull(this.all.get(key)).entry.rank()
					+ (this.own.containsKey(key) ? 0L : Integer.MAX_VALUE))
			.min()
			.orElse(Long.MAX_VALUE);
	}

	/**
	 * Reports a key, or any of a group, that has no effect because of another. One that
	 * is inherited, or that a stronger source made pointless, passes.
	 */
	void reject(String name, String cause, String why) {
		for (String key : within(this.own, name)) {
			boolean turnedOff = get(key) instanceof Limit<?> limit && limit.value() == null;
			if (!key.equals(cause) && !turnedOff && !overrides(cause, key)) {
				throw problem(key, "does not apply: " + why + ".",
						"Remove it, or change " + this.prefix + "." + cause + ".");
			}
		}
	}

	/** Gives the value of a key that must be set. */
	<T> T require(String key, @Nullable T value, String why) {
		if (value == null) {
			throw problem(key, "is missing: " + why + ".", "Set it.");
		}
		return value;
	}

	/** Makes the start-up report for a key, which need not be set. */
	SettingsException problem(String name, String what, String fix) {
		List<String> keys = within(this.all, name);
		if (keys.isEmpty()) {
			return new SettingsException(this.prefix + "." + name + " " + what, fix);
		}
		Entry entry = Objects.requireNonNull(this.all.get(keys.get(0))).entry;
		return entry.problem(this.own.containsKey(keys.get(0)) ? what : "(inherited by " + this.prefix + ") " + what,
				fix);
	}

	/** Makes the start-up report from a library message, which starts with a key. */
	SettingsException report(IllegalArgumentException failure) {
		String message = String.valueOf(failure.getMessage());
		Matcher first = KEY.matcher(message);
		List<String> involved = KEY.matcher(message)
			.results()
			.flatMap((word) -> within(this.all, word.group()).stream().limit(1))
			.distinct()
			.toList();
		StringBuilder description = new StringBuilder(this.prefix + (first.lookingAt() ? "." : ": ") + message);
		List<String> names = new ArrayList<>();
		for (String key : involved) {
			Entry entry = Objects.requireNonNull(this.all.get(key)).entry;
			description.append("\n\n    Property: " + entry.name() + "\n    Origin: " + entry.origin());
			names.add(entry.name());
		}
		String fix = (first.lookingAt() && has(first.group()))
				? "Change " + String.join(" or ", names) + " as described."
				: "Set the key under " + this.prefix + ", or correct the customizer that sets it.";
		return new SettingsException(description.toString(), fix, failure);
	}

	/** Lists the keys whose values differ from those of another reading. */
	List<String> differences(Section other) {
		return Stream.concat(this.all.keySet().stream(), other.all.keySet().stream())
			.distinct()
			.filter((key) -> !Objects.equals(get(key), other.get(key)))
			.toList();
	}

	String prefix() {
		return this.prefix;
	}

	/**
	 * A value and where it was written.
	 */
	record Setting(Object value, Entry entry) {
	}

}
