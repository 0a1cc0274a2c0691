package dev.tcppool.benchmarks.scenarios;

import java.io.IOException;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

import dev.tcppool.benchmarks.harness.Table;
import dev.tcppool.benchmarks.servers.Backend;
import dev.tcppool.benchmarks.servers.Backend.Behaviour;

/**
 * The scenarios in which one of three instances goes wrong and stays listed. All clients
 * call at the same time, and count from the moment of the fault.
 */
final class Faults {

	/** Calls per second of each client. A third of them at 100 ms fit 8 connections. */
	static final double RATE = 200;

	static final int MILLIS = 5;

	static final double LEAD_IN_SECONDS = 2;

	static final Map<String, Map<String, String>> DEFAULT = Map.of("default", Map.of());

	private static final int RECOVERY_SECONDS = 15;

	private Faults() {
	}

	static void slow(Stage stage) throws IOException, InterruptedException {
		stage.begin("one becomes 20 times slower", Behaviour.ANSWER, MILLIS);
		Backend victim = stage.fleet().get(0);
		try (Clients clients = new Clients(stage,
				Map.of("default", Map.of(), "latency", Map.of("load-balancer", "least-latency")))) {
			Traffic ours = clients.ours("default", RATE);
			Traffic leastLatency = clients.ours("latency", RATE);
			Traffic peer = clients.peer(RATE);
			long slowed = stage.pass(2 * LEAD_IN_SECONDS);
			victim.behave(Behaviour.ANSWER, 20 * MILLIS);
			long healed = stage.pass(15);
			victim.behave(Behaviour.ANSWER, MILLIS);
			stage.pass(RECOVERY_SECONDS + 2);
			stage.stopTraffic();
			Outcomes byDefault = ours.finish();
			Outcomes byLatency = leastLatency.finish();
			Outcomes peers = peer.finish().due(slowed, healed);
			better(stage, "mean latency 3× better", byDefault.due(slowed, healed), peers, Outcomes::meanMillis, 3);
			better(stage, "p99 5× better with `least-latency`", byLatency.due(slowed, healed), peers,
					(calls) -> calls.percentileMillis(99), 5);
			shareReturns(stage, "", byDefault, victim.port(), slowed, healed);
			shareReturns(stage, " with `least-latency`", byLatency, victim.port(), slowed, healed);
		}
	}

	private static void better(Stage stage, String target, Outcomes ours, Outcomes peer,
			ToDoubleFunction<Outcomes> millis, double factor) {
		double ratio = millis.applyAsDouble(peer) / millis.applyAsDouble(ours);
		stage.explain(ours.failed());
		stage.row(target, Table.number(millis.applyAsDouble(ours)) + " ms (" + Table.ratio(ratio) + ")",
				Table.number(millis.applyAsDouble(peer)) + " ms", ratio >= factor && ours.failed().count() == 0);
	}

	/** A share is back once it is nine tenths of a fair one, over two seconds. */
	private static void shareReturns(Stage stage, String setting, Outcomes calls, int port, long slowed, long healed) {
		long second = stage.scaled(1).toNanos();
		int back = IntStream.rangeClosed(0, RECOVERY_SECONDS)
			.filter((after) -> calls.due(healed + after * second, healed + (after + 2) * second).share(port) >= 0.3)
			.findFirst()
			.orElse(-1);
		stage.row("its share is back within " + RECOVERY_SECONDS + " s" + setting,
				percent(calls.due(slowed, healed).share(port)) + " while slow; "
						+ ((back < 0) ? "not back" : "back after " + back + " s"),
				"never loses it", back >= 0);
	}

	static void killed(Stage stage) throws IOException, InterruptedException {
		// Slow enough that the victim has calls in hand when it dies.
		stage.begin("one is killed with SIGKILL", Behaviour.ANSWER, 10 * MILLIS);
		Backend victim = stage.fleet().get(0);
		int port = victim.port();
		try (Clients clients = new Clients(stage, Map.of("default", Map.of(), "retrying", Map.of()))) {
			Traffic ours = clients.ours("default", RATE);
			Traffic idempotent = clients.idempotent("retrying", RATE);
			Traffic peer = clients.peer(RATE);
			stage.pass(LEAD_IN_SECONDS);
			stage.kill(victim);
			long dead = System.nanoTime();
			stage.pass(5);
			stage.stopTraffic();
			Predicate<Outcome> avoidable = (call) -> call.failed() && (call.port() != port || call.due() > dead);
			Function<Outcomes, String> text = (calls) -> calls.failures() + ", "
					+ Table.number(calls.where(avoidable).count()) + " of them other calls";
			Outcomes calls = ours.finish();
			stage.explain(calls.where(avoidable));
			stage.row("only calls already written to it fail", text.apply(calls), text.apply(peer.finish()),
					calls.where(avoidable).count() == 0);
			stage.noFailures("none with `idempotent()`", idempotent.finish(), "");
		}
	}

	static void silent(Stage stage) throws IOException, InterruptedException {
		stage.begin("one accepts and never answers", Behaviour.ANSWER, MILLIS);
		try (Clients clients = new Clients(stage, Map.of("default", Map.of(), "retrying",
				Map.of("retry.attempt-timeout", stage.scaled(1).toMillis() + "ms")))) {
			Traffic ours = clients.ours("default", RATE);
			Traffic idempotent = clients.idempotent("retrying", RATE);
			Traffic peer = clients.peer(RATE);
			long from = stage.pass(LEAD_IN_SECONDS);
			stage.fleet().get(0).behave(Behaviour.SILENT, 0);
			long to = stage.pass(20);
			stage.stopTraffic();
			Outcomes calls = ours.finish().due(from, to);
			Outcomes peers = peer.finish().due(from, to);
			stage.row("20× fewer failed calls", calls.failures(), peers.failures(),
					20 * calls.failed().count() <= peers.failed().count());
			stage.noFailures("none with `idempotent()` and an `attempt-timeout` of 1 s",
					idempotent.finish().due(from, to), "");
		}
	}

	static void hangsUp(Stage stage) throws IOException, InterruptedException {
		failsInstantly(stage, "one hangs up on every call", Behaviour.HANG_UP, "default", "");
	}

	static void errors(Stage stage) throws IOException, InterruptedException {
		failsInstantly(stage, "one answers every call with an error", Behaviour.ERROR_REPLY, "classified",
				", given a reply classifier");
	}

	private static void failsInstantly(Stage stage, String scenario, Behaviour fault, String service, String setting)
			throws IOException, InterruptedException {
		stage.begin(scenario, Behaviour.ANSWER, MILLIS);
		Backend victim = stage.fleet().get(0);
		try (Clients clients = new Clients(stage, Map.of(service, Map.of()))) {
			Traffic ours = clients.ours(service, RATE);
			Traffic peer = clients.peer(RATE);
			long from = stage.pass(LEAD_IN_SECONDS);
			victim.behave(fault, 0);
			long to = stage.pass(10);
			stage.stopTraffic();
			double share = ours.finish().due(from, to).share(victim.port());
			stage.row("it gets under 2% of the traffic" + setting, percent(share),
					percent(peer.finish().due(from, to).share(victim.port())), share < 0.02);
		}
	}

	static String percent(double share) {
		return Table.number(100 * share) + "%";
	}

}
