package dev.tcppool.sample;

import java.util.List;
import java.util.Locale;
import java.util.Map;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

import dev.tcppool.InstanceSnapshot;
import dev.tcppool.TcpPools;
import dev.tcppool.balance.LoadBalancers;
import dev.tcppool.sample.BackEnd.Condition;

/**
 * What the page, or curl, can see of the fleet and do to it.
 */
@RestController
class FleetController {

	private final Fleet fleet;

	private final Strategy strategy;

	private final Traffic traffic;

	private final TcpPools pools;

	FleetController(Fleet fleet, Strategy strategy, Traffic traffic, TcpPools pools) {
		this.fleet = fleet;
		this.strategy = strategy;
		this.traffic = traffic;
		this.pools = pools;
	}

	@GetMapping("/state")
	State state() {
		List<InstanceSnapshot> seen = this.pools.pool(SampleApplication.SERVICE).snapshot().instances();
		List<Row> rows = this.fleet.listed()
			.stream()
			.map(Listed::of)
			.flatMap((listed) -> seen.stream()
				.filter((instance) -> instance.address().equals(listed.address()))
				.map((instance) -> Row.of(listed, instance)))
			.toList();
		return new State(this.strategy.current(), LoadBalancers.names(), this.traffic.succeeded(),
				this.traffic.failed(), rows);
	}

	@PostMapping("/instances")
	Listed add(@RequestParam(required = false) @Nullable String name) {
		return Listed.of(this.fleet.add(name));
	}

	@PostMapping("/instances/{id}/kill")
	Listed kill(@PathVariable int id) {
		return change(id, Condition.KILLED);
	}

	@PostMapping("/instances/{id}/slow")
	Listed slow(@PathVariable int id) {
		return change(id, Condition.SLOW);
	}

	@PostMapping("/instances/{id}/heal")
	Listed heal(@PathVariable int id) {
		return change(id, Condition.HEALTHY);
	}

	@PostMapping("/instances/{id}/remove")
	Listed remove(@PathVariable int id) {
		return Listed.of(this.fleet.remove(id));
	}

	@PostMapping("/strategy/{name}")
	Map<String, String> useStrategy(@PathVariable String name) {
		this.strategy.use(name);
		return Map.of("strategy", this.strategy.current());
	}

	private Listed change(int id, Condition condition) {
		BackEnd backEnd = this.fleet.get(id);
		backEnd.become(condition);
		return Listed.of(backEnd);
	}

	record State(String strategy, List<String> strategies, long succeeded, long failed, List<Row> instances) {
	}

	/** A back end as it really is. */
	record Listed(int id, String name, String address, String condition) {

		static Listed of(BackEnd backEnd) {
			return new Listed(backEnd.id(), backEnd.name(), backEnd.instance().address(),
					backEnd.condition().name().toLowerCase(Locale.ROOT));
		}

	}

	/** A back end, and what the pool makes of it. */
	record Row(@JsonUnwrapped Listed backEnd, InstanceSnapshot.State state, double weight, double effectiveWeight,
			InstanceSnapshot.Connections connections, long calls, double latencyMillis, @Nullable String lastError) {

		static Row of(Listed backEnd, InstanceSnapshot seen) {
			return new Row(backEnd, seen.state(), seen.weight(), seen.effectiveWeight(), seen.connections(),
					seen.calls(), seen.latency().toNanos() / 1e6, seen.lastError());
		}

	}

}
