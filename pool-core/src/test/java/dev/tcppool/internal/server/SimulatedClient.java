package dev.tcppool.internal.server;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

import io.netty.buffer.ByteBuf;

import dev.tcppool.internal.transport.Gate;
import dev.tcppool.simulation.Markers;

import static dev.tcppool.simulation.Run.MILLI;
import static dev.tcppool.simulation.Run.SECOND;
import static dev.tcppool.simulation.Run.check;

/**
 * One client with a script of requests. It knows what the handler does with each, and so
 * checks every reply and every loss. Requests and replies start with the client's and the
 * request's number.
 */
final class SimulatedClient {

	private static final int HEADER = 4;

	private static final int IDS = 8;

	final int id;

	final VirtualSocket socket;

	final byte[] stream;

	final SimulatedSession session;

	private final ServerWorld world;

	private final ServerPlan plan;

	private final List<Request> requests = new ArrayList<>();

	private final Ending ending;

	private final Reading reading;

	/** Where a frame with a wrong length or check byte begins, if there is one. */
	private int badFrameAt = Integer.MAX_VALUE;

	/** Where the server gave up waiting for a frame, if it has. */
	private int timedOutAt = Integer.MAX_VALUE;

	private final ByteBuffer input;

	private final BitSet replied = new BitSet();

	private final Set<DropReason> drops = EnumSet.noneOf(DropReason.class);

	/** The first request that has neither started nor been passed as a heartbeat. */
	int nextToStart;

	private int startedBytes;

	int running;

	private int nextInOrder;

	int answersMade;

	int answersReceived;

	private int answersDiscarded;

	int pongs;

	private boolean allSent;

	private boolean serverEnded;

	private boolean ended;

	private boolean willRead;

	SimulatedClient(ServerWorld world, int id) {
		this.world = world;
		this.plan = world.plan;
		this.id = id;
		boolean calm = this.plan.calm;
		this.ending = calm ? this.plan.pick(Ending.HALF_CLOSE, Ending.WHEN_DONE) : this.plan.pick(Ending.values());
		this.reading = this.plan.pick(Reading.FAST, Reading.SLOW, calm ? Reading.FAST : Reading.NEVER);
		this.socket = new VirtualSocket(world, this,
				(this.reading == Reading.FAST) ? Long.MAX_VALUE : this.plan.upTo(this.plan.maxFrame));
		this.input = ByteBuffer.allocate(HEADER + this.plan.maxFrame + this.plan.trailer);
		this.stream = script();
		this.session = new SimulatedSession(world, this);
	}

	private byte[] script() {
		ServerPlan plan = this.plan;
		boolean faulty = !plan.calm && plan.oneIn(2);
		int largestRequest = plan.oneIn(2) ? plan.maxFrame : 20;
		int largestReply = plan.oneIn(2) ? plan.maxFrame : 20;
		long slowest = plan.pick(0L, MILLI, 20 * MILLI, plan.calm ? 0 : 700 * MILLI);
		List<byte[]> skipped = new ArrayList<>();
		int end = 0;
		for (int i = 0, count = (int) plan.upTo(plan.pick(3, 25)); i < count; i++) {
			Kind kind = (faulty && plan.oneIn(5)) ? plan.pick(Kind.values())
					: (plan.oneIn(10) ? Kind.HEARTBEAT : Kind.ANSWERED);
			int size = (kind == Kind.HEARTBEAT) ? 1 : size(largestRequest);
			skipped.add((this.world.run.has(ServerFeature.SKIP) && plan.oneIn(3)) ? Markers.skipped(plan.random)
					: new byte[0]);
			int start = end + skipped.get(i).length;
			end = start + HEADER + size + plan.trailer;
			this.requests.add(new Request(this, i, kind, size, size(largestReply),
					(plan.hangs && plan.oneIn(15)) ? -1 : plan.upTo(slowest), start, end));
		}
		ByteBuffer stream = ByteBuffer.allocate(end);
		for (Request request : this.requests) {
			int start = request.start();
			byte[] before = skipped.get(request.number());
			stream.position(start - before.length).put(before).putInt(request.size());
			if (request.kind() == Kind.HEARTBEAT) {
				stream.put(ServerPlan.PING);
			}
			else {
				stream.putInt(this.id).putInt(request.number());
			}
			if (plan.trailer > 0) {
				stream.position(request.end() - plan.trailer).put(Markers.END);
				stream.put(Markers.lrc(stream.array(), start, request.end() - 1));
			}
			if (faulty && start < this.badFrameAt && plan.oneIn(40)) {
				damage(stream, request);
			}
		}
		return stream.array();
	}

	private void damage(ByteBuffer stream, Request request) {
		this.badFrameAt = request.start();
		if (this.plan.trailer > 0 && this.plan.oneIn(2)) {
			stream.array()[request.end() - this.plan.trailer - 1] ^= 1;
		}
		else {
			stream.putInt(request.start(), this.plan.maxFrame + 1);
		}
	}

	private int size(int largest) {
		return Math.max(IDS, largest - (int) this.plan.upTo(largest / 2));
	}

	/**
	 * Sends the script in pieces that ignore its frames, and perhaps not to its end.
	 */
	void start() {
		if (this.plan.sessions) {
			this.session.actLater();
		}
		int length = this.stream.length;
		int last = (!this.plan.calm && this.plan.oneIn(5)) ? (int) this.plan.upTo(length) : length;
		send(0, last, 1 + length / this.plan.pick(1, 3, 15),
				this.plan.pick(0L, MILLI, 60 * MILLI, this.plan.calm ? 0 : 1500 * MILLI));
	}

	private void send(int from, int last, int piece, long pause) {
		int to = Math.min(last, from + 1 + (int) this.plan.upTo(2L * piece));
		this.socket.arrive(to);
		if (to < last) {
			this.world.reactor.after(this.plan.upTo(pause), () -> send(to, last, piece, pause));
			return;
		}
		this.allSent = true;
		if (this.ending == Ending.HALF_CLOSE || this.ending == Ending.RESET) {
			end(pause);
		}
		endIfDone();
	}

	private void endIfDone() {
		if (this.ending == Ending.WHEN_DONE && this.allSent && (this.serverEnded || isAnswered())) {
			end(MILLI);
		}
	}

	private void end(long within) {
		if (!this.ended) {
			this.ended = true;
			this.world.reactor.after(this.plan.upTo(within), () -> this.socket.peerCloses(this.ending == Ending.RESET));
		}
	}

	void readLater() {
		if (this.reading == Reading.SLOW && !this.willRead) {
			this.willRead = true;
			this.world.reactor.after(this.plan.upTo(50 * MILLI), () -> {
				this.willRead = false;
				this.socket.makeRoom(this.plan.maxFrame, this.plan.calm || !this.plan.oneIn(4));
			});
		}
	}

	void receive(ByteBuf bytes, int count) {
		ByteBuffer in = this.input;
		while (count > 0) {
			int piece = Math.min(count, in.remaining());
			bytes.readBytes(in.array(), in.position(), piece);
			count -= piece;
			in.position(in.position() + piece).flip();
			while (in.remaining() >= HEADER
					&& in.remaining() >= HEADER + in.getInt(in.position()) + this.plan.trailer) {
				int start = in.position();
				int size = in.getInt();
				in.position(start + HEADER + size + this.plan.trailer);
				if (this.plan.trailer > 0) {
					check(Markers.lrc(in.array(), start, in.position()) == 0, "a reply's check byte is wrong");
					this.world.run.saw(ServerFeature.CHECKSUM);
				}
				reply(in.slice(start + HEADER, size));
			}
			check(in.compact().hasRemaining(), "a reply is larger than the largest frame");
		}
		endIfDone();
	}

	private void reply(ByteBuffer reply) {
		boolean pong = reply.equals(ByteBuffer.wrap(ServerPlan.PONG));
		if (!pong && reply.getInt(0) == SimulatedSession.MARK) {
			this.session.received(reply.getInt(4));
			return;
		}
		this.world.trace(this, "gets the reply to", pong ? -1 : reply.getInt(4));
		if (!this.plan.matchById) {
			Request expected = expected();
			this.nextInOrder++;
			check(pong ? expected.kind() == Kind.HEARTBEAT : expected.number() == reply.getInt(4),
					"a reply would be taken for another request's");
		}
		if (pong) {
			this.pongs++;
			return;
		}
		Request request = this.requests.get(reply.getInt(4));
		check(reply.getInt(0) == this.id && request.kind() == Kind.ANSWERED && reply.remaining() == request.replySize(),
				"a reply is not the handler's");
		check(!this.replied.get(request.number()), "a reply came twice");
		this.world.run.sawIf(this.plan.matchById && this.replied.length() > request.number(),
				ServerFeature.MATCH_BY_ID);
		this.world.run.sawIf(this.plan.heavy && request.size() > 1000, ServerFeature.LARGE_FRAMES);
		this.replied.set(request.number());
		this.answersReceived++;
		this.session.replied(request);
	}

	/** This client counts replies. It can know which requests are one-way. */
	private Request expected() {
		while (this.plan.mixedOneWay && this.requests.get(this.nextInOrder).kind() == Kind.ONE_WAY) {
			this.world.run.saw(ServerFeature.MIXED_ONE_WAY);
			this.nextInOrder++;
		}
		return this.requests.get(this.nextInOrder);
	}

	void checkIsNextReply(Request request) {
		check(this.plan.matchById ? !this.replied.get(request.number()) : expected() == request,
				"a frame would be taken for a part of another reply");
	}

	private boolean isAnswered() {
		return this.answersReceived + this.pongs == this.requests.size();
	}

	void serverEnded() {
		this.serverEnded = true;
		endIfDone();
	}

	Request handlerStarts(int number, int size) {
		while (this.requests.get(this.nextToStart).kind() == Kind.HEARTBEAT) {
			this.nextToStart++;
		}
		check(number == this.nextToStart++, "a request is handled twice or out of order");
		Request request = this.requests.get(number);
		check(size == request.size() && request.end() <= Math.min(this.socket.read, this.badFrameAt),
				"the handler gets what the client has not sent");
		check(++this.running <= this.plan.perConnection, "max-in-flight-per-connection is exceeded");
		this.world.run.sawIf(request.start() > ((number > 0) ? this.requests.get(number - 1).end() : 0),
				ServerFeature.SKIP);
		this.startedBytes = request.end();
		return request;
	}

	void handlerEnded(Request request) {
		this.running--;
		this.answersMade += (request.kind() == Kind.ANSWERED) ? 1 : 0;
	}

	/**
	 * Counts the input that the server holds and no handler has got.
	 */
	int waitingBytes() {
		return (this.socket.closed || !this.drops.isEmpty() || this.session.closed) ? 0
				: this.socket.read - this.startedBytes;
	}

	void dropped(DropReason reason) {
		this.world.trace(this, reason.name(), this.socket.read);
		long now = this.world.reactor.nanoTime();
		boolean deserved = switch (reason) {
			case MAX_CONNECTIONS -> this.world.admittedOrWaiting() >= this.plan.maxConnections;
			case NOT_ALLOWED -> this.socket.origin.refusal() == Gate.Refusal.NOT_ALLOWED;
			case PROXY_HEADER -> this.socket.origin.refusal() == Gate.Refusal.PROXY_HEADER;
			case BAD_FRAME -> this.socket.read > this.badFrameAt;
			case TLS -> !this.socket.opened;
			case FRAME_TIMEOUT -> isMidFrame(this.socket.read) && this.socket.read == toRead();
			case UNFINISHED_FRAME -> isMidFrame(this.socket.read) && (this.socket.read == toRead() || mustGiveWay());
			case WRITE_TIMEOUT -> this.reading == Reading.NEVER && this.socket.unsentBytes > 0
					&& now - this.socket.sentAt > Math.min(this.plan.writeTimeout, 5 * SECOND);
			case IDLE_TIMEOUT -> now - this.socket.readAt > this.plan.idleTimeout && this.running == 0
					&& this.socket.read == this.socket.arrived;
			case MISSING_REPLY -> !this.plan.matchById && this.requests.stream()
				.limit(this.nextToStart)
				.anyMatch((request) -> request.kind() != Kind.ANSWERED && request.kind() != Kind.HEARTBEAT);
			case OPEN_FAILED -> this.session.openFailed;
			case DRAIN_TIMEOUT -> now >= this.plan.stopAt + this.plan.drainTimeout;
		};
		check(deserved, "a client is dropped without cause, as " + reason);
		this.drops.add(reason);
		this.session.noteDismissal();
		this.world.run.saw(reason);
		this.world.run.sawIf(reason == DropReason.NOT_ALLOWED, ServerFeature.ALLOW);
		if (reason == DropReason.FRAME_TIMEOUT || (reason == DropReason.UNFINISHED_FRAME && mustGiveWay())) {
			this.timedOutAt = this.socket.read;
		}
	}

	void discarded(int answers) {
		this.answersDiscarded += answers;
	}

	/**
	 * Whether its session is closed, and its unfinished frame has had to wait for memory.
	 */
	private boolean mustGiveWay() {
		return this.session.closed && this.socket.deniedAt >= 0 && this.requests.stream()
			.noneMatch((request) -> request.end() > this.socket.deniedAt && request.end() <= this.socket.read);
	}

	private int toRead() {
		return this.session.isOverstayed() ? this.socket.read : this.socket.arrived;
	}

	private boolean isMidFrame(int offset) {
		return offset > 0
				&& this.requests.stream().noneMatch((request) -> request.start() == offset || request.end() == offset);
	}

	boolean wasClosedByProxy() {
		return this.socket.origin.closedAtOnce();
	}

	/**
	 * Checks the client's books after the stop.
	 * @return the requests that arrived whole, but after the stop or the session's close
	 */
	long checkEnd() {
		check(this.socket.closed, "a link is left open");
		check(!this.socket.holdsBuffers(), "a buffer is not released");
		check(!this.plan.calm || (isAnswered() && this.drops.isEmpty()), "a request is lost in a run without faults");
		this.session.checkEnd();
		int made = this.answersMade + this.session.count();
		int accounted = this.answersReceived + this.session.arrived() + this.answersDiscarded;
		check(accounted >= made, "a reply is neither sent nor counted");
		// A write that is cut short counts as lost with all its replies.
		check((this.socket.lostOutput ? this.answersDiscarded : accounted) <= made, "a reply is counted twice");
		if (!this.socket.opened) {
			check(!this.drops.isEmpty() || this.socket.origin.isHealthCheck(), "a connection is refused uncounted");
			return 0;
		}
		int taken = Math.min(toRead(), Math.min(this.timedOutAt, this.badFrameAt));
		long unhandled = unhandledUpTo(taken);
		check(unhandled == 0 || this.session.closed || this.drops.contains(DropReason.DRAIN_TIMEOUT),
				"a request is lost uncounted");
		check((!isMidFrame(taken) && taken == toRead()) || !this.drops.isEmpty(), "a broken frame is lost uncounted");
		return unhandled;
	}

	private long unhandledUpTo(int end) {
		return this.requests.stream()
			.skip(this.nextToStart)
			.filter((request) -> request.kind() != Kind.HEARTBEAT
					&& request.end() <= Math.min(end, Math.min(this.timedOutAt, this.badFrameAt)))
			.count();
	}

	/**
	 * One request and its handler's part.
	 *
	 * @param client who sends it
	 * @param number its place in the script
	 * @param kind what the handler does
	 * @param size its payload's size
	 * @param replySize the size of the reply, if there is one
	 * @param duration the handler's time, or -1 if it hangs
	 * @param start where its frame starts in the client's stream
	 * @param end where it ends
	 */
	record Request(SimulatedClient client, int number, Kind kind, int size, int replySize, long duration, int start,
			int end) {
	}

	enum Kind {

		ANSWERED, HEARTBEAT, ONE_WAY, THROWS, REPLY_TOO_LARGE

	}

	private enum Reading {

		FAST, SLOW, NEVER

	}

	private enum Ending {

		HALF_CLOSE, WHEN_DONE, RESET, NEVER

	}

}
