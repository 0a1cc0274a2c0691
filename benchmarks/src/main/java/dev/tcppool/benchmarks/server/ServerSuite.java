package dev.tcppool.benchmarks.server;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

import dev.tcppool.benchmarks.clients.SharedNettyClient;
import dev.tcppool.benchmarks.clients.SocketPerThreadClient;
import dev.tcppool.benchmarks.harness.Callers;
import dev.tcppool.benchmarks.harness.Cell;
import dev.tcppool.benchmarks.harness.Child;
import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Options;
import dev.tcppool.benchmarks.harness.Report;
import dev.tcppool.benchmarks.harness.Result;
import dev.tcppool.benchmarks.harness.Runner;
import dev.tcppool.benchmarks.harness.Sample;
import dev.tcppool.benchmarks.harness.Settings;
import dev.tcppool.benchmarks.harness.Suite;
import dev.tcppool.benchmarks.harness.Table;

/**
 * The three threading models, Spring Integration's inbound gateway and a thread per
 * connection, under the same clients.
 */
public final class ServerSuite implements Suite {

	private static final Row TARGET = new Row("Instant handler, 256 calls pipelined on 4 connections", false,
			SharedNettyClient.class, "256a");

	private static final List<Row> ROWS = List.of(TARGET,
			new Row("Instant handler, 64 connections with one call each", false, SocketPerThreadClient.class, "64t"),
			new Row("5 ms handler, 64 calls pipelined on 4 connections, ours with max-in-flight-per-connection raised",
					true, SharedNettyClient.class, "64a"),
			new Row("5 ms handler, 64 connections with one call each", true, SocketPerThreadClient.class, "64t"));

	@Override
	public void run(Options options, Report report) throws IOException {
		List<Child> servers = new ArrayList<>();
		try (Runner runner = new Runner(options, report, 5, 0.5, 1.5)) {
			Map<Contender, List<Integer>> ports = new EnumMap<>(Contender.class);
			for (Contender contender : Contender.values()) {
				if (options.wantsContender(contender.label())) {
					Child server = new Child(Contender.class, options.jvmFlags(contender + "-server"),
							contender.name());
					servers.add(server);
					ports.put(contender, Settings.ofPorts(server.read()).ports());
				}
			}
			for (Row row : ROWS) {
				if (options.wantsRow(row.title())) {
					show(row, runner.run(row.cells(ports, options)), report);
				}
			}
			report.paragraph(runner.method() + " Payloads of " + options.size() + " bytes.");
		}
		finally {
			for (Child server : servers) {
				server.close();
			}
		}
	}

	private static void show(Row row, List<Result> results, Report report) {
		Table table = new Table("Server", "Calls/s", "Spread", "p50 µs", "p99 µs");
		double ours = 0;
		double integration = 0;
		for (Result result : results) {
			Contender contender = Contender.valueOf(result.cell().settings().get("server", ""));
			table.row(contender.label(), result.rate(), result.spreadText(), result.median(Sample::p50),
					result.median(Sample::p99));
			ours = contender.isOurs() ? Math.max(ours, result.rate()) : ours;
			integration = (contender == Contender.INTEGRATION) ? result.rate() : integration;
		}
		report.table(row.title(), table);
		if (row.equals(TARGET) && ours > 0 && integration > 0) {
			report.paragraph("The best model against Spring Integration: " + Table.ratio(ours / integration)
					+ ". The target of 2× is " + Table.verdict(ours >= 2 * integration) + ".");
		}
	}

	private record Row(String title, boolean slow, Class<? extends Client> client, String callers) {

		List<Cell> cells(Map<Contender, List<Integer>> ports, Options options) {
			// One thread takes 5 ms for each open call in turn, so a brief run opens few.
			Callers callers = Callers.of(options.brief() ? this.callers.replaceFirst("\\d+", "4") : this.callers);
			List<Cell> cells = new ArrayList<>();
			ports.forEach((contender, both) -> cells.add(new Cell(contender.label(), this.client,
					Settings.of(List.of(both.get(this.slow ? 1 : 0))).with("connections", 4).with("server", contender),
					callers, options.size())));
			return cells;
		}

	}

}
