package dev.tcppool.client.calling;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.tcppool.Mode;
import dev.tcppool.NoInstanceAvailableException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpConnection;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.balance.LoadBalancer;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.ConcurrentTest;
import dev.tcppool.testing.InEveryMode;
import dev.tcppool.testing.ScriptedServer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/**
 * The template's views: timeout, instance, routing key and priority.
 */
class ViewTests extends AbstractPoolTests {

	@InEveryMode
	void aTimeoutViewLeavesItsParentAlone(Mode mode) {
		ScriptedServer server = server();
		PooledTcpTemplate template = template(mode, DEFAULTS, server);
		PooledTcpTemplate hurried = template.withTimeout(SHORT);
		CompletableFuture<String> patient = hold(template, server);
		promptFailure(TcpTimeoutException.class, () -> hurried.sendAndReceive("hold-briefly"));
		this.gate.countDown();
		assertThat(result(patient)).startsWith("hold");
	}

	@ConcurrentTest
	void aTimeoutViewMayBeLongerThanThePoolsOwn() {
		ScriptedServer server = server();
		PooledTcpTemplate template = template(Mode.EXCLUSIVE, (pool) -> pool.timeout(millis(50)), server);
		CompletableFuture<String> reply = hold(template.withTimeout(Duration.ofDays(365)), server);
		throughout(SHORT, () -> assertThat(reply).isNotDone());
		this.gate.countDown();
		assertThat(result(reply)).startsWith("hold");
	}

	@ConcurrentTest
	void viewsRefuseBadArguments() {
		PooledTcpTemplate template = newPool(Mode.EXCLUSIVE, DEFAULTS, server()).template();
		assertThatIllegalArgumentException().isThrownBy(() -> template.withTimeout(Duration.ZERO));
		assertThatIllegalArgumentException().isThrownBy(() -> template.withTimeout(millis(-1)));
		assertThatIllegalArgumentException().isThrownBy(() -> template.withInstance("no-port"))
			.withMessageContaining("host:port");
	}

	@InEveryMode
	void anInstanceViewReachesOnlyThatInstanceWhateverElseIsChained(Mode mode) {
		ScriptedServer chosen = server();
		PooledTcpTemplate view = template(mode, DEFAULTS, server(), chosen, server()).withInstance(chosen.address())
			.withTimeout(PATIENCE)
			.withPriority(1)
			.withRoutingKey("key")
			.idempotent();
		assertThat(spread(view, 30)).containsOnlyKeys(chosen.address());
		assertThat(view.execute(TcpConnection::instance)).isEqualTo(chosen.address());
	}

	@InEveryMode
	void anInstanceViewFailsRatherThanGoElsewhere(Mode mode) {
		ScriptedServer alive = server();
		ScriptedServer dead = stoppedServer();
		ScriptedServer unlisted = server();
		PooledTcpTemplate template = template(mode, DEFAULTS, alive, dead);
		for (ScriptedServer target : List.of(dead, unlisted)) {
			NoInstanceAvailableException failure = promptFailure(NoInstanceAvailableException.class,
					() -> template.withInstance(target.address()).sendAndReceive("a"));
			assertThat(failure).hasMessageContaining(target.address());
			assertThat(failure.instance()).isEqualTo(target.address());
		}
		assertThat(alive.received()).isEmpty();
		assertThat(unlisted.accepted()).isZero();
	}

	@InEveryMode
	void aCallThatWaitsForOneInstanceBlocksNoOthers(Mode mode) {
		ScriptedServer busy = server();
		ScriptedServer free = server();
		// Calls that are meant for the busy one leave it after a quarter of this timeout.
		TcpPool pool = pool(mode, both(ONE_CALL, (settings) -> settings.timeout(Duration.ofSeconds(2))), busy, free);
		PooledTcpTemplate template = pool.template().withTimeout(PATIENCE);
		hold(template, busy);
		CompletableFuture<String> tied = template.withInstance(busy.address())
			.withPriority(9)
			.sendAndReceiveAsync("tied");
		awaitWaiting(pool, 1);
		assertThat(spread(template, 10)).containsOnlyKeys(free.address());
		assertThat(tied).isNotDone();
		this.gate.countDown();
		assertThat(result(tied)).isEqualTo("tied");
	}

	@InEveryMode
	void aCallThatWaitsForOneInstanceFailsWhenThatInstanceDies(Mode mode) {
		ScriptedServer busy = server();
		TcpPool pool = pool(mode, ONE_CALL, busy, server());
		hold(pool.template(), busy);
		CompletableFuture<String> tied = pool.template().withInstance(busy.address()).sendAndReceiveAsync("tied");
		awaitWaiting(pool, 1);
		busy.kill();
		assertThat(failure(NoInstanceAvailableException.class, tied).mayHaveBeenProcessed()).isFalse();
	}

	@InEveryMode
	void waitersLeaveByPriorityAndThenInOrder(Mode mode) {
		ScriptedServer server = server();
		TcpPool pool = pool(mode, ONE_CALL, server);
		PooledTcpTemplate template = pool.template();
		hold(template, server);
		template.withPriority(Integer.MIN_VALUE).sendAndReceiveAsync("last");
		template.sendAndReceiveAsync("plain-1");
		template.withPriority(5).sendAndReceiveAsync("high-1");
		template.withInstance(server.address()).sendAndReceiveAsync("plain-2");
		template.withPriority(Integer.MAX_VALUE).sendAndReceiveAsync("first");
		template.withPriority(5).sendAndReceiveAsync("high-2");
		template.sendAndReceiveAsync("plain-3");
		awaitWaiting(pool, 7);
		this.gate.countDown();
		awaitReceived(server, "last");
		assertThat(server.received()).endsWith("first", "high-1", "high-2", "plain-1", "plain-2", "plain-3", "last");
	}

	@InEveryMode
	void aRoutingKeyReachesACustomStrategy(Mode mode) {
		ScriptedServer first = server();
		ScriptedServer second = server();
		LoadBalancer byKey = (context) -> (candidates, key) -> candidates.get(Integer.parseInt(key));
		PooledTcpTemplate template = template(mode, (pool) -> pool.loadBalancer(byKey), first, second);
		assertThat(spread(template.withRoutingKey("0"), 10)).containsOnlyKeys(first.address());
		assertThat(spread(template.withRoutingKey("1"), 10)).containsOnlyKeys(second.address());
	}

	@InEveryMode
	void aStrategyThatThrowsFailsOnlyItsCall(Mode mode) {
		LoadBalancer byKey = (context) -> (candidates, key) -> candidates.get(Integer.parseInt(key));
		PooledTcpTemplate template = template(mode, (pool) -> pool.loadBalancer(byKey), server(), server());
		TcpPoolException failure = promptFailure(TcpPoolException.class,
				() -> template.withRoutingKey("nonsense").sendAndReceive("a"));
		assertThat(failure).hasCauseInstanceOf(NumberFormatException.class);
		assertThat(failure.mayHaveBeenProcessed()).isFalse();
		assertEchoes(template.withRoutingKey("0"), "b");
	}

}
