package dev.tcppool.simulation;

import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

import dev.tcppool.Mode;
import dev.tcppool.OneWayReplies;
import dev.tcppool.ReplyClassifier.Verdict;
import dev.tcppool.TcpPoolBuilder;
import dev.tcppool.TlsEngine;
import dev.tcppool.balance.LoadBalancers;
import dev.tcppool.protocol.Correlation;

/**
 * The pool settings of one run, drawn from its seed.
 */
final class Plan {

	static final int MAX_ATTEMPTS = 3;

	static final int MAX_PENDING_SIZE = 600;

	private static final List<String> STRATEGIES = List.of("round-robin", "random", "dynamic-weight", "least-latency",
			"failover");

	/** No faults, so every call that is not cancelled must succeed. */
	final boolean calm;

	final Dialect dialect;

	final Mode mode;

	final boolean generatesIds;

	final boolean sendsNeverAnswered;

	final boolean heartbeats;

	final boolean pushes;

	final boolean lateListener;

	/** Whether replies are matched or checked by id. */
	final boolean hasIds;

	/** Whether servers send second answers, and frames with unknown ids. */
	final boolean doubles;

	/** Whether servers use MLLP release 2. */
	final boolean commits;

	final double oneWayShare;

	/** Whether some calls block, or use {@code execute}. */
	final boolean blocks;

	/** The share of the calls that have an ordering key. */
	final double keyedShare;

	final double hedgedShare;

	final boolean broadcasts;

	/** The share of the calls that ask for a version. */
	final double pinnedShare;

	final boolean logsIn;

	final boolean greets;

	final boolean saysFarewell;

	/** Whether the login ends with a transform that numbers the frames. */
	final boolean seals;

	/** Whether TLS starts behind the login. */
	final boolean startsTls;

	/** Whether frames of the type {@code PART} come before a reply's last. */
	final boolean severalFrames;

	final int maxInFlight;

	final int maxPending;

	final Duration timeout;

	final Duration drainTimeout;

	final Waits waits;

	final Pacing pacing;

	/** Whether every call names its instance. */
	final boolean addressed;

	String strategy;

	boolean everWaitedForChoice;

	int maxPerInstance;

	Integer maxTotal;

	Integer subsetSize;

	private long detailSeed;

	private final World world;

	private final SplittableRandom random;

	/** Whether the limits are those of {@code protocol: modbus}. */
	private final boolean presetLimits;

	Plan(World world) {
		SplittableRandom random = world.random;
		this.world = world;
		this.random = random;
		// At those limits, calls are refused or time out.
		this.calm = random.nextInt(3) == 0 && !world.has(Feature.MAX_PENDING_SIZE) && !world.has(Feature.SLOW_LISTENER)
				&& !world.has(Feature.LARGE_REPLIES);
		this.dialect = new Dialect(world);
		this.mode = this.dialect.modbus ? Mode.MULTIPLEXED : Mode.values()[random.nextInt(3)];
		this.generatesIds = this.dialect.modbus
				|| (this.mode == Mode.MULTIPLEXED && !this.dialect.hl7 && random.nextBoolean());
		this.doubles = world.has(Feature.DOUBLED_FRAMES) || (this.dialect.hl7 && random.nextBoolean());
		this.hasIds = this.mode == Mode.MULTIPLEXED || this.dialect.hl7 || this.doubles
				|| world.has(Feature.CHECKED_IDS);
		this.commits = this.dialect.hl7 && random.nextBoolean();
		this.presetLimits = this.dialect.modbus && random.nextInt(4) > 0;
		this.sendsNeverAnswered = random.nextBoolean();
		this.heartbeats = world.has(Feature.HEARTBEATS);
		this.pushes = world.has(Feature.PUSHES) || world.has(Feature.SLOW_LISTENER);
		this.lateListener = random.nextBoolean();
		this.maxInFlight = this.presetLimits ? 16 : random.nextBoolean() ? 1024 : 1 + random.nextInt(6);
		this.maxPending = (this.calm || random.nextBoolean()) ? 10_000 : 5 + random.nextInt(20);
		this.timeout = Duration.ofMillis(this.calm ? 10_000 : 100 + random.nextInt(2000));
		this.drainTimeout = Duration.ofMillis(this.calm ? 30_000 : random.nextInt(3000));
		this.oneWayShare = (random.nextInt(4) == 0) ? 0.7 : 0.15;
		this.blocks = world.has(Feature.BLOCKING_CALLS);
		this.keyedShare = world.has(Feature.ORDERING_KEYS) ? 0.6 : 0;
		this.hedgedShare = world.has(Feature.HEDGING) ? 0.6 : 0;
		this.broadcasts = world.has(Feature.BROADCASTS);
		this.pinnedShare = world.has(Feature.METADATA) ? 0.5 : 0;
		this.seals = world.has(Feature.TRANSFORM);
		this.startsTls = world.has(Feature.STARTTLS);
		this.logsIn = world.has(Feature.LOGIN) || this.seals || this.startsTls;
		this.greets = this.logsIn && random.nextBoolean();
		this.severalFrames = world.has(Feature.SEVERAL_FRAMES);
		this.saysFarewell = world.has(Feature.FAREWELL);
		this.waits = new Waits(world, this);
		this.pacing = new Pacing(world);
		this.addressed = world.has(Feature.ADDRESSED);
		redraw();
	}

	/**
	 * Draws again what a running pool can change.
	 */
	void redraw() {
		SplittableRandom random = this.random;
		// Less often than the others, because filling its table outweighs the rest of a
		// run.
		this.strategy = (random.nextInt(30) == 0) ? "consistent-hash"
				: STRATEGIES.get(random.nextInt(STRATEGIES.size()));
		this.everWaitedForChoice |= this.strategy.equals("consistent-hash") || this.strategy.equals("failover");
		this.maxPerInstance = 1 + random.nextInt(4);
		this.maxTotal = (random.nextInt(4) == 0) ? 1 + random.nextInt(6) : null;
		this.subsetSize = (random.nextInt(6) == 0 && !this.strategy.equals("consistent-hash")) ? 2 : null;
		if (this.presetLimits || this.world.has(Feature.ONE_SESSION)) {
			this.maxPerInstance = 1;
		}
		if (this.addressed) {
			this.strategy = "addressed";
			this.subsetSize = null;
		}
		this.detailSeed = random.nextLong();
	}

	/**
	 * Draws the least size of a request.
	 */
	int drawSize(boolean mustSucceed) {
		if (this.world.has(Feature.MAX_PENDING_SIZE)) {
			return mustSucceed ? 0 : this.random.nextInt(250);
		}
		// A commit block is left out when the connection has no room for it.
		return (this.world.chance(0.02) && !this.dialect.modbus && !this.commits) ? 70_000 : 0;
	}

	void applyLive(TcpPoolBuilder pool) {
		SplittableRandom random = new SplittableRandom(this.detailSeed);
		// A wait for the session after every few calls would outlast their deadlines.
		boolean mayWearOut = !(this.calm && this.world.has(Feature.ONE_SESSION));
		this.waits.apply(pool);
		this.pacing.apply(pool);
		this.world.discovery.applyLive(pool);
		if (!this.presetLimits) {
			pool.maxPerInstance(this.maxPerInstance).maxInFlight(this.maxInFlight);
		}
		pool.loadBalancer(LoadBalancers.named(this.strategy))
			.timeout(this.timeout)
			.drainTimeout(this.drainTimeout)
			.connectTimeout(Duration.ofMillis(500))
			.handshakeTimeout(Duration.ofMillis(700))
			.minPerInstance(random.nextInt(Math.min(3, this.maxPerInstance + 1)))
			.maxTotal(this.maxTotal)
			.subsetSize(this.subsetSize)
			.maxPending(this.maxPending)
			.maxAttempts(MAX_ATTEMPTS)
			.zone((random.nextInt(4) == 0) ? "even" : null)
			.slowStart((random.nextInt(4) == 0) ? Duration.ofSeconds(1) : null)
			.maxUses((random.nextInt(5) == 0 && mayWearOut) ? 1 + random.nextInt(10) : null)
			.maxIdleTime(Duration.ofMillis(random.nextBoolean() ? 60_000 : 500 + random.nextInt(2000)))
			.maxLifetime((random.nextInt(5) == 0) ? Duration.ofMillis(1000 + random.nextInt(2000)) : null)
			.attemptTimeout((!this.calm && random.nextBoolean()) ? this.timeout.dividedBy(4) : null);
	}

	void apply(TcpPoolBuilder pool) {
		World world = this.world;
		Dialect dialect = this.dialect;
		applyLive(pool);
		dialect.apply(pool);
		world.discovery.apply(pool);
		world.interceptors.apply(pool);
		pool.oneWayReplies(this.sendsNeverAnswered ? OneWayReplies.NEVER : OneWayReplies.DISCARD)
			.replyClassifier((reply) -> switch (dialect.type(reply)) {
				case Message.BUSY -> Verdict.NOT_PROCESSED;
				case Message.REJECTED -> Verdict.REJECTED;
				default -> Verdict.FINE;
			});
		if (!dialect.modbus) {
			pool.mode(this.mode);
		}
		if (this.hasIds && !dialect.modbus && !dialect.hl7) {
			pool.correlation(this.generatesIds ? Correlation.generated(0, 2) : Correlation.at(0, 2));
		}
		if (world.has(Feature.MAX_PENDING_SIZE)) {
			pool.maxPendingSize(MAX_PENDING_SIZE);
		}
		if (this.heartbeats) {
			// Where ids only check replies, an answer with the last call's id passes for
			// a
			// repeat. That costs the connection, and nobody waits for its session.
			boolean ownId = this.mode != Mode.MULTIPLEXED && world.has(Feature.ONE_SESSION);
			Message heartbeat = new Message(ownId ? 0xFFFA : 3, Message.HEARTBEAT, -1);
			pool.heartbeatRequest(dialect.request(heartbeat, 0))
				.heartbeatExpect((frame) -> dialect.read(frame).equals(heartbeat))
				.heartbeatInterval(Duration.ofMillis(900))
				.heartbeatTimeout(Duration.ofMillis(300));
		}
		if (this.pushes) {
			pool.onPush((frame) -> dialect.type(frame) == Message.PUSH, world.losses::onPush);
		}
		if (this.severalFrames) {
			pool.lastFrame((frame) -> dialect.type(frame) != Message.PART);
		}
		if (this.startsTls) {
			pool.starttls(true).tlsEngine(TlsEngine.JDK).tls(() -> {
				throw new AssertionError("A simulated link needs no keys");
			});
		}
		if (this.logsIn) {
			pool.handshake(world.conversations::handshake);
		}
		if (this.saysFarewell) {
			pool.farewell(world.conversations::farewell);
		}
		if (this.lateListener) {
			pool.onLateReply(world.losses::onLateReply);
		}
	}

	@Override
	public String toString() {
		return this.mode + (this.calm ? " calm " : " ") + this.strategy + " max " + this.maxPerInstance + " total "
				+ this.maxTotal + " in flight " + this.maxInFlight + " subset " + this.subsetSize + " generate "
				+ this.generatesIds + " never " + this.sendsNeverAnswered + " doubles " + this.doubles + " commits "
				+ this.commits + " timeout " + this.timeout.toMillis() + this.waits + this.pacing;
	}

}
