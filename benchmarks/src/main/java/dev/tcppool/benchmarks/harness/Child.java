package dev.tcppool.benchmarks.harness;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import org.slf4j.LoggerFactory;

/**
 * A forked JVM that answers a line with a line. It ends when its input does, so it cannot
 * outlive the benchmark.
 */
public final class Child implements AutoCloseable {

	/** Tells answers from what libraries and profilers print. */
	private static final String MARK = "@answer ";

	private final String name;

	private final Process process;

	private final BufferedReader answers;

	private final Writer requests;

	public Child(Class<?> main, List<String> jvmFlags, String... args) throws IOException {
		List<String> command = new ArrayList<>();
		command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
		command.addAll(List.of("-cp", System.getProperty("java.class.path")));
		if (Runtime.version().feature() >= 24) {
			command.add("--enable-native-access=ALL-UNNAMED");
		}
		command.addAll(jvmFlags);
		command.add(main.getName());
		command.addAll(List.of(args));
		this.name = main.getSimpleName();
		this.process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
		this.answers = this.process.inputReader(StandardCharsets.UTF_8);
		this.requests = this.process.outputWriter(StandardCharsets.UTF_8);
	}

	/**
	 * The child's side: tells a first line, answers until the input ends, and exits.
	 * @param greeting what the parent's first {@link #read()} gets
	 * @param responder answers a line
	 */
	public static void serve(String greeting, Responder responder) {
		System.out.println(MARK + greeting);
		BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
		try {
			for (String line = in.readLine(); line != null; line = in.readLine()) {
				System.out.println(MARK + responder.answer(line));
			}
		}
		catch (Exception ex) {
			LoggerFactory.getLogger(Child.class).error("Could not answer", ex);
			System.exit(1);
		}
		System.exit(0);
	}

	public String read() throws IOException {
		for (String line = this.answers.readLine(); line != null; line = this.answers.readLine()) {
			if (line.startsWith(MARK)) {
				return line.substring(MARK.length());
			}
			System.err.println(line);
		}
		throw new IOException(this.name + " ended without an answer");
	}

	public synchronized String ask(String request) throws IOException {
		this.requests.write(request + "\n");
		this.requests.flush();
		return read();
	}

	/**
	 * Ends the process with no chance to tidy up: SIGKILL on Unix.
	 */
	public void kill() {
		this.process.destroyForcibly().onExit().join();
	}

	@Override
	public void close() throws IOException {
		this.requests.close();
		// A profiler writes its output as the JVM exits.
		CompletableFuture<Process> exit = this.process.onExit();
		if (exit.thenApply((ended) -> false).completeOnTimeout(true, 30, TimeUnit.SECONDS).join()) {
			kill();
		}
	}

	/**
	 * Answers the parent.
	 */
	@FunctionalInterface
	public interface Responder {

		String answer(String request) throws Exception;

	}

}
