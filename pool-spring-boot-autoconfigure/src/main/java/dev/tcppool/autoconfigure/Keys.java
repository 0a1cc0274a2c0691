package dev.tcppool.autoconfigure;

import java.lang.reflect.RecordComponent;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.core.ResolvableType;

/**
 * The keys that a record of properties declares: one for each component, through nested
 * records and lists. A key of a list's item has {@code []} for its index.
 */
final class Keys {

	private final Map<String, Key> byUniformName = new LinkedHashMap<>();

	private final Set<String> groups = new HashSet<>();

	private final Set<Class<?>> records = new HashSet<>();

	static Keys of(Class<? extends Record> type) {
		Keys keys = new Keys();
		keys.add("", ResolvableType.forClass(type));
		return keys;
	}

	private void add(String name, ResolvableType type) {
		if (isGroup(type.toClass())) {
			this.groups.add(Spelling.uniform(name));
			this.records.add(type.toClass());
			for (RecordComponent component : type.toClass().getRecordComponents()) {
				add(child(name, component), ResolvableType.forType(component.getGenericType()));
			}
		}
		else if (type.toClass() == List.class) {
			add(name + "[]", type.getGeneric());
		}
		else if (type.toClass() != Map.class) {
			this.byUniformName.put(Spelling.uniform(name), new Key(name, type));
		}
	}

	static boolean isGroup(Class<?> type) {
		return type.isRecord() && type != Limit.class;
	}

	static String child(String parent, RecordComponent component) {
		String name = component.getName().replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
		return parent.isEmpty() ? name : parent + "." + name;
	}

	@Nullable Key find(List<String> words) {
		return this.byUniformName.get(Spelling.uniform(words));
	}

	boolean hasGroup(List<String> words) {
		return this.groups.contains(Spelling.uniform(words));
	}

	List<String> names() {
		return this.byUniformName.values().stream().map((key) -> key.name.replace("[]", "[0]")).toList();
	}

	/** Finds the key that was most likely meant: misspelled, misplaced or cut short. */
	static String nearest(List<String> words, List<String> keys) {
		return Collections.min(keys, Comparator.comparingInt((key) -> distance(words, key)));
	}

	private static int distance(List<String> words, String key) {
		String wrong = Spelling.uniform(words);
		String right = Spelling.uniform(key);
		if (words.isEmpty() || key.startsWith(String.join(".", words).toLowerCase(Locale.ROOT) + ".")
				|| (key.contains("[") && key.startsWith(words.get(0) + "["))) {
			return 0;
		}
		String leaf = Spelling.uniform(key.substring(key.lastIndexOf('.') + 1));
		int misplaced = 2 + 2 * Math.min(Spelling.distance(wrong, leaf),
				Spelling.distance(Spelling.uniform(words.get(words.size() - 1)), leaf));
		int cutShort = (right.startsWith(wrong) || leaf.startsWith(wrong) || wrong.endsWith(leaf)) ? 4 : misplaced;
		return Math.min(Spelling.distance(wrong, right), Math.min(misplaced, cutShort));
	}

	void registerHints(RuntimeHints hints) {
		this.records.forEach((type) -> hints.reflection()
			.registerType(type, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS, MemberCategory.INVOKE_DECLARED_METHODS));
	}

	/**
	 * A key, relative to its record, and the type of its value.
	 */
	record Key(String name, ResolvableType type) {

		/** Gives the name of the list that it belongs to, if any. */
		@Nullable String list() {
			return this.name.contains("[") ? this.name.substring(0, this.name.indexOf('[')) : null;
		}

	}

}
