package dev.tcppool.benchmarks.scenarios;

import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.tcppool.balance.Candidate;
import dev.tcppool.balance.LoadBalancer;
import dev.tcppool.balance.LoadBalancers;
import dev.tcppool.balance.Picker;
import dev.tcppool.benchmarks.clients.Registry;
import dev.tcppool.benchmarks.harness.Child;
import dev.tcppool.benchmarks.harness.Settings;
import dev.tcppool.benchmarks.harness.Table;
import tools.jackson.databind.json.JsonMapper;

import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.loadbalancer.core.RoundRobinLoadBalancer;
import org.springframework.cloud.loadbalancer.support.ServiceInstanceListSuppliers;

/**
 * Times a pick, with the report of how the call went, among 3 instances and among 2,000.
 * Each strategy has a JVM of its own.
 */
final class PickCost {

	private static final String PEER = "peer";

	private static final int MANY = 2000;

	private static final int BATCH = 1000;

	private static final String[] KEYS = IntStream.range(0, BATCH).mapToObj((i) -> "key-" + i).toArray(String[]::new);

	private PickCost() {
	}

	static void run(Stage stage) throws IOException {
		stage.begin("2,000 instances, against 3");
		String seconds = Double.toString(stage.scaled(0.06).toNanos() / 1e9);
		Map<String, Cost> costs = new LinkedHashMap<>();
		List<String> names = Stream.concat(Stream.of(PEER), LoadBalancers.names().stream()).toList();
		for (List<String> group : stage.options().brief() ? List.of(names) : names.stream().map(List::of).toList()) {
			try (Child child = new Child(PickCost.class, stage.options().jvmFlags(group.get(0)), seconds)) {
				child.read();
				for (String name : group) {
					costs.put(name, JsonMapper.shared().readValue(child.ask(name), Cost.class));
				}
			}
		}
		Cost peer = Objects.requireNonNull(costs.remove(PEER));
		costs.forEach((name, cost) -> stage.row("a `" + name + "` pick costs at most twice as much",
				Cost.text(cost.few(), cost.many()) + "; unequal weights: "
						+ Cost.text(cost.fewUnequal(), cost.manyUnequal()),
				name.equals("round-robin") ? Cost.text(peer.few(), peer.many()) : "",
				cost.many() <= 2 * cost.few() && cost.manyUnequal() <= 2 * cost.fewUnequal()));
	}

	public static void main(String[] args) {
		long nanos = (long) (Double.parseDouble(args[0]) * 1e9);
		Child.serve("ready", (name) -> {
			List<Runnable> batches = List.of(batch(name, 3, 1), batch(name, MANY, 1), batch(name, 3, 10),
					batch(name, MANY, 10));
			// The fastest round counts, so the first ones are the warm-up.
			double[] best = { Double.MAX_VALUE, Double.MAX_VALUE, Double.MAX_VALUE, Double.MAX_VALUE };
			for (int round = 0; round < 6; round++) {
				Arrays.setAll(best, (i) -> Math.min(best[i], nanosPerPick(batches.get(i), nanos)));
			}
			return JsonMapper.shared().writeValueAsString(new Cost(best[0], best[1], best[2], best[3]));
		});
	}

	private static double nanosPerPick(Runnable batch, long nanos) {
		long start = System.nanoTime();
		long picks = 0;
		do {
			batch.run();
			picks += BATCH;
		}
		while (System.nanoTime() - start < nanos);
		return (double) (System.nanoTime() - start) / picks;
	}

	private static Runnable batch(String strategy, int instances, int heaviest) {
		if (strategy.equals(PEER)) {
			ServiceInstance[] listed = new Registry(IntStream.rangeClosed(1, instances).boxed().toList())
				.getInstances(PEER)
				.toArray(ServiceInstance[]::new);
			RoundRobinLoadBalancer peer = new RoundRobinLoadBalancer(
					ServiceInstanceListSuppliers.toProvider(PEER, listed), PEER);
			return () -> IntStream.range(0, BATCH).forEach((i) -> Peer.choose(peer));
		}
		SplittableRandom random = new SplittableRandom(1);
		long[] clock = { 0 };
		Picker picker = Objects.requireNonNull(LoadBalancers.named(strategy))
			.newPicker(new LoadBalancer.Context("picks", () -> clock[0], random));
		List<Listed> candidates = IntStream.range(0, instances)
			.mapToObj((i) -> new Listed(Settings.HOST + ":" + (10_000 + i), 1 + i % heaviest, i))
			.toList();
		picker.update(candidates);
		// Keeps the JIT from dropping or merging picks that nothing else looks at.
		AtomicInteger picked = new AtomicInteger();
		return () -> {
			for (int i = 0; i < BATCH; i++) {
				// 100,000 calls a second, which take about a millisecond.
				clock[0] += 10_000;
				Candidate choice = picker.pick(candidates, KEYS[i]);
				picked.setOpaque(choice.index());
				picker.record(choice, true, 1_000_000 + 100L * i);
			}
		};
	}

	private record Listed(String address, double weight, int index) implements Candidate {

		@Override
		public int inFlight() {
			return 0;
		}

		@Override
		public Map<String, String> metadata() {
			return Map.of();
		}

	}

	record Cost(double few, double many, double fewUnequal, double manyUnequal) {

		static String text(double few, double many) {
			return Table.number(few) + " → " + Table.number(many) + " ns";
		}

	}

}
