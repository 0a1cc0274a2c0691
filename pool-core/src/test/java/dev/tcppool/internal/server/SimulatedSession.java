package dev.tcppool.internal.server;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

import dev.tcppool.TcpPoolException;
import dev.tcppool.internal.server.SimulatedClient.Request;
import dev.tcppool.server.TcpSession;

import static dev.tcppool.simulation.Run.MILLI;
import static dev.tcppool.simulation.Run.check;
import static org.assertj.core.api.Assertions.assertThatNoException;

/**
 * What the application does with one client's session, and what must come of it. A
 * message starts with {@link #MARK} and its number.
 */
final class SimulatedSession {

	static final int MARK = -1;

	private final ServerWorld world;

	private final ServerPlan plan;

	private final SimulatedClient client;

	private final List<Message> messages = new ArrayList<>();

	private TcpSession session;

	boolean closed;

	private long dismissedAt = Long.MAX_VALUE;

	boolean openFailed;

	private boolean ended;

	SimulatedSession(ServerWorld world, SimulatedClient client) {
		this.world = world;
		this.plan = world.plan;
		this.client = client;
	}

	void onOpen(TcpSession session) {
		check(this.session == null && this.client.nextToStart == 0, "onOpen runs twice or after a request");
		this.session = session;
		for (long i = this.plan.upTo(2); i > 0; i--) {
			send(Role.GREETING, null, 20);
		}
		if (!this.plan.calm && this.plan.oneIn(10)) {
			this.openFailed = true;
			noteClose();
			throw new IllegalStateException("onOpen fails");
		}
	}

	/**
	 * Acts from outside the handler, perhaps before {@code onOpen} has run.
	 */
	void actLater() {
		long period = this.plan.pick(3, 100, 2000) * MILLI;
		for (long i = this.plan.upTo(4); i > 0; i--) {
			this.world.reactor.after(this.plan.upTo(period), () -> {
				TcpSession listed = this.world.listed(this.client);
				for (int burst = this.plan.pick(1, 3, 30); burst > 0 && listed != null; burst--) {
					send(listed, Role.UNASKED, null, this.plan.pick(20, this.plan.maxFrame));
				}
			});
		}
		if (!this.plan.calm && this.plan.oneIn(6)) {
			this.world.reactor.after(this.plan.upTo(period), this::close);
		}
	}

	private void close() {
		if (this.session != null && !this.closed) {
			noteClose();
			this.session.close();
		}
	}

	/**
	 * Plays the handler's part.
	 * @return the reply, unless it was sent as the last of the frames
	 */
	byte[] handle(TcpSession session, Request request, byte[] reply) {
		check(session == this.session, "a request comes before onOpen, or with another session");
		check(!this.closed && !this.ended, "a request starts after its session's close");
		if (reply == null || request.kind() != SimulatedClient.Kind.ANSWERED) {
			return reply;
		}
		if (!this.plan.calm && this.plan.oneIn(30)) {
			close();
		}
		if (this.plan.oneIn(5)) {
			// As another thread would, before the reactor has seen the last reply.
			assertThatNoException().isThrownBy(() -> HandlerContext.callWith(new Session(null, null), () -> {
				send(Role.UNASKED, null, 20);
				return null;
			}));
		}
		for (int i = this.plan.pick(0, 0, 1, 3); i > 0; i--) {
			send(Role.PART, request, this.plan.maxFrame / 3);
		}
		if (this.plan.oneIn(4)) {
			session.send(reply);
			return null;
		}
		return reply;
	}

	void onClose(TcpSession session) {
		check(session == this.session && !this.ended, "onClose runs twice, or without onOpen");
		check(this.client.running == 0, "onClose runs before the last request has ended");
		check(this.world.listed(this.client) == null, "a session is listed after its end");
		this.ended = true;
		send(Role.UNASKED, null, 20);
		check(this.messages.get(this.messages.size() - 1).refused, "a message is taken after onClose");
	}

	private void send(Role role, Request request, int size) {
		send(this.session, role, request, size);
	}

	private void send(TcpSession session, Role role, Request request, int size) {
		int number = this.messages.size();
		Message message = new Message(role, request, this.client.answersMade);
		this.messages.add(message);
		message.sent = session.send(ByteBuffer.allocate(size).putInt(MARK).putInt(number).array());
		message.refused = message.sent.isDone();
		// A stop ends the sessions that it has cut off in no fixed order.
		if (!this.ended) {
			this.world.trace(this.client, message.refused ? "is refused message" : "is sent message", number);
		}
		check(message.refused || role != Role.UNASKED || !this.closed, "a closed session takes a message");
	}

	void received(int number) {
		this.world.trace(this.client, "gets message", number);
		Message message = this.messages.get(number);
		check(!message.arrived && !message.sent.isDone(), "a message comes twice, or after its future has ended");
		message.arrived = true;
		this.world.run.saw(ServerFeature.SESSIONS);
		for (int i = 0; i < this.messages.size(); i++) {
			Message other = this.messages.get(i);
			check(other.arrived || other.refused || !comesFirst(other, message, i < number),
					"a message overtakes another");
		}
		if (message.role == Role.PART) {
			this.client.checkIsNextReply(message.request);
		}
		else if (message.role == Role.GREETING) {
			check(this.client.answersReceived + this.client.pongs == 0, "a reply comes before the greeting");
		}
		else if (this.plan.perConnection == 1 && !this.plan.matchById) {
			// A reply that the handler sends by itself leaves before the handler ends.
			int early = this.client.answersReceived - message.repliesBefore;
			check(early == 0 || early == 1, "an unasked message is out of order with the replies");
		}
	}

	private static boolean comesFirst(Message one, Message other, boolean earlier) {
		if (one.role == Role.GREETING && other.role != Role.GREETING) {
			return true;
		}
		return earlier && (other.role == Role.UNASKED || (one.role == other.role && one.request == other.request));
	}

	void replied(Request request) {
		check(this.messages.stream().allMatch((message) -> message.request != request || message.arrived),
				"a reply comes without all its frames");
	}

	int count() {
		return this.messages.size();
	}

	int arrived() {
		return (int) this.messages.stream().filter((message) -> message.arrived).count();
	}

	private void noteClose() {
		this.closed = true;
		noteDismissal();
	}

	void noteDismissal() {
		this.dismissedAt = Math.min(this.dismissedAt, this.world.reactor.nanoTime());
	}

	/**
	 * Whether the client has gone on sending for so long after it was told to go that the
	 * server need not read the rest.
	 */
	boolean isOverstayed() {
		ServerPlan plan = this.world.plan;
		return this.closed && this.client.socket.readAt - Math.min(this.dismissedAt, plan.stopAt) > plan.writeTimeout;
	}

	void checkEnd() {
		check(this.ended == (this.session != null), "an opened session gets no onClose");
		for (Message message : this.messages) {
			check(message.sent.isDone(), "a send's future never ends");
			TcpPoolException failure = (TcpPoolException) message.sent.handle((done, thrown) -> thrown).join();
			check((failure == null) ? message.arrived : !message.arrived || failure.mayHaveBeenProcessed(),
					"a send's future tells the wrong outcome");
			check(!this.plan.calm || message.arrived || message.role == Role.UNASKED,
					"a frame is lost in a run without faults");
		}
	}

	private enum Role {

		GREETING, PART, UNASKED

	}

	private static final class Message {

		private final Role role;

		private final Request request;

		/** The replies that handlers had returned when it was sent. */
		private final int repliesBefore;

		private CompletableFuture<Void> sent;

		private boolean refused;

		private boolean arrived;

		Message(Role role, Request request, int repliesBefore) {
			this.role = role;
			this.request = request;
			this.repliesBefore = repliesBefore;
		}

	}

}
