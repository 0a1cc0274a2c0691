package dev.tcppool.client.delivery;

import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import dev.tcppool.Mode;
import dev.tcppool.PoolSnapshot.Drop;
import dev.tcppool.ReplyClassifier.Verdict;
import dev.tcppool.TcpPool;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.Peer;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Whatever reaches nobody is counted, and logged with its reason.
 */
class DropTests extends AbstractPoolTests {

	@ParameterizedTest
	@EnumSource(Mode.class)
	void aStopThatCutsOffAServerWhichIsStillBehindSaysSo(Mode mode, CapturedLog output) {
		ScriptedServer server = server(Script.each((peer, message) -> {
			peer.stall(millis(100));
			peer.write(message);
		}));
		TcpPool pool = pool(mode, (settings) -> settings.drainTimeout(SHORT), server);
		IntStream.range(0, 500).forEach((i) -> pool.template().send("message-" + i));
		pool.close();
		assertDropped(pool, Drop.UNREAD_SENDS, output,
				"may not have read the last of 500 one-way messages: the pool has stopped");
	}

	@Test
	void soDoesAResetAfterOneWayMessages(CapturedLog output) {
		ScriptedServer server = server(Script.silent());
		TcpPool pool = pool(Mode.EXCLUSIVE, DEFAULTS, server);
		pool.template().send("message");
		awaitReceived(server, "message");
		server.kill();
		assertDropped(pool, Drop.UNREAD_SENDS, output, "may not have read the last of 1 one-way message:");
	}

	@Test
	void aServerThatReadsToTheEndHasLostNothing() {
		TcpPool pool = pool(Mode.EXCLUSIVE, DEFAULTS, server());
		pool.template().send("message");
		pool.close();
		assertThat(pool.snapshot().totals().dropped().values()).containsOnly(0L);
	}

	@Test
	void aLateReplyWithoutAListener(CapturedLog output) {
		ScriptedServer server = server();
		TcpPool pool = pool(Mode.PIPELINED, DEFAULTS, server);
		hold(pool.template(), server).cancel(false);
		this.gate.countDown();
		assertDropped(pool, Drop.LATE_REPLY, output, "onLateReply");
	}

	@Test
	void aRejectionWhoseFutureIsCancelledBeforeItCompletes(CapturedLog output) {
		Queue<Runnable> completions = new ConcurrentLinkedQueue<>();
		TcpPool pool = pool(Mode.EXCLUSIVE,
				(settings) -> settings.callbacks(completions::add).replyClassifier((reply) -> Verdict.REJECTED),
				server());
		CompletableFuture<String> call = pool.template().sendAndReceiveAsync("call");
		eventually(() -> assertThat(completions).hasSize(1));
		call.cancel(false);
		completions.remove().run();
		assertDropped(pool, Drop.LATE_REPLY, output, "onLateReply");
	}

	@Test
	void aCancelledCallPassesOnAllFramesOfARejectionButNotARefusalAfterALostAttempt() {
		ScriptedServer server = server(Script.each((peer, request) -> {
			if (request.equals("rejected")) {
				peer.write("-first");
			}
			if (peer.number() == 0) {
				peer.reset();
			}
			peer.write(request);
		}));
		Queue<Runnable> completions = new ConcurrentLinkedQueue<>();
		Queue<String> late = new ConcurrentLinkedQueue<>();
		TcpPool pool = pool(Mode.EXCLUSIVE,
				(settings) -> settings.callbacks(completions::add)
					.maxPerInstance(1)
					.lastFrame((frame) -> frame[0] != '-')
					.onLateReply((frame, from) -> late.add(text(frame)))
					.replyClassifier((reply) -> text(reply).equals("busy") ? Verdict.NOT_PROCESSED : Verdict.REJECTED),
				server);
		for (String request : List.of("busy", "rejected")) {
			CompletableFuture<String> call = pool.template().idempotent().sendAndReceiveAsync(request);
			eventually(() -> assertThat(completions).hasSize(1));
			call.cancel(false);
			completions.remove().run();
		}
		assertThat(server.received()).containsExactly("busy", "busy", "rejected");
		eventually(() -> assertThat(late).containsExactly("-first", "rejected"));
	}

	@Test
	void aStrayFrame(CapturedLog output) throws IOException {
		ScriptedServer server = server();
		TcpPool pool = pool(Mode.EXCLUSIVE, DEFAULTS, server);
		assertEchoes(pool.template(), "call");
		server.peers().get(0).write("stray");
		assertDropped(pool, Drop.STRAY_FRAME, output, "may have got each other's replies");
	}

	@Test
	void anAnswerToAPushWhoseConnectionHasEnded(CapturedLog output) {
		ScriptedServer server = server(
				(peer) -> ((peer.number() == 0) ? (Script) (same) -> peer.write("event") : Script.silent()).run(peer));
		TcpPool pool = pool(Mode.EXCLUSIVE, (settings) -> settings.onPush((frame) -> true, (frame, from) -> {
			this.gate.await();
			return bytes("answer");
		}), server);
		eventually(() -> assertThat(server.accepted()).isEqualTo(2));
		this.gate.countDown();
		assertDropped(pool, Drop.PUSH_ANSWER, output, "the answer to a push was not written");
	}

	@Test
	void pushesThatAStopLeavesUnread(CapturedLog output) {
		byte[] event = Peer.frames("x".repeat(1 << 20));
		ScriptedServer server = server((peer) -> {
			while (peer.number() == 0) {
				peer.writeRaw(event);
			}
		});
		AtomicInteger claimed = new AtomicInteger();
		TcpPool pool = pool(Mode.EXCLUSIVE, (settings) -> settings.drainTimeout(SHORT)
			.onPush((frame) -> claimed.incrementAndGet() > 0, (frame, from) -> {
				this.gate.await();
				return null;
			}), server);
		AtomicInteger seen = new AtomicInteger(-1);
		patiently().pollInterval(SHORT)
			.until(() -> claimed.get() > 3 && seen.getAndSet(claimed.get()) == claimed.get());
		pool.close();
		assertDropped(pool, Drop.UNREAD_PUSHES, output, "closed with input unread");
	}

	private static void assertDropped(TcpPool pool, Drop reason, CapturedLog output, String logged) {
		eventually(() -> assertThat(pool.snapshot().totals().dropped()).containsEntry(reason, 1L));
		eventually(() -> assertThat(output.toString()).contains(logged));
	}

}
