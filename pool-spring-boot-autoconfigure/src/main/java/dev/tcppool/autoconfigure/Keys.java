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
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.core.ResolvableType;

/**
 * The keys that a record of properties declares: one for each component, through nested
 * records and lists. A key of a list's item has {@code []} for its index.
 */
final class Keys {

	/** What other pools and clients call our keys, which no edit distance would find. */
	private static final Map<String, String> OTHER_NAMES = Map.of("addresses[0]",
			"hosts?|port|ur[il]s?|servers|nodes|endpoints|instances", "pool.max-per-instance",
			"(pool)?(max(imum)?(pool)?(size|active|connections)|size|connections)", "pool.min-per-instance",
			"(pool)?min(imum)?(size|idle|connections)", "pool.max-idle-time", "(pool)?idletime(out)?", "load-balancer",
			"strategy|balanc(er|ing)", "retry.max-attempts", "(retry)?(max)?retries", "charset", "encoding",
			"ssl.enabled", "tls|secure");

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
		for (String key : keys) {
			String otherNames = OTHER_NAMES.get(key);
			if (otherNames != null && Spelling.uniform(words).matches(otherNames)) {
				return key;
			}
		}
		List<String> wrong = words.stream().filter((word) -> !word.matches("\\d+")).map(Spelling::uniform).toList();
		return Collections.min(keys, Comparator.comparingInt((key) -> distance(wrong,
				Stream.of(key.replace("[0]", "").split("\\.", -1)).map(Spelling::uniform).toList())));
	}

	/** Counts typing errors, and gives each other kind of mistake a like cost. */
	private static int distance(List<String> wrongWords, List<String> rightWords) {
		if (Collections.indexOfSubList(rightWords, wrongWords) == 0) {
			return 0;
		}
		String wrong = String.join("", wrongWords);
		String right = String.join("", rightWords);
		String leaf = rightWords.get(rightWords.size() - 1);
		int misplaced = 2 + 2 * Math.min(Spelling.distance(wrong, leaf),
				Spelling.distance(wrongWords.get(wrongWords.size() - 1), leaf));
		int partly = (right.startsWith(wrong) || leaf.startsWith(wrong) || wrong.endsWith(leaf)) ? 4
				: wrongWords.get(0).equals(rightWords.get(0)) ? 5 : misplaced;
		return Math.min(Spelling.distance(wrong, right), Math.min(misplaced, partly));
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
