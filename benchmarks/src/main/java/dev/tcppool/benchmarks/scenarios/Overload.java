package dev.tcppool.benchmarks.scenarios;

import java.io.IOException;
import java.util.List;
import java.util.Map;

import dev.tcppool.benchmarks.harness.Settings;
import dev.tcppool.benchmarks.harness.Table;
import dev.tcppool.benchmarks.servers.Backend;

/**
 * Three times the fleet's capacity, for twice the timeout, so that the second half shows
 * what happens once calls expire in the queue. The clients take turns.
 *
 * @param goodput successful calls in the second half, as a share of capacity
 * @param reconnects connections closed during the overload and the recovery
 * @param recoverySeconds the time until calls stop failing or being slow
 */
record Overload(double goodput, long reconnects, double recoverySeconds) {

	private static final int MILLIS = 20;

	private static final int WATCHED_SECONDS = 17;

	private static final double CAPACITY = 3 * 1000.0 / MILLIS;

	private static final double NORMAL_RATE = CAPACITY / 3;

	/** At the normal rate, hardly a call finds five others ahead of it. */
	private static final double NORMAL_MILLIS = 10 * MILLIS;

	static void run(Stage stage) throws IOException, InterruptedException {
		stage.begin("3 times capacity is offered for 20 s", Backend.Behaviour.ONE_AT_A_TIME, MILLIS);
		Overload ours = measure(stage, true);
		Overload peer = measure(stage, false);
		stage.row("successful calls stay above 90% of capacity", Faults.percent(ours.goodput),
				Faults.percent(peer.goodput), ours.goodput > 0.9);
		stage.row("no storm of reconnects: at most one per connection", Table.number(ours.reconnects),
				Table.number(peer.reconnects), ours.reconnects <= 3 * Settings.CONNECTIONS);
		stage.row("normal latency within one `timeout` after it ends", ours.recovery(), peer.recovery(),
				ours.recoverySeconds <= Stage.TIMEOUT_SECONDS);
	}

	private static Overload measure(Stage stage, boolean ours) throws IOException, InterruptedException {
		try (Clients clients = new Clients(stage, ours ? Faults.DEFAULT : Map.of())) {
			Traffic traffic = ours ? clients.ours("default", NORMAL_RATE) : clients.peer(NORMAL_RATE);
			stage.pass(1);
			long closedBefore = closed(stage);
			traffic.rate(3 * CAPACITY);
			long half = stage.pass(Stage.TIMEOUT_SECONDS);
			long end = stage.pass(Stage.TIMEOUT_SECONDS);
			traffic.rate(NORMAL_RATE);
			stage.pass(WATCHED_SECONDS);
			Outcomes calls = traffic.finish();
			int served = calls.where((call) -> !call.failed() && call.ended() >= half && call.ended() < end).count();
			List<Outcome> after = calls.where((call) -> call.due() >= end).all();
			double recovery = Double.POSITIVE_INFINITY;
			for (int i = after.size() - 1; i >= 0 && !after.get(i).failed()
					&& after.get(i).millis() < NORMAL_MILLIS; i--) {
				recovery = (double) (after.get(i).due() - end) / stage.scaled(1).toNanos();
			}
			return new Overload(served * 1e9 / (end - half) / CAPACITY, closed(stage) - closedBefore, recovery);
		}
	}

	private static long closed(Stage stage) throws IOException {
		long closed = 0;
		for (Backend backend : stage.fleet()) {
			closed += backend.closedConnections();
		}
		return closed;
	}

	private String recovery() {
		return Double.isFinite(this.recoverySeconds) ? "after " + Table.number(this.recoverySeconds) + " s"
				: "not within " + WATCHED_SECONDS + " s";
	}

}
