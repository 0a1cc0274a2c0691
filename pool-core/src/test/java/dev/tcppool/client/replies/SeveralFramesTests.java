package dev.tcppool.client.replies;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

import dev.tcppool.CallRefusedException;
import dev.tcppool.FramingException;
import dev.tcppool.Mode;
import dev.tcppool.NoInstanceAvailableException;
import dev.tcppool.OneWayReplies;
import dev.tcppool.PoolSnapshot.Drop;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.ReplyClassifier.Verdict;
import dev.tcppool.TcpCall;
import dev.tcppool.TcpCallInterceptor;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpReply;
import dev.tcppool.protocol.Correlation;
import dev.tcppool.protocol.Framings;
import dev.tcppool.test.StubTcpTemplate;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.ConcurrentTest;
import dev.tcppool.testing.InEveryMode;
import dev.tcppool.testing.InOrderedModes;
import dev.tcppool.testing.InSharedModes;
import dev.tcppool.testing.Peer;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/**
 * {@code reply.last-frame}, with a server that answers {@code a} with {@code a|1},
 * {@code a|2} and {@code a|end}.
 */
class SeveralFramesTests extends AbstractPoolTests {

	private static final TcpPoolCustomizer UNTIL_END = (pool) -> pool.maxPerInstance(1)
		.lastFrame((frame) -> text(frame).endsWith("end"));

	private static final Script THREE = Script.each((peer, request) -> {
		for (String frame : three(request)) {
			peer.write(frame);
		}
	});

	private final List<String> late = new CopyOnWriteArrayList<>();

	private final TcpPoolCustomizer listening = both(UNTIL_END,
			(pool) -> pool.onLateReply((frame, instance) -> this.late.add(text(frame))));

	@InEveryMode
	void theBodyIsTheLastFrameAndAnExchangeHasAll(Mode mode) {
		PooledTcpTemplate template = template(mode, UNTIL_END, server(THREE));
		List<CompletableFuture<TcpReply<String>>> replies = IntStream.range(0, 100)
			.mapToObj((i) -> template.exchangeAsync("call" + i, String.class))
			.toList();
		IntStream.range(0, 100).forEach((i) -> assertWhole(result(replies.get(i)), "call" + i));
		assertWhole(template.exchange("a", String.class), "a");
		assertThat(template.sendAndReceive("b")).isEqualTo("b|end");
	}

	@ConcurrentTest
	void withoutTheSettingAReplyHasOneFrame() {
		assertThat(frames(template(Mode.EXCLUSIVE, DEFAULTS, server()).exchange("a", String.class)))
			.containsExactly("a");
	}

	@ConcurrentTest
	void mixedRepliesAreSortedByIdAndEachFrameGetsTheCallersIdBack() {
		ScriptedServer server = server((peer) -> {
			String first = peer.read();
			String second = peer.read();
			peer.write(first + "|1", second + "|1", second + "|2", first + "|2", second + "|end", first + "|end");
			peer.hang();
		});
		PooledTcpTemplate template = template(Mode.MULTIPLEXED,
				both(UNTIL_END, (pool) -> pool.correlation(Correlation.generatedDigits(0, 2))), server);
		CompletableFuture<TcpReply<String>> first = template.exchangeAsync("??a", String.class);
		assertWhole(template.exchange("!!b", String.class), "!!b");
		assertWhole(result(first), "??a");
	}

	@InEveryMode
	void aPushInBetweenIsNoPartOfIt(Mode mode) {
		List<String> pushes = new CopyOnWriteArrayList<>();
		PooledTcpTemplate template = template(mode,
				both(UNTIL_END, (pool) -> pool.onPush((frame) -> text(frame).startsWith("event"), (frame, instance) -> {
					pushes.add(text(frame));
					return null;
				})), server(Script.each((peer, request) -> peer.write("a|1", "event end", "a|2", "event", "a|end"))));
		assertWhole(template.exchange("a", String.class), "a");
		eventually(() -> assertThat(pushes).containsExactly("event end", "event"));
	}

	@InSharedModes
	void aReplyThatItsCallLeftHalfWayReachesTheListenerWhole(Mode mode) {
		ScriptedServer server = server(((Script) (peer) -> {
			peer.read();
			peer.write("a|1");
			this.gate.await();
			peer.write("a|2", "a|end");
		}).then(THREE));
		PooledTcpTemplate template = template(mode, this.listening, server);
		CompletableFuture<String> left = template.sendAndReceiveAsync("a");
		awaitReceived(server, "a");
		CompletableFuture<TcpReply<String>> next = template.exchangeAsync("b", String.class);
		left.cancel(true);
		this.gate.countDown();
		assertWhole(result(next), "b");
		eventually(() -> assertThat(this.late).isEqualTo(three("a")));
	}

	@InSharedModes
	void aLateReplyWithoutAListenerCountsOnce(Mode mode) {
		ScriptedServer server = server(Script.each((peer, request) -> {
			this.gate.await();
			peer.write(three(request).toArray(String[]::new));
		}));
		TcpPool pool = pool(mode, UNTIL_END, server);
		hold(pool.template(), server).cancel(true);
		this.gate.countDown();
		assertWhole(pool.template().exchange("b", String.class), "b");
		eventually(() -> assertThat(pool.snapshot().totals().dropped()).containsEntry(Drop.LATE_REPLY, 1L));
	}

	@InOrderedModes
	void framesWithoutAnIdStayWithTheStrangeIdThatTheyFollow(Mode mode) {
		ScriptedServer server = server(
				Script.each((peer, request) -> peer.write("#x", "wrong", "end", "#a", "right", "end")));
		PooledTcpTemplate template = template(mode,
				both(this.listening, (pool) -> pool.correlation(
						Correlation.of(AbstractPoolTests::text, (frame) -> (frame[0] == '#') ? text(frame) : null))),
				server);
		assertThat(frames(template.exchange("#a", String.class))).containsExactly("#a", "right", "end");
		eventually(() -> assertThat(this.late).containsExactly("#x", "wrong", "end"));
	}

	@InEveryMode
	void aHeartbeatsReplyAndAnAnswerToAMessageMayHaveSeveralToo(Mode mode) {
		ScriptedServer server = server(THREE);
		PooledTcpTemplate template = template(mode,
				both(this.listening,
						(pool) -> pool.maxPerInstance(2)
							.heartbeatRequest(bytes("ping"))
							.heartbeatExpect(bytes("ping|end"))
							.heartbeatInterval(millis(20))
							.heartbeatTimeout(PATIENCE)),
				server);
		eventually(() -> assertThat(Collections.frequency(server.received(), "ping")).isGreaterThan(1));
		assertWhole(template.exchange("a", String.class), "a");
		template.send("b");
		assertWhole(template.exchange("c", String.class), "c");
		assertThat(this.late).isEmpty();
		assertThat(server.accepted()).isEqualTo(server.open());
	}

	@InEveryMode
	void theClassifierJudgesTheLastFrame(Mode mode) {
		List<String> judged = new CopyOnWriteArrayList<>();
		PooledTcpTemplate template = template(mode, both(UNTIL_END, (pool) -> pool.replyClassifier((reply) -> {
			judged.add(text(reply));
			return Verdict.NOT_PROCESSED;
		})), server(THREE));
		assertThat(failure(CallRefusedException.class, () -> template.sendAndReceive("a")).reply())
			.isEqualTo(bytes("a|end"));
		assertThat(judged).containsExactly("a|end");
	}

	@InEveryMode
	void aRetryForgetsTheFramesOfTheConnectionThatWasLost(Mode mode) {
		ScriptedServer server = server((peer) -> {
			if (peer.number() == 0) {
				peer.write(peer.read() + "|lost");
			}
			else {
				THREE.run(peer);
			}
		});
		assertWhole(template(mode, UNTIL_END, server).idempotent().exchange("a", String.class), "a");
	}

	@ConcurrentTest
	void anInterceptorChangesEveryFrameOfAPoolOrAStub() {
		TcpCallInterceptor loud = (call) -> call.mapReply((frame) -> bytes(text(frame).toUpperCase(Locale.ROOT)))
			.proceed();
		StubTcpTemplate stub = new StubTcpTemplate((call) -> StubTcpTemplate.wholeReply(three("a").toArray()));
		for (PooledTcpTemplate template : List.of(stub.withInterceptors(SERVICE, loud),
				template(Mode.PIPELINED, both(UNTIL_END, (pool) -> pool.interceptor(loud)), server(THREE)))) {
			TcpReply<String> reply = result(template.exchangeAsync("a", String.class));
			assertThat(frames(reply)).containsExactly("A|1", "A|2", "A|END");
			assertThat(reply.body()).isEqualTo(template.sendAndReceive("a")).isEqualTo("A|END");
		}
	}

	@InEveryMode
	void aBorrowedConnectionGivesTheWholeReplyOrFrameByFrame(Mode mode) {
		ScriptedServer server = server(THREE);
		PooledTcpTemplate template = template(mode,
				both(UNTIL_END, (pool) -> pool.handshake((connection) -> connection.sendAndReceive("login"))), server);
		List<String> frames = template.execute((connection) -> {
			String whole = connection.sendAndReceive("a");
			connection.send("b");
			return List.of(whole, text(connection.receive()), text(connection.receive()), text(connection.receive()));
		});
		assertThat(frames).containsExactly("a|end", "b|1", "b|2", "b|end");
		assertWhole(template.exchange("c", String.class), "c");
		assertThat(server.accepted()).isOne();
	}

	@InOrderedModes
	void theRestOfAReplyThatAnExecuteLeftReachesNoOtherCall(Mode mode) {
		for (OneWayReplies oneWay : OneWayReplies.values()) {
			PooledTcpTemplate template = template(mode, both(UNTIL_END, (pool) -> pool.oneWayReplies(oneWay)),
					server(stoppingAfter("a|1")));
			template.execute((connection) -> {
				connection.send("a");
				return connection.receive();
			});
			assertWhole(template.exchange("b", String.class), "b");
		}
	}

	@InOrderedModes
	void theFramesOfOneReplyDoNotPassForTheAnswersToTwoMessages(Mode mode) {
		PooledTcpTemplate template = template(mode, UNTIL_END, server(Script.each((peer, request) -> {
			switch (request) {
				case "a" -> peer.write("a|1", "a|end");
				case "b" -> peer.write(peer.read().equals("c") ? "b|end" : "");
				default -> peer.write(three(request).toArray(String[]::new));
			}
		})));
		template.execute((connection) -> {
			connection.send("a");
			connection.send("b");
			return List.of(connection.receive(), connection.receive());
		});
		assertWhole(template.exchange("c", String.class), "c");
	}

	@ConcurrentTest
	void aHandshakeThatLeavesHalfAReplyFailsTheDial() {
		PooledTcpTemplate template = template(Mode.PIPELINED, both(UNTIL_END, (pool) -> pool.handshake((connection) -> {
			connection.send("a");
			connection.receive();
		})), server(stoppingAfter("a|1")));
		assertThat(failure(NoInstanceAvailableException.class, () -> template.sendAndReceive("b")))
			.hasMessageContaining("reply.last-frame");
	}

	@InEveryMode
	void aGreetingNeedNotLookLikeALastFrame(Mode mode) {
		PooledTcpTemplate template = template(mode,
				both(UNTIL_END, (pool) -> pool.handshake((connection) -> connection.receive())),
				server(((Script) (peer) -> peer.write("hello")).then(THREE)));
		assertWhole(template.exchange("a", String.class), "a");
	}

	@InEveryMode
	void aHedgedCallAndAnInterceptedOneKeepTheFramesOfOneInstance(Mode mode) {
		ScriptedServer stalling = server(Script.each((peer, request) -> peer.write(request + "|stalled")));
		PooledTcpTemplate template = template(mode, both(UNTIL_END, (pool) -> pool.interceptor(TcpCall::proceed)),
				stalling, server(THREE))
			.hedged(millis(10));
		List<String> tries = new ArrayList<>();
		eventually(() -> {
			String request = "call" + tries.size();
			tries.add(request);
			assertWhole(template.exchange(request, String.class), request);
			assertThat(stalling.received()).isNotEmpty();
		});
	}

	@InEveryMode
	void aReplyThatNeverEndsIsCutAtTheFrameLimit(Mode mode) {
		PooledTcpTemplate template = template(mode, both(UNTIL_END, (pool) -> pool.maxFrameSize(1000)),
				server(endless("a|" + "x".repeat(98))));
		assertThat(promptFailure(FramingException.class, () -> template.sendAndReceive("a")))
			.hasMessageContaining("the 11 frames of one reply together exceed framing.max-frame-size of 1000");
	}

	@ConcurrentTest
	void emptyFramesCountTowardsALimitToo() {
		PooledTcpTemplate template = template(Mode.EXCLUSIVE, both(UNTIL_END, (pool) -> pool.maxFrameSize(1000)),
				server(endless("")));
		assertThat(failure(FramingException.class, () -> template.sendAndReceive("a")))
			.hasMessageContaining("frames of one reply");
	}

	@InEveryMode
	void aTimeoutSaysThatFramesCameAndNoneWasTheLast(Mode mode) {
		PooledTcpTemplate template = template(mode, UNTIL_END,
				server(Script.each((peer, request) -> peer.write(request + "|1", request + "|error"))));
		List<String> tries = new ArrayList<>();
		eventually(() -> {
			tries.add("call" + tries.size());
			assertThat(timeOutOnTheWire(template, tries.get(tries.size() - 1)))
				.hasMessageContaining("it has 2 frames so far, and none matched reply.last-frame");
		});
	}

	@InEveryMode
	void aTestThatThrowsFailsTheCallAndQuotesNothing(Mode mode) {
		PooledTcpTemplate template = template(mode, (pool) -> pool.lastFrame((frame) -> {
			throw new IllegalStateException(text(frame));
		}), server());
		assertThat(failure(FramingException.class, () -> template.sendAndReceive("secret")))
			.hasMessageContaining("reply.last-frame threw IllegalStateException")
			.hasMessageNotContaining("secret");
	}

	@ConcurrentTest
	void settingsThatCannotWorkAreRefused() {
		ScriptedServer server = server();
		assertThatIllegalArgumentException().isThrownBy(() -> newPool(Mode.EXCLUSIVE,
				both(UNTIL_END, (pool) -> pool.heartbeatRequest(bytes("ping")).heartbeatExpect(bytes("pong"))), server))
			.withMessageContaining("let reply.last-frame match it too");
		assertThatIllegalArgumentException().isThrownBy(
				() -> newPool(Mode.EXCLUSIVE, both(UNTIL_END, (pool) -> pool.framing(Framings.untilClose())), server))
			.withMessageContaining("reply.last-frame");
	}

	/**
	 * Sends the rest of its reply to {@code a} only when the next request has come.
	 */
	private static Script stoppingAfter(String first) {
		return Script.each((peer, request) -> {
			if (request.equals("a")) {
				peer.write(first);
				peer.read();
			}
			peer.write(request.equals("a") ? new String[] { "a|end" } : three(request).toArray(String[]::new));
		});
	}

	private static Script endless(String frame) {
		byte[] many = Peer.frames(Collections.nCopies(1000, frame).toArray(String[]::new));
		return Script.each((peer, request) -> {
			while (true) {
				peer.writeRaw(many);
			}
		});
	}

	private static List<String> three(String request) {
		return List.of(request + "|1", request + "|2", request + "|end");
	}

	private static List<String> frames(TcpReply<?> reply) {
		return reply.frames().stream().map(AbstractPoolTests::text).toList();
	}

	private static void assertWhole(TcpReply<String> reply, String request) {
		assertThat(frames(reply)).isEqualTo(three(request));
		assertThat(reply.body()).isEqualTo(request + "|end");
	}

}
