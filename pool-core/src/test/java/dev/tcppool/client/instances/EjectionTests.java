package dev.tcppool.client.instances;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.tcppool.InstanceSnapshot.State;
import dev.tcppool.Mode;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.ReplyClassifier.Verdict;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.balance.LoadBalancers;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.ConcurrentTest;
import dev.tcppool.testing.InEveryMode;
import dev.tcppool.testing.Registry;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * Instances that can be reached and keep failing their calls.
 */
class EjectionTests extends AbstractPoolTests {

	private static final TcpPoolCustomizer CLASSIFIED = (pool) -> pool
		.replyClassifier((reply) -> text(reply).endsWith("|error") ? Verdict.INSTANCE_FAULT : Verdict.FINE);

	private final AtomicBoolean sick = new AtomicBoolean(true);

	private final AtomicInteger keys = new AtomicInteger();

	static Stream<Arguments> strategies() {
		List<String> names = LoadBalancers.names();
		return IntStream.range(0, names.size())
			.filter((i) -> !names.get(i).equals("least-latency"))
			.mapToObj((i) -> Arguments.of(names.get(i), Mode.values()[i % 3], 2 + i % 4));
	}

	@ParameterizedTest
	@MethodSource("strategies")
	@Execution(ExecutionMode.CONCURRENT)
	void aFailingInstanceIsEjectedAndOneProbeDecidesItsReturn(String strategy, Mode mode, int instances) {
		ScriptedServer failing = failing();
		ScriptedServer[] servers = Stream.concat(Stream.of(failing), Stream.generate(this::server))
			.limit(instances)
			.toArray(ScriptedServer[]::new);
		TcpPool pool = pool(mode, both(CLASSIFIED, (settings) -> settings.loadBalancer(LoadBalancers.named(strategy))),
				servers);
		eject(pool, failing);
		this.sick.set(false);
		awaitState(pool, failing, State.PROBING);
		int before = failing.received().size();
		eventually(() -> {
			IntStream.range(0, 10).forEach((i) -> call(pool, "probe-"));
			assertThat(failing.received()).hasSizeGreaterThan(before);
		});
		IntStream.range(0, 50).mapToObj((i) -> call(pool, "other-")).toList().forEach(AbstractPoolTests::result);
		assertThat(failing.received()).hasSize(before + 1);
		this.gate.countDown();
		awaitState(pool, failing, State.UP);
	}

	/** It shuns the instance for ten seconds, until its failures have expired. */
	@ConcurrentTest
	@Tag("slow")
	void soItIsWithLeastLatency() {
		aFailingInstanceIsEjectedAndOneProbeDecidesItsReturn("least-latency", Mode.EXCLUSIVE, 5);
	}

	@ConcurrentTest
	void aFailedProbeEjectsAgainAtTheCostOfOneCall() {
		ScriptedServer failing = failing();
		TcpPool pool = pool(Mode.EXCLUSIVE, CLASSIFIED, failing, server());
		eject(pool, failing);
		int before = failing.received().size();
		eventually(() -> {
			spread(pool.template(), 5);
			assertThat(pool.snapshot().totals().ejections()).isEqualTo(2);
		});
		assertThat(failing.received()).hasSize(before + 1);
	}

	@ConcurrentTest
	@Tag("slow")
	void eachFailedProbeMakesTheEjectionLonger() {
		ScriptedServer failing = failing();
		TcpPool pool = pool(Mode.EXCLUSIVE, CLASSIFIED, failing, server());
		eject(pool, failing);
		List<Duration> ejections = new ArrayList<>();
		for (int i = 0; i < 4; i++) {
			long start = System.nanoTime();
			awaitState(pool, failing, State.PROBING);
			ejections.add(since(start));
			pool.template().withInstance(failing.address()).sendAndReceive("a");
		}
		assertThat(ejections.get(3)).isGreaterThan(ejections.get(0).multipliedBy(2));
	}

	@InEveryMode
	void anEjectedInstanceGetsNoCallsAndLosesItsIdleConnections(Mode mode) {
		ScriptedServer failing = failing();
		ScriptedServer healthy = server();
		TcpPool pool = pool(mode, CLASSIFIED, failing, healthy);
		eject(pool, failing);
		eventually(() -> assertThat(failing.peers().get(0).isOpen()).isFalse());
		int before = failing.received().size();
		spread(pool.template(), 100);
		assertThat(failing.received().size() - before).isLessThan(4);
	}

	@InEveryMode
	void neitherGoodHeartbeatsNorARegistryRefreshCancelAnEjection(Mode mode) {
		ScriptedServer failing = failing();
		Registry registry = new Registry(failing, server());
		TcpPool pool = pool(mode,
				both(both(CLASSIFIED, registry.followed()),
						(settings) -> settings.heartbeatRequest(bytes("ping"))
							.heartbeatInterval(millis(50))
							.heartbeatTimeout(PATIENCE)));
		eject(pool, failing);
		int pings = Collections.frequency(failing.received(), "ping");
		eventually(() -> assertThat(Collections.frequency(failing.received(), "ping")).isGreaterThan(pings + 2));
		registry.awaitLookups();
		assertThat(instance(pool, failing).state()).isIn(State.EJECTED, State.PROBING);
	}

	@InEveryMode
	void theLastUsableInstanceIsNotEjected(Mode mode) {
		ScriptedServer failing = failing();
		TcpPool pool = pool(mode, CLASSIFIED, failing, stoppedServer());
		assertThat(spread(pool.template(), 50)).containsOnlyKeys(failing.address());
		assertThat(pool.snapshot().totals().ejections()).isZero();
	}

	@InEveryMode
	void anInstanceThatAcceptsAndNeverAnswersCostsAFewCalls(Mode mode) {
		ScriptedServer silent = server(Script.silent());
		TcpPool pool = pool(mode, (settings) -> settings.timeout(SHORT), silent, server(), server());
		for (int i = 0; i < 200; i++) {
			catchThrowable(() -> pool.template().sendAndReceive("a"));
		}
		assertThat(silent.received()).hasSizeBetween(1, 10);
	}

	@ConcurrentTest
	void reconnectingForgetsAnEjection() {
		ScriptedServer failing = failing();
		TcpPool pool = pool(Mode.EXCLUSIVE, CLASSIFIED, failing, server());
		eject(pool, failing);
		pool.reconnect(failing.address());
		awaitState(pool, failing, State.UP);
	}

	/**
	 * Answers calls with an error while sick, and afterwards holds probes at the gate.
	 */
	private ScriptedServer failing() {
		return server(Script.each((peer, request) -> {
			if (request.startsWith("probe")) {
				this.gate.await();
			}
			peer.write((this.sick.get() && !request.equals("ping")) ? request + "|error" : request);
		}));
	}

	private CompletableFuture<String> call(TcpPool pool, String prefix) {
		String key = prefix + this.keys.incrementAndGet();
		return pool.template().withRoutingKey(key).sendAndReceiveAsync(key);
	}

	private void eject(TcpPool pool, ScriptedServer failing) {
		// Strategies that shun a failing instance would take long to get it ejected.
		PooledTcpTemplate tied = pool.template().withInstance(failing.address()).withRoutingKey("key");
		for (int i = 0; i < 20 && pool.snapshot().totals().ejections() == 0; i++) {
			tied.sendAndReceive("a");
		}
		assertThat(instance(pool, failing).state()).isIn(State.EJECTED, State.PROBING);
	}

}
