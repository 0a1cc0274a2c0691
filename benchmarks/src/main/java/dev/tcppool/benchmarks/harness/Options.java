package dev.tcppool.benchmarks.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * The command line. Where an option is left out, each suite has its own default.
 */
@Command(name = "java -jar benchmarks.jar", mixinStandardHelpOptions = true, sortOptions = false, usageHelpWidth = 110)
@SuppressWarnings("FieldCanBeFinal")
public final class Options {

	@Parameters(arity = "1..*", paramLabel = "SUITE", description = "What to run.")
	private List<String> suites = new ArrayList<>();

	@Option(names = "--brief", description = "Only shows that everything works. Its figures mean nothing.")
	private boolean brief;

	@Option(names = "--contenders", split = ",", paramLabel = "REGEX",
			description = "Runs only the contenders whose names contain a match.")
	private List<Pattern> contenders = new ArrayList<>();

	@Option(names = "--rows", split = ",", paramLabel = "REGEX",
			description = "Runs only the rows whose names contain a match (all suites but calls).")
	private List<Pattern> rows = new ArrayList<>();

	@Option(names = "--callers", split = ",", converter = Callers.Converter.class,
			description = "Such as 1t,64t,256v,256a,64t@20000: threads, virtual threads, async, at a fixed rate.")
	private List<Callers> callers = new ArrayList<>();

	@Option(names = "--size", description = "Payload bytes, 16 or more. Default: 128.")
	private int size = 128;

	@Option(names = "--instances", description = "Server ports. Default: 3.")
	private int instances = 3;

	@Option(names = "--rounds", description = "Timed rounds of each cell.")
	private @Nullable Integer rounds;

	@Option(names = "--seconds", description = "Length of a round.")
	private @Nullable Double seconds;

	@Option(names = "--warmup", description = "Most seconds of warm-up for a cell. It ends once the JIT is quiet.")
	private @Nullable Double warmup;

	@Option(names = "--patience",
			description = "Most seconds that a suite spends on rounds that a hypervisor disturbed. Default: 300.")
	private @Nullable Double patience;

	@Option(names = "--set", paramLabel = "KEY=VALUE",
			description = "A property of tcp-pool's service, such as mode=pipelined, or a whole tcp-pool.* key.")
	private Map<String, String> properties = new LinkedHashMap<>();

	@Option(names = "--jvm", paramLabel = "FLAG",
			description = "A flag for the clients' JVMs, in which {name} stands for the contender.")
	private List<String> jvmFlags = new ArrayList<>();

	@Option(names = "--out", paramLabel = "DIR", description = "Also writes each report, and the chart, there.")
	private @Nullable Path out;

	public List<String> suites() {
		return this.suites;
	}

	public boolean brief() {
		return this.brief;
	}

	public boolean wantsContender(String name) {
		return matches(this.contenders, name);
	}

	public boolean wantsRow(String name) {
		return matches(this.rows, name);
	}

	public List<Callers> callers(List<Callers> usual) {
		return this.callers.isEmpty() ? usual : this.callers;
	}

	public int size() {
		return atLeast(Payload.MIN_SIZE, this.size, "--size");
	}

	public int instances() {
		return atLeast(1, this.instances, "--instances");
	}

	public int rounds(int usual) {
		return atLeast(1, Objects.requireNonNullElse(this.rounds, this.brief ? 1 : usual), "--rounds");
	}

	public double seconds(double usual) {
		return atLeast(0.01, Objects.requireNonNullElse(this.seconds, this.brief ? 0.05 : usual), "--seconds");
	}

	public double warmup(double usual) {
		return atLeast(0, Objects.requireNonNullElse(this.warmup, this.brief ? 0 : usual), "--warmup");
	}

	double patience() {
		return atLeast(0, Objects.requireNonNullElse(this.patience, this.brief ? 0.0 : 300), "--patience");
	}

	public Map<String, String> properties() {
		return this.properties;
	}

	/**
	 * Gives the flags for a JVM whose figures are reported.
	 * @param name the contender
	 * @return the same heap for every contender, then the user's flags
	 */
	public List<String> jvmFlags(String name) {
		List<String> flags = new ArrayList<>(List.of("-Xms512m", "-Xmn192m", "-Xmx3g"));
		flags.addAll(serverFlags());
		this.jvmFlags.forEach((flag) -> flags.add(flag.replace("{name}", name)));
		return flags;
	}

	public List<String> serverFlags() {
		return this.brief ? List.of("-XX:TieredStopAtLevel=1") : List.of();
	}

	@Nullable Path out() {
		return this.out;
	}

	private static boolean matches(List<Pattern> patterns, String name) {
		return patterns.isEmpty() || patterns.stream().anyMatch((pattern) -> pattern.matcher(name).find());
	}

	private static <N extends Number> N atLeast(double least, N value, String option) {
		if (value.doubleValue() >= least) {
			return value;
		}
		throw new IllegalArgumentException(option + " is too small: " + value);
	}

}
