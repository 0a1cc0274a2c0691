package dev.tcppool.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A suite's Markdown. It goes to standard output, and progress to standard error.
 */
public final class Report {

	private final StringBuilder text = new StringBuilder();

	private final long start = System.nanoTime();

	private final String suite;

	private final Options options;

	private boolean worked = true;

	private boolean empty = true;

	public Report(String suite, Options options) {
		this.suite = suite;
		this.options = options;
		paragraph("## " + suite);
		paragraph("Java %s, %s %s, %d cores.%s".formatted(System.getProperty("java.version"),
				System.getProperty("os.name"), System.getProperty("os.arch"),
				Runtime.getRuntime().availableProcessors(),
				options.brief() ? " A brief run: the figures mean nothing." : ""));
	}

	public void paragraph(String paragraph) {
		this.text.append(paragraph.stripTrailing()).append("\n\n");
	}

	public void table(String title, Table table) {
		if (!table.isEmpty()) {
			this.empty = false;
			paragraph("### " + title);
			paragraph(table.toString());
		}
	}

	public void progress(String line) {
		System.err.printf("[%s %3.0f s] %s%n", this.suite, (System.nanoTime() - this.start) / 1e9, line);
	}

	/**
	 * Records something that did not work, which fails the command.
	 * @param problem what happened
	 */
	public void fail(String problem) {
		this.worked = false;
		progress("FAILED: " + problem);
		paragraph("**Failed:** " + problem);
	}

	/**
	 * Writes a file, if the command line asked for files.
	 * @param name its name
	 * @param content its text
	 * @throws IOException if it cannot be written
	 */
	public void file(String name, String content) throws IOException {
		Path out = this.options.out();
		if (out != null) {
			Files.writeString(Files.createDirectories(out).resolve(name), content);
		}
	}

	/**
	 * Prints the report.
	 * @return whether everything worked
	 * @throws IOException if its file cannot be written
	 */
	public boolean finish() throws IOException {
		if (this.empty && this.worked) {
			fail("the filters leave nothing to run");
		}
		progress("done");
		System.out.print(this.text);
		file(this.suite + ".md", this.text.toString().stripTrailing() + "\n");
		return this.worked;
	}

}
