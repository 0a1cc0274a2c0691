package dev.tcppool.benchmarks.scenarios;

import java.io.IOException;
import java.util.List;

import dev.tcppool.benchmarks.servers.Backend;
import dev.tcppool.benchmarks.servers.Backend.Behaviour;

/**
 * The scenarios in which the servers are fine and the registry changes.
 */
final class Churn {

	private static final int AWAY_SECONDS = 15;

	private Churn() {
	}

	static void replaced(Stage stage) throws IOException, InterruptedException {
		stage.begin("all are replaced one by one, each killed 6 s after it deregisters", Behaviour.ANSWER,
				Faults.MILLIS);
		List<Backend> olds = stage.fleet();
		List<Backend> successors = List.of(stage.launch(), stage.launch(), stage.launch());
		for (Backend successor : successors) {
			successor.behave(Behaviour.ANSWER, Faults.MILLIS);
		}
		try (Clients clients = new Clients(stage, Faults.DEFAULT)) {
			Traffic ours = clients.ours("default", Faults.RATE);
			Traffic peer = clients.peer(Faults.RATE);
			stage.pass(Faults.LEAD_IN_SECONDS);
			for (int i = 0; i < olds.size(); i++) {
				stage.registry().replace(olds.get(i).port(), successors.get(i).port());
				stage.pass(Stage.REFRESH_SECONDS + 1);
				stage.kill(olds.get(i));
			}
			stage.pass(1);
			stage.stopTraffic();
			stage.noFailures("no failed call", ours.finish(), peer.finish().failures());
		}
	}

	static void registryAway(Stage stage) throws IOException, InterruptedException {
		stage.begin("the registry is away (for " + AWAY_SECONDS + " s, not 5 minutes)", Behaviour.ANSWER,
				Faults.MILLIS);
		try (Clients clients = new Clients(stage, Faults.DEFAULT)) {
			Traffic ours = clients.ours("default", Faults.RATE);
			Traffic peer = clients.peer(Faults.RATE);
			long from = stage.pass(Faults.LEAD_IN_SECONDS);
			stage.registry().goAway();
			long to = stage.pass(AWAY_SECONDS);
			stage.stopTraffic();
			stage.noFailures("no failed call", ours.finish().due(from, to), peer.finish().due(from, to).failures());
		}
	}

}
