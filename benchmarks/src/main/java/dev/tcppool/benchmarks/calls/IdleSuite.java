package dev.tcppool.benchmarks.calls;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

import dev.tcppool.TcpPools;
import dev.tcppool.benchmarks.clients.Application;
import dev.tcppool.benchmarks.clients.Registry;
import dev.tcppool.benchmarks.harness.Child;
import dev.tcppool.benchmarks.harness.Options;
import dev.tcppool.benchmarks.harness.Report;
import dev.tcppool.benchmarks.harness.Settings;
import dev.tcppool.benchmarks.harness.Suite;
import dev.tcppool.benchmarks.harness.Table;
import dev.tcppool.benchmarks.harness.Usage;
import dev.tcppool.benchmarks.servers.EchoServer;
import tools.jackson.databind.json.JsonMapper;

/**
 * The CPU that an application uses while its pools are connected and nobody calls.
 */
public final class IdleSuite implements Suite {

	private static final double TARGET_PERCENT = 1;

	@Override
	public void run(Options options, Report report) throws IOException {
		int pools = options.brief() ? 10 : 300;
		double seconds = options.seconds(20);
		Table table = new Table("Application", "CPU, % of a core", "Bytes allocated/s", "Target: under 1%");
		Map<String, Child> applications = new LinkedHashMap<>();
		try (EchoServer server = new EchoServer(options)) {
			String ports = server.echo(options.instances())
				.ports()
				.stream()
				.map(String::valueOf)
				.collect(Collectors.joining(","));
			for (String source : List.of("fixed addresses", "a DiscoveryClient")) {
				String name = pools + " pools on " + source;
				if (options.wantsRow(name)) {
					applications.put(name, new Child(IdleSuite.class, options.jvmFlags("idle-" + applications.size()),
							ports, Integer.toString(pools), Boolean.toString(source.contains("Discovery"))));
				}
			}
			for (Child application : applications.values()) {
				application.read();
			}
			// The JIT is still busy with the start-up.
			Usage.pause(options.warmup(15));
			Map<Child, Usage> before = new HashMap<>();
			for (Child application : applications.values()) {
				before.put(application, usage(application));
			}
			Usage.pause(seconds);
			for (Map.Entry<String, Child> application : applications.entrySet()) {
				Child child = application.getValue();
				Usage used = usage(child).since(Objects.requireNonNull(before.get(child)));
				double percent = 100.0 * used.cpuNanos() / used.nanos();
				table.row(application.getKey(), percent, used.bytes() * 1e9 / used.nanos(),
						Table.verdict(percent < TARGET_PERCENT));
			}
		}
		finally {
			for (Child application : applications.values()) {
				application.close();
			}
		}
		report.paragraph("The whole JVM over %s s, with %d instances a pool, after one call through each pool."
			.formatted(Table.number(seconds), options.instances()));
		report.table("Idle pools", table);
	}

	private static Usage usage(Child application) throws IOException {
		return JsonMapper.shared().readValue(application.ask("usage"), Usage.class);
	}

	public static void main(String[] args) {
		Settings servers = Settings.ofPorts(args[0]);
		Map<String, String> service = Boolean.parseBoolean(args[2]) ? Map.of("service-id", "echo")
				: Map.of("addresses", servers.addressList());
		Map<String, String> properties = new HashMap<>();
		for (int i = 0; i < Integer.parseInt(args[1]); i++) {
			properties.putAll(Application.properties("service-" + i, service));
		}
		TcpPools pools = Application.start(properties, new Registry(servers.ports())).getBean(TcpPools.class);
		for (String name : pools.names()) {
			if (!pools.get(name).sendAndReceive(name).equals(name)) {
				throw new IllegalStateException(name + " got a reply that is not its own");
			}
		}
		Child.Responder usage = (line) -> JsonMapper.shared().writeValueAsString(Usage.now());
		// Loads the classes that measuring needs before anything is measured.
		Child.serve(JsonMapper.shared().writeValueAsString(Usage.now()), usage);
	}

}
