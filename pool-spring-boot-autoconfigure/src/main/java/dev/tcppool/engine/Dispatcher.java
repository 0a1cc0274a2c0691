package dev.tcppool.engine;

import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Mode;
import dev.tcppool.NoInstanceAvailableException;
import dev.tcppool.PoolClosedException;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.engine.WaitQueue.Need;
import dev.tcppool.transport.Printable;

/**
 * Finds a connection for a call, or starts what will provide one.
 */
final class Dispatcher {

	/**
	 * An instance that owes replies and is silent for this long, and for many times the
	 * p99.
	 */
	private static final long MIN_STUCK = Limits.millis(250);

	private static final int STUCK_TIMES_P99 = 8;

	private static final long HURRY_EVERY = Limits.millis(250);

	private final Engine engine;

	private final boolean exclusive;

	private final List<Instance> untried = new ArrayList<>();

	private final List<Instance> withRoom = new ArrayList<>();

	/** A one-way message that may yet go to any instance. */
	private final Precedence waitingSend = new Precedence();

	private long hurriedAt = -HURRY_EVERY;

	Dispatcher(Engine engine) {
		this.engine = engine;
		this.exclusive = engine.protocol.mode == Mode.EXCLUSIVE;
	}

	/**
	 * Writes a call or ends it, and takes it out of the wait queue if it is there.
	 * @return null, or what the call has to wait for
	 */
	@Nullable Need place(Call call) {
		Need need = tryToPlace(call);
		if (need != null && call.kind == Call.Kind.SEND && !this.waitingSend.isAheadOf(call)) {
			Instance instance = need.instance();
			((instance != null) ? instance.connections.sends.waiting : this.waitingSend).claim(call);
		}
		return need;
	}

	private @Nullable Need tryToPlace(Call call) {
		Engine engine = this.engine;
		if (call.isGivenUp()) {
			engine.outcomes.givenUp(call);
			return null;
		}
		if (engine.isClosingConnections()) {
			return fail(call, PoolClosedException::new, "was refused: the pool is stopped", null);
		}
		long left = call.deadline - engine.now;
		if (left <= 0) {
			engine.outcomes.overdue(call);
			return null;
		}
		if (left < Math.min(2 * engine.latency.p99(), call.timeout() / 2)) {
			engine.overload.expiredInQueue(call);
			return fail(call, TcpTimeoutException::new, "timed out while waiting for a connection: the "
					+ Range.show(left) + " left of " + Range.show(call.timeout()) + " are too little for a reply",
					null);
		}
		if (engine.overload.sheds(call)) {
			return fail(
					call, TcpTimeoutException::new, "timed out early, after waiting for a connection for "
							+ Range.show(engine.now - call.start) + ": calls keep arriving faster than they are served",
					null);
		}
		engine.fleet.refresh();
		if (!engine.feed.hasAnswered()) {
			return Need.anything(call);
		}
		if (call.kind == Call.Kind.SEND && call.lane != null && this.waitingSend.isAheadOf(call)) {
			return call.lane.need;
		}
		String address = call.options.instance();
		if (address != null) {
			return placeAt(address, call);
		}
		if (engine.fleet.tiers()[0].requiresRoutingKey && call.options.routingKey() == null) {
			return fail(call, TcpPoolException::new,
					"was refused: its load-balancer needs a routing key. Use withRoutingKey", null);
		}
		if (engine.fleet.usableCount() == 0) {
			if (!engine.fleet.isWorthWaitingFor()) {
				return noInstance(call, whyNone());
			}
			engine.fleet.listed().stream().filter(Instance::isWorthWaitingFor).forEach(engine.upkeep::dialAgainIfSlow);
			return Need.anything(call);
		}
		return balance(call);
	}

	private @Nullable Need balance(Call call) {
		boolean avoid = !call.tried.isEmpty() && this.engine.fleet.hasUntried(call);
		Instance firstChoice = null;
		boolean idOwed = false;
		for (Tier tier : this.engine.fleet.tiers()) {
			List<Instance> eligible = avoid ? untried(tier, call) : tier.candidates();
			if (eligible.isEmpty()) {
				continue;
			}
			Instance choice = pick(tier, eligible, call);
			if (choice == null) {
				return null;
			}
			if (tier.waitsForChoice) {
				return placeAt(choice, call);
			}
			Connection connection = choice.connections.find(call);
			if (connection != null && !isStuck(choice)) {
				return write(call, connection);
			}
			boolean coming = connection == null && provide(choice, call, false);
			if (collectWithRoom(eligible, choice, call)) {
				Instance other = (this.withRoom.size() == 1) ? this.withRoom.get(0) : pick(tier, this.withRoom, call);
				connection = (other != null) ? other.connections.find(call) : null;
				return (connection != null) ? write(call, connection) : null;
			}
			if (connection != null) {
				return write(call, connection);
			}
			for (int i = 0; i < eligible.size(); i++) {
				Instance instance = eligible.get(i);
				idOwed |= waitsForId(instance, call);
				if (!coming || this.engine.upkeep.opening() < wanted(call)) {
					coming |= provide(instance, call, true);
				}
			}
			firstChoice = (firstChoice != null) ? firstChoice : choice;
			if (coming) {
				// Busy is not full: the next zone is for when this one cannot grow.
				break;
			}
		}
		if (firstChoice != null && call.lane != null && this.engine.upkeep.opening() == 0) {
			firstChoice.connections.holdFor(call);
			if (firstChoice.connections.size() == 0 && this.engine.upkeep.isOnlyTotalInTheWay(firstChoice)
					&& (avoid || call.kind != Call.Kind.REQUEST)) {
				this.engine.upkeep.rebalance(firstChoice, true);
			}
		}
		return (avoid || idOwed) ? new Need(call.kind, null, idOwed ? call.id : null, avoid ? call.tried : List.of())
				: Need.anything(call);
	}

	private @Nullable Instance pick(Tier tier, List<Instance> among, Call call) {
		try {
			return tier.pick(among, call.options.routingKey());
		}
		catch (Throwable ex) {
			fail(call, TcpPoolException::new, "failed in its load-balancer: " + Printable.failure(ex), ex);
			return null;
		}
	}

	private List<Instance> untried(Tier tier, Call call) {
		this.untried.clear();
		this.untried.addAll(tier.candidates());
		this.untried.removeAll(call.tried);
		return this.untried;
	}

	private boolean collectWithRoom(List<Instance> eligible, Instance except, Call call) {
		this.withRoom.clear();
		for (int i = 0; i < eligible.size(); i++) {
			Instance instance = eligible.get(i);
			if (!instance.equals(except) && instance.connections.serving() > 0 && !isStuck(instance)
					&& instance.connections.find(call) != null) {
				this.withRoom.add(instance);
			}
		}
		return !this.withRoom.isEmpty();
	}

	/**
	 * A shared connection is never full of silence, so without this a hung instance would
	 * take its whole share of calls until the first of them timed out.
	 */
	private boolean isStuck(Instance instance) {
		if (this.exclusive || instance.inFlight() == 0) {
			return false;
		}
		long silence = this.engine.now - instance.silentSince;
		long p99 = this.engine.latency.p99();
		return silence > MIN_STUCK && p99 > 0 && silence > STUCK_TIMES_P99 * p99;
	}

	private @Nullable Need placeAt(String address, Call call) {
		Instance instance = this.engine.fleet.find(address);
		if (instance == null) {
			return noInstance(call, address + " is not listed");
		}
		if (!instance.isWorthWaitingFor()) {
			return noInstance(call, address + " is " + instance.state()
					+ ((instance.lastError != null) ? " (" + instance.lastError + ")" : ""));
		}
		if (instance.isCandidate()) {
			return placeAt(instance, call);
		}
		this.engine.upkeep.dialAgainIfSlow(instance);
		return new Need(call.kind, instance, null, List.of());
	}

	private @Nullable Need placeAt(Instance instance, Call call) {
		Connection connection = instance.connections.find(call);
		if (connection != null) {
			return write(call, connection);
		}
		boolean idOwed = waitsForId(instance, call);
		if (!provide(instance, call, true) && !idOwed && call.lane != null) {
			instance.connections.holdFor(call);
			if (this.engine.upkeep.isOnlyTotalInTheWay(instance)) {
				this.engine.upkeep.rebalance(instance, instance.connections.serving() == 0);
			}
		}
		return new Need(call.kind, instance, idOwed ? call.id : null, List.of());
	}

	/**
	 * A call gives the earlier use of its id half of its own time. A late reply that has
	 * not come by then may never, so its connection is replaced.
	 */
	private boolean waitsForId(Instance instance, Call call) {
		Object id = call.id;
		if (id == null || !instance.connections.owes(call)) {
			return false;
		}
		long halfTime = call.start + call.timeout() / 2;
		if (this.engine.now < halfTime) {
			this.engine.deadlines.move(call, halfTime);
		}
		else {
			instance.connections.giveUpOn(id);
		}
		return true;
	}

	/**
	 * Sees to a further connection at an instance that has none for this call.
	 * @param needed whether the call has nowhere else to go
	 * @return true if one is on its way
	 */
	private boolean provide(Instance instance, Call call, boolean needed) {
		Upkeep upkeep = this.engine.upkeep;
		ConnectionSet connections = instance.connections;
		if (connections.owes(call)) {
			return false;
		}
		if (call.kind == Call.Kind.SEND && connections.sends.makeWayFor(call)) {
			return true;
		}
		if (connections.size() < this.engine.limits.maxPerInstance && connections.restingBriefly() >= wanted(call)) {
			return true;
		}
		boolean dialled = true;
		while (dialled && (connections.opening() == 0
				|| (needed && upkeep.opening() < wanted(call) && connections.opening() < share(call)))) {
			dialled = upkeep.dial(instance);
		}
		if (connections.opening() > 0) {
			upkeep.dialAgainIfSlow(instance);
			return true;
		}
		if (connections.freeSlotFor(call, needed)) {
			return true;
		}
		if (!needed && upkeep.isOnlyTotalInTheWay(instance)) {
			upkeep.rebalance(instance, false);
		}
		return false;
	}

	/**
	 * Counts the connections that the call and those behind it could use at once.
	 */
	private int wanted(Call call) {
		boolean needsOwn = call.kind == Call.Kind.LEASE || (this.exclusive && call.kind == Call.Kind.REQUEST);
		return (needsOwn && call.lane != null) ? call.lane.size() : 1;
	}

	/**
	 * One instance's part of them.
	 */
	private int share(Call call) {
		boolean tied = call.lane != null && call.lane.need.instance() != null;
		return tied ? wanted(call) : wanted(call) / Math.max(1, this.engine.fleet.usableCount()) + 1;
	}

	private @Nullable Need write(Call call, Connection connection) {
		if (call.lane != null) {
			this.engine.queue.remove(call);
		}
		ConnectionSet connections = connection.instance.connections;
		if (!this.exclusive && connections.opening() == 0 && connections.isSlow(connection)) {
			this.engine.upkeep.dial(connection.instance);
		}
		connection.take(call);
		return null;
	}

	private String whyNone() {
		List<Instance> listed = this.engine.fleet.listed();
		if (listed.isEmpty()) {
			return "none is listed";
		}
		List<String> states = listed.stream().limit(5).map((each) -> each.address() + " is " + each.state()).toList();
		return String.join(", ", states) + ((listed.size() > states.size()) ? " and so on" : "");
	}

	private @Nullable Need noInstance(Call call, String why) {
		Engine engine = this.engine;
		if (engine.now - this.hurriedAt >= HURRY_EVERY) {
			this.hurriedAt = engine.now;
			engine.fleet.hurry();
			engine.feed.refreshSoon();
		}
		return fail(call, NoInstanceAvailableException::new, "found no usable instance: " + why,
				engine.errors.lastDialCause());
	}

	private @Nullable Need fail(Call call, Errors.Type type, String what, @Nullable Throwable cause) {
		this.engine.outcomes.fail(call, this.engine.errors.of(type, call, what, cause));
		return null;
	}

}
