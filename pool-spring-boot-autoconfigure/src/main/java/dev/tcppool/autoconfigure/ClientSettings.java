package dev.tcppool.autoconfigure;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.core.env.Environment;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * One reading of the client's properties, sorted into services. A section is checked only
 * when it is asked for, so that one service's mistake need not hold up the others.
 */
final class ClientSettings {

	private static final Logger logger = LoggerFactory.getLogger(ClientSettings.class);

	private static final Keys ROOT_KEYS = Keys.of(TcpPoolProperties.class);

	private static final Keys SERVICE_KEYS = Keys.of(ServiceProperties.class);

	private final Environment environment;

	private final boolean ignoreUnknown;

	private final List<Entry> root = new ArrayList<>();

	private final List<Entry> defaults = new ArrayList<>();

	private final Map<String, Service> services = new TreeMap<>();

	private final Map<String, Section> sections = new ConcurrentHashMap<>();

	private final SingletonSupplier<Section> inherited = SingletonSupplier.of(this::readDefaults);

	ClientSettings(Environment environment) {
		this.environment = environment;
		this.ignoreUnknown = Switches.ignoreUnknownKeys(environment);
		List<Entry> ofServices = new ArrayList<>();
		for (Entry entry : Entry.under(environment, "tcp-pool")) {
			switch (entry.words().isEmpty() ? "" : Spelling.uniform(entry.words().get(0))) {
				case "services" -> ofServices.add(entry.skip(1));
				case "defaults" -> this.defaults.add(entry.skip(1));
				case "server" -> logger.trace("{} is left to the server", entry.name());
				default -> this.root.add(entry);
			}
		}
		// Files name the services, the weakest first, so that no override renames a bean.
		ofServices.sort(Comparator.comparing(Entry::isVariable).thenComparingInt((entry) -> -entry.rank()));
		ofServices.forEach(this::assign);
	}

	private void assign(Entry entry) {
		if (entry.words().size() <= 1 && !entry.isEmpty()) {
			throw entry.problem("cannot have a value of its own.",
					"Give each service a name with its keys under it, as in tcp-pool.services.orders.addresses.");
		}
		if (entry.words().isEmpty()) {
			return;
		}
		if (entry.name().matches("(?i).*services\\[\\d+].*")) {
			throw entry.problem("is an item of a list, but services go by name.",
					"Remove the dash, as in tcp-pool.services.orders.addresses. A name that is a number takes quotes.");
		}
		if (Spelling.uniform(entry.words().get(0)).equals("defaults")) {
			throw entry.problem("would make a service called 'defaults'.", "Move it to tcp-pool.defaults.");
		}
		int length = entry.isVariable() ? lengthOfName(entry) : 1;
		String name = entry.isVariable() ? entry.words().get(0).toLowerCase(Locale.ROOT) : entry.words().get(0);
		Service service = this.services.computeIfAbsent(Spelling.uniform(entry.words().subList(0, length)),
				(key) -> new Service(name, new ArrayList<>(), new HashMap<>()));
		String spelling = entry.isVariable() ? name : service.spellings.computeIfAbsent(entry.rank(), (rank) -> name);
		if (!spelling.equals(name)) {
			throw entry.problem("names the same service as " + Spelling.quote(spelling) + ".",
					"Spell one service one way. Two services must differ in more than case and punctuation.");
		}
		service.entries.add(entry.skip(length));
	}

	/** In a variable's name, a dash in a service's name may be one more underscore. */
	private int lengthOfName(Entry entry) {
		List<String> words = entry.words();
		List<Integer> known = IntStream.range(1, words.size())
			.filter((length) -> this.services.containsKey(Spelling.uniform(words.subList(0, length))))
			.boxed()
			.toList();
		List<Integer> valid = known.stream()
			.filter((length) -> SERVICE_KEYS.find(entry.skip(length).words()) != null)
			.toList();
		if (valid.size() > 1) {
			throw entry.problem("could belong to either of two services.",
					"Leave out the underscores that stand for dashes, as in "
							+ "TCPPOOL_SERVICES_ORDERSERVICE_CONNECTTIMEOUT.");
		}
		return !valid.isEmpty() ? valid.get(0) : known.isEmpty() ? 1 : known.get(known.size() - 1);
	}

	List<String> names() {
		return this.services.values().stream().map(Service::name).toList();
	}

	/** Reads the keys directly under "tcp-pool". */
	Section root() {
		List<Entry> known = new ArrayList<>();
		for (Entry entry : this.root) {
			if (isRootKey(entry)) {
				known.add(entry);
			}
			else if (!this.ignoreUnknown && !mayBeSomeoneElses(entry)) {
				throw SectionReader.unknown(entry, nearest(entry), "");
			}
		}
		return new SectionReader(this.environment, "tcp-pool", ROOT_KEYS, this.ignoreUnknown).read(known, null);
	}

	void warnOfUnknownVariables() {
		for (Entry entry : this.root) {
			if (!isRootKey(entry) && mayBeSomeoneElses(entry)) {
				logger.warn("The variable {} is no tcp-pool key. The nearest is {}", entry.name(), nearest(entry));
			}
		}
	}

	private static boolean isRootKey(Entry entry) {
		return entry.words().isEmpty() || ROOT_KEYS.find(entry.words()) != null;
	}

	/** Such as TCP_POOL_SIZE for a placeholder, or what Kubernetes sets. */
	private static boolean mayBeSomeoneElses(Entry entry) {
		return entry.isVariable() && StringUtils.startsWithIgnoreCase(entry.name(), "TCP_POOL_");
	}

	private static String nearest(Entry entry) {
		String first = Spelling.uniform(entry.words().get(0));
		String rest = String.join(".", entry.skip(1).words()).toLowerCase(Locale.ROOT);
		String group = Collections.min(List.of("services", "defaults", "server"),
				Comparator.comparingInt((name) -> Spelling.distance(first, name)));
		if (!rest.isEmpty() && Spelling.distance(first, group) <= 2) {
			return "tcp-pool." + group + "." + rest;
		}
		if (SERVICE_KEYS.find(entry.words()) == null && SERVICE_KEYS.find(entry.skip(1).words()) != null) {
			return "tcp-pool.services." + String.join(".", entry.words());
		}
		return "tcp-pool." + Keys.nearest(entry.words(), ROOT_KEYS.names());
	}

	Section defaults() {
		return this.inherited.obtain();
	}

	private Section readDefaults() {
		Section section = read("tcp-pool.defaults", this.defaults, null);
		if (section.has("retry.idempotent")) {
			throw section.problem("retry.idempotent", "is not allowed: a service added later would send calls twice.",
					"Set it on each service whose calls are safe to repeat.");
		}
		return section;
	}

	/** Reads a service's keys over the defaults. The service need not have any. */
	Section service(String name) {
		String prefix = "tcp-pool.services" + (name.matches("[-\\w]+") ? "." + name : "[" + name + "]");
		Service service = this.services.get(Spelling.uniform(name));
		return (service != null && service.name.equals(name))
				? this.sections.computeIfAbsent(name, (key) -> read(prefix, service.entries, defaults()))
				: new Section(prefix, Map.of(), defaults());
	}

	private Section read(String prefix, List<Entry> entries, @Nullable Section parent) {
		return new SectionReader(this.environment, prefix, SERVICE_KEYS, this.ignoreUnknown).read(entries, parent);
	}

	/** Lists the values of every load-balancer key, whatever else is wrong beside it. */
	Set<String> loadBalancerNames() {
		Set<String> names = new HashSet<>();
		Stream.concat(Stream.of(this.defaults), this.services.values().stream().map(Service::entries))
			.forEach((entries) -> {
				List<Entry> naming = entries.stream().filter((entry) -> entry.after("load-balancer") != null).toList();
				try {
					if (!naming.isEmpty()
							&& read("tcp-pool", naming, null).get("load-balancer") instanceof String name) {
						names.add(name);
					}
				}
				catch (SettingsException ex) {
					// It is reported when its own section is read.
				}
			});
		return names;
	}

	private record Service(String name, List<Entry> entries, Map<Integer, String> spellings) {
	}

}
