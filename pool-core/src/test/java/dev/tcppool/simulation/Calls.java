package dev.tcppool.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

import dev.tcppool.CallRefusedException;
import dev.tcppool.EarlierCallFailedException;
import dev.tcppool.InstanceSnapshot;
import dev.tcppool.InstanceSnapshot.State;
import dev.tcppool.PoolClosedException;
import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpReply;
import dev.tcppool.TcpTimeoutException;

import static dev.tcppool.simulation.World.MILLI;
import static dev.tcppool.simulation.World.check;

/**
 * Makes the calls of a run, and holds each to the promises.
 */
final class Calls {

	private final World world;

	private final List<SimulatedCall> entries = new ArrayList<>();

	private final KeyedCalls keyed = new KeyedCalls();

	private int succeeded;

	/** Whether an {@code execute} failed before it showed which connection it had. */
	private boolean anyUnknownSpoiled;

	Calls(World world) {
		this.world = world;
	}

	int count() {
		return this.entries.size();
	}

	int succeeded() {
		return this.succeeded;
	}

	/**
	 * Makes one call, with options drawn at random.
	 * @param tiedTo the only server that may get it, if any
	 */
	void make(boolean mustSucceed, Server tiedTo) {
		make(mustSucceed, tiedTo, this.world.plan.drawSize(mustSucceed));
	}

	void make(boolean mustSucceed, Server tiedTo, int size) {
		World world = this.world;
		if (world.plan.addressed && tiedTo == null && (mustSucceed || world.chance(0.9))) {
			make(mustSucceed, world.servers.get(mustSucceed ? 0 : world.random.nextInt(world.servers.size())), size);
			return;
		}
		SimulatedCall entry = new SimulatedCall(this.entries.size(), world.chance(0.3), tiedTo, mustSucceed);
		this.entries.add(entry);
		Duration timeout = mustSucceed ? Duration.ofSeconds(10)
				: world.chance(0.3) ? Duration.ofMillis(1 + world.random.nextInt(1000)) : world.plan.timeout;
		PooledTcpTemplate template = world.pool.template().withRoutingKey("key" + world.random.nextInt(8));
		template = timeout.equals(world.plan.timeout) ? template : template.withTimeout(timeout);
		template = entry.idempotent ? template.idempotent() : template;
		template = (tiedTo != null) ? template.withInstance(tiedTo.address) : template;
		// One that failed and has no connection is found to be back only after a call for
		// it.
		boolean mayBeUntried = !world.plan.calm && (world.plan.maxTotal != null || world.plan.subsetSize != null);
		// An ejection may last 30 s while an instance of another version serves.
		if (!(mustSucceed && mayBeUntried) && world.chance(world.plan.pinnedShare) && !(mustSucceed && !world.plan.calm
				&& world.isIn(InstanceSnapshot.State.EJECTED, world.servers.get(0)))) {
			// Only the first server is sure to be there, and no server has v3.
			entry.version = mustSucceed ? world.servers.get(0).version() : Server.version(world.random.nextInt(4));
			template = template.withMetadata(world.discovery.versionKey(), entry.version);
		}
		entry.priority = world.chance(0.2) ? world.random.nextInt(-2, 3) : 0;
		template = template.withPriority(entry.priority);
		if (!mustSucceed && world.chance(world.plan.keyedShare)) {
			entry.key = "key" + world.random.nextInt(3);
			template = template.withOrderingKey(entry.key);
		}
		boolean oneWay = world.chance(world.plan.oneWayShare);
		int id = world.chance(0.3) ? world.random.nextInt(4) : 4 + entry.number;
		entry.message = new Message(id, oneWay ? Message.ONE_WAY : Message.REQUEST, entry.number);
		entry.size = size;
		entry.rejected = !mustSucceed && world.has(Feature.REJECTIONS) && world.chance(world.plan.calm ? 0.9 : 0.2);
		entry.madeAt = world.reactor.nanoTime();
		entry.deadline = entry.madeAt + timeout.toNanos();
		entry.blocks = world.plan.blocks && world.chance(0.3);
		entry.executes = entry.blocks && world.chance(0.5);
		if (!oneWay && !entry.executes && tiedTo == null && entry.key == null && world.chance(world.plan.hedgedShare)) {
			entry.hedgeDelay = world.random.nextLong(4 * MILLI);
			template = template.hedged(Duration.ofNanos(entry.hedgeDelay));
		}
		entry.options = template.options();
		Runnable giveUp = start(entry);
		entry.future.whenComplete((reply, failure) -> world.guard(() -> ended(entry, reply, failure)));
		// A callback of execute may be at work for a few milliseconds.
		world.reactor.after(timeout.toNanos() + (entry.executes ? 12 : 1) * MILLI,
				() -> check(entry.future.isDone(), entry + " outlived its deadline"));
		if (!mustSucceed && world.chance(0.15)) {
			world.reactor.after(world.chance(0.3) ? 0 : world.delay() * world.random.nextInt(10), giveUp);
		}
		if (world.has(Feature.MAX_PENDING_SIZE)) {
			checkHeldBytes();
		}
	}

	/**
	 * With a classifier, a request is held until its last attempt. Those that are still
	 * open a moment later were all held now.
	 */
	private void checkHeldBytes() {
		List<SimulatedCall> open = this.entries.stream()
			.filter((each) -> !each.blocks && !each.future.isDone())
			.toList();
		this.world.reactor.after(MILLI,
				() -> check(open.stream()
					.filter((each) -> !each.future.isDone() && each.writes < Plan.MAX_ATTEMPTS && !each.isHedged())
					.mapToInt((each) -> each.size)
					.sum() <= Plan.MAX_PENDING_SIZE, "max-pending-size was exceeded"));
	}

	/**
	 * Makes a broadcast, which is one call for each listed instance. Without faults, only
	 * an instance that leaves may miss it.
	 */
	void broadcast() {
		World world = this.world;
		List<Server> listed = world.pool.snapshot()
			.instances()
			.stream()
			.filter((each) -> each.state() != State.DRAINING)
			.map((each) -> world.serverAt(each.address()))
			.toList();
		if (listed.isEmpty()) {
			// It could wait for a lookup, or find nobody.
			return;
		}
		Message message = new Message(4 + count(), Message.REQUEST, count());
		Map<Server, SimulatedCall> parts = new HashMap<>();
		byte[] payload = world.interceptors.scramble(world.plan.dialect.request(message, 0));
		world.pool.template().broadcast(payload, byte[].class).forEach((address, future) -> {
			Server server = world.serverAt(address);
			SimulatedCall entry = new SimulatedCall(count(), false, server, false);
			this.entries.add(entry);
			parts.put(server, entry);
			entry.parts = parts;
			entry.message = message;
			world.sawIf(parts.size() > 1, Feature.BROADCASTS);
			entry.future = future;
			future.whenComplete((reply, failure) -> world.guard(() -> {
				check(failure == null || !world.plan.calm || failure.getMessage().contains("is not listed"),
						entry + " missed a broadcast: " + failure);
				ended(entry, reply, failure);
			}));
		});
		check(parts.keySet().containsAll(listed), "a broadcast left out a listed instance");
	}

	SimulatedCall at(int call, Server server) {
		SimulatedCall entry = this.entries.get(call);
		return (entry.parts != null) ? entry.parts.get(server) : entry;
	}

	/**
	 * Without faults there are no retries, so a second write is the copy.
	 */
	private void checkCopy(SimulatedCall entry, Server server) {
		if (entry.isHedged() && this.world.plan.calm && entry.writes > 0) {
			check(entry.writes == 1, entry + " was copied twice");
			check(entry.server != server, entry + " was copied to its own instance");
			// A call that waits for its own instance is copied before it is written.
			long since = this.world.plan.everWaitedForChoice ? entry.madeAt : entry.writtenAt;
			check(this.world.reactor.nanoTime() - since >= entry.hedgeDelay, entry + " was copied early");
		}
		this.world.sawIf(entry.isHedged() && entry.writes > 0, Feature.HEDGING);
		entry.server = server;
	}

	/**
	 * Starts a call in its form.
	 * @return cancels or interrupts it
	 */
	private Runnable start(SimulatedCall entry) {
		byte[] payload = this.world.interceptors.scramble(this.world.plan.dialect.request(entry.message, entry.size));
		boolean oneWay = entry.message.type() == Message.ONE_WAY;
		PooledTcpTemplate template = this.world.interceptors.before(entry);
		if (!entry.blocks) {
			this.keyed.made(entry.number, entry.key, !oneWay);
			entry.future = oneWay ? template.sendAsync(payload) : this.world.plan.severalFrames
					? template.exchangeAsync(payload, byte[].class) : template.sendAndReceiveAsync(payload);
			// The request was captured, so the caller may do as it likes with its array.
			Arrays.fill(payload, 0, 10, (byte) -1);
			return () -> entry.future.cancel(true);
		}
		CompletableFuture<byte[]> result = new CompletableFuture<>();
		entry.future = result;
		return this.world.threads.start(() -> {
			this.keyed.made(entry.number, entry.key, !oneWay && !entry.executes);
			try {
				if (entry.executes) {
					template.execute((connection) -> entry.tidy = this.world.conversations.execute(connection, entry));
				}
				else if (oneWay) {
					template.send(payload);
				}
				result.complete((entry.executes || oneWay) ? null : template.sendAndReceive(payload));
			}
			catch (RuntimeException ex) {
				result.completeExceptionally(ex);
			}
			Arrays.fill(payload, 0, 10, (byte) -1);
		});
	}

	private void ended(SimulatedCall entry, Object reply, Throwable thrown) {
		check(entry.recovered == null || reply != null, entry + " did not get its interceptor's fallback");
		Throwable failure = (entry.recovered != null) ? entry.recovered : thrown;
		Message request = entry.message;
		this.world.interceptors.checkEnd(entry, failure);
		this.world.saw((failure != null) ? Outcome.of(failure) : Outcome.SUCCESS);
		this.world.trace(() -> entry + " ended: " + ((failure != null) ? failure.getMessage() : "ok"));
		this.keyed.ended(entry.number, failure);
		if (entry.link != null && (failure != null || (entry.executes && !entry.tidy))) {
			entry.link.checks.mayBeSpoiled = true;
			entry.links.forEach((link) -> link.checks.mayBeSpoiled |= entry.isHedged());
		}
		this.anyUnknownSpoiled |= entry.link == null && entry.executes && failure != null
				&& !(failure instanceof PoolClosedException);
		if (failure == null) {
			this.succeeded++;
			entry.answered = reply != null;
			check(entry.writes > 0 || entry.executes, entry + " succeeded without a write");
			check(reply == null || lastFrame(request, reply).equals(request.as(Message.REPLY)),
					entry + " got another's reply");
		}
		else if (!(failure instanceof CancellationException)) {
			check(failure instanceof TcpPoolException && (!entry.mustSucceed || wasOutranked(entry, failure)),
					entry + " failed: " + failure);
			if (failure.getMessage().contains("while waiting for the reply") && failure instanceof TcpTimeoutException
					&& !entry.isHedged()) {
				entry.link.checks.timedOut();
			}
			if (failure instanceof CallRefusedException refusal) {
				checkRefusal(entry, refusal);
			}
			this.world.sawIf(failure instanceof EarlierCallFailedException, Feature.ORDERING_KEYS);
			this.world.sawIf(
					this.world.has(Feature.MAX_PENDING_SIZE) && failure.getMessage().contains("max-pending-size"),
					Feature.MAX_PENDING_SIZE);
			this.world.plan.waits.checkFailure(failure);
			entry.declaredUnprocessed = !((TcpPoolException) failure).mayHaveBeenProcessed();
			checkVerdict(entry);
		}
	}

	/**
	 * A device with one session takes a new connection for each call after a one-way
	 * message, which can leave no time for a call of lower priority.
	 */
	private boolean wasOutranked(SimulatedCall entry, Throwable failure) {
		long lately = this.world.reactor.nanoTime() - 1000 * MILLI;
		return this.world.has(Feature.ONE_SESSION) && failure instanceof TcpTimeoutException && entry.writes == 0
				&& this.entries.stream()
					.anyMatch((other) -> other.priority > entry.priority && other.tiedTo == entry.tiedTo
							&& other.writes > 0 && other.writtenAt > lately);
	}

	private void checkRefusal(SimulatedCall entry, CallRefusedException refusal) {
		Message reply = this.world.plan.dialect.read(refusal.reply());
		entry.answered = reply.type() == Message.REJECTED;
		check(reply.type() == Message.REFUSAL
				|| reply.equals(entry.message.as(entry.answered ? Message.REJECTED : Message.BUSY)),
				entry + " was refused with another's reply");
		this.world.sawIf(entry.answered, Feature.REJECTIONS);
	}

	/**
	 * Checks the frames before it, where the caller got those too.
	 */
	private Message lastFrame(Message request, Object reply) {
		if (reply instanceof TcpReply<?> whole) {
			List<Message> frames = whole.frames().stream().map(this.world.interceptors::read).toList();
			check(frames.subList(0, frames.size() - 1).equals(request.parts()),
					"call " + request.call() + " got a reply with a frame too few, or another's");
			this.world.sawIf(frames.size() > 1, Feature.SEVERAL_FRAMES);
			return frames.get(frames.size() - 1);
		}
		return this.world.interceptors.read((byte[]) reply);
	}

	void written(Message message, SimulatedLink link) {
		int call = message.call();
		Server server = link.server;
		check(call >= 0, "a request changed after the call was made, or an interceptor had ended it");
		SimulatedCall entry = at(call, server);
		if (entry.writes > 0 && !entry.isHedged()) {
			this.world.plan.waits.checkRetry(this.world.reactor.nanoTime() - entry.writtenAt);
		}
		checkCopy(entry, server);
		// After attempt-timeout, an earlier answer is a late one.
		check(entry.repliesDue == 0 || ((entry.idempotent || entry.isHedged()) && !this.world.plan.calm),
				entry + " was written again after its answer");
		check(message.id() == entry.message.id() || this.world.plan.generatesIds, entry + " lost its id");
		this.world.sawIf(entry.version != null, Feature.METADATA);
		this.world.sawIf(this.world.plan.addressed, Feature.ADDRESSED);
		entry.links.add(link);
		entry.link = link;
		entry.writtenAt = this.world.reactor.nanoTime();
		this.keyed.written(call);
		check(entry.tiedTo != null || !this.world.plan.addressed, entry + " named no device, and went to one");
		check(!entry.future.isDone(), entry + " was written after it had ended");
		check(entry.tiedTo == null || entry.tiedTo == server, entry + " went to another instance");
		check(entry.version == null || entry.version.equals(server.version()), entry + " reached another version");
		check(entry.idempotent || entry.isHedged() || entry.writes == entry.refusals, entry + " was written twice");
		check(++entry.writes <= Plan.MAX_ATTEMPTS + (entry.isHedged() ? 1 : 0), entry + " had too many attempts");
	}

	/**
	 * Notes a frame that an {@code execute} has written.
	 */
	void stepped(int call, SimulatedLink link) {
		Server server = link.server;
		SimulatedCall entry = this.entries.get(call);
		this.keyed.written(call);
		check(entry.link == null || entry.link == link, entry + " changed its connection");
		check(entry.tiedTo == null || entry.tiedTo == server, entry + " went to another instance");
		check(entry.version == null || entry.version.equals(server.version()), entry + " reached another version");
		entry.link = link;
	}

	/**
	 * Whether the callback of an {@code execute} is over, and has left its connection fit
	 * for others.
	 */
	boolean hasHandedBack(int call) {
		return this.entries.get(call).tidy;
	}

	boolean isAnyExecuting() {
		return this.world.plan.blocks
				&& this.entries.stream().anyMatch((entry) -> entry.executes && !entry.future.isDone());
	}

	boolean mayHaveSpoiledAnyLink() {
		return this.anyUnknownSpoiled || isAnyExecuting();
	}

	void arrived(int call, Server server, boolean processed) {
		SimulatedCall entry = at(call, server);
		entry.processed |= processed;
		if (processed) {
			this.keyed.processed(call);
		}
		entry.refusals += processed ? 0 : 1;
		checkVerdict(entry);
	}

	/**
	 * Notes that a server has read a one-way message.
	 * @param promised whether nothing has failed that excuses it for being overtaken
	 */
	void checkOrder(int call, Server server, boolean promised) {
		SimulatedCall entry = this.entries.get(call);
		if (entry.blocks || entry.key != null) {
			// It has a thread or a queue of its own, and so no place among the others.
			return;
		}
		int latest = server.lastOneWay.merge(entry.priority, call, Math::max);
		// One that waited for its own instance may come late to the one that replaces it.
		boolean rerouted = this.world.plan.everWaitedForChoice && this.entries.get(latest).writtenAt <= entry.writtenAt;
		check(!promised || latest == call || rerouted, entry + " was overtaken by call " + latest);
	}

	/**
	 * Whether a request that is never repeated is on its way to this server, or back.
	 */
	boolean isUnanswered(int call, Server server) {
		SimulatedCall entry = this.entries.get(call);
		return !entry.future.isDone() && !entry.blocks && !entry.idempotent && !entry.isHedged() && entry.refusals == 0
				&& server.links.contains(entry.link);
	}

	boolean hasOpen(SimulatedLink link, long writtenBy) {
		return this.entries.stream()
			.anyMatch((entry) -> (entry.link == link && entry.writtenAt <= writtenBy && !entry.future.isDone())
					|| (entry.isHedged() && entry.links.contains(link)));
	}

	void late(SimulatedCall entry) {
		// The loser of a hedge is no late reply, unless it has missed the deadline.
		boolean retried = entry.writes > 1
				&& !(entry.isHedged() && this.world.plan.calm && this.world.reactor.nanoTime() < entry.deadline);
		check(retried || !entry.answered, entry + " was answered and late too");
		entry.lateReplies++;
	}

	/**
	 * Counts the replies that reached neither their call nor the listener. A hedge's
	 * loser is dropped on purpose.
	 */
	int repliesUnaccounted() {
		return this.entries.stream()
			.filter((entry) -> !entry.isHedged())
			.mapToInt((entry) -> Math.max(0, entry.repliesDue - entry.lateReplies - (entry.answered ? 1 : 0)))
			.sum();
	}

	void checkAllEnded() {
		this.entries.forEach((entry) -> check(entry.future.isDone(), entry + " never ended"));
		this.keyed.checkAll();
	}

	private void checkVerdict(SimulatedCall entry) {
		check(!(entry.processed && entry.declaredUnprocessed), entry + " was processed, and its error says not");
	}

}
