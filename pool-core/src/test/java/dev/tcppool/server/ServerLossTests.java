package dev.tcppool.server;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

import dev.tcppool.protocol.Framing;
import dev.tcppool.protocol.Framings;
import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.Client;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static dev.tcppool.testing.Client.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

/**
 * What has arrived is handled, and what cannot be is counted and logged.
 */
class ServerLossTests extends ServerFixture {

	@Test
	@Tag("slow")
	void aStopHandlesABacklogOfMessagesThatTheHandlerAnswers() throws Exception {
		start((request) -> {
			this.gate.await();
			return request;
		}, (builder) -> builder.drainTimeout(Duration.ofSeconds(12)));
		Client client = connect().send(numbers(16_000));
		inBackground(client::receiveAll);
		client.socket.shutdownOutput();
		await().until(() -> this.server.snapshot().inFlight() > 0);
		Future<?> stopped = stopInBackground();
		// Past the time until which new requests are answered.
		await().during(Duration.ofMillis(6500)).until(() -> !stopped.isDone());
		this.gate.countDown();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(16_000);
	}

	@Test
	void aMessageThatCrossesTheHalfCloseIsHandledThoughTheHandlerAnswers(CapturedLog output) throws Exception {
		start(ECHO);
		Client client = connect();
		client.call("first");
		Future<?> stopped = stopInBackground();
		assertThat(client.receiveAll()).isEmpty();
		client.send("second").close();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
		assertThat(output).contains("Discarding replies", "the server is stopping");
		assertThat(this.server.snapshot().discardedReplies()).isOne();
	}

	@ParameterizedTest
	@ValueSource(ints = { 0, 200 })
	void whatTheDrainTimeoutCutsIsCountedAndLogged(int millis, CapturedLog output) throws Exception {
		start(gated(), (builder) -> builder.drainTimeout(Duration.ofMillis(millis)));
		Client client = connect().send("a", "slow").send(numbers(8000));
		assertThat(client.receive()).isEqualTo("a");
		await().during(SHORT).until(() -> this.server.snapshot().inFlight() > 1);
		this.server.stop();
		assertThat(output).contains("Discarding 8000 requests", "drain-timeout");
		assertThat(this.server.snapshot().discardedRequests()).isEqualTo(8000);
		assertThat(dropped(Drop.DRAIN_TIMEOUT)).isOne();
	}

	@ParameterizedTest
	@EnumSource
	void messagesThatCrossTheCloseOfTheirSessionAreCountedAndLogged(Threading threading, CapturedLog output)
			throws Exception {
		CountDownLatch ended = new CountDownLatch(1);
		start(ECHO.onOpen(TcpSession::close).onClose((session) -> ended.countDown()),
				(builder) -> builder.threading(threading));
		Client client = connect();
		assertThat(client.receiveAll()).isEmpty();
		ended.await();
		client.send("small", "large".repeat(200_000), "last").write(bytes("\0\0\0\4cu")).close();
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().handled()).isZero();
		assertThat(this.server.snapshot().discardedRequests()).isEqualTo(3);
		assertThat(dropped(Drop.UNFINISHED_FRAME)).isOne();
		assertThat(output).contains("Discarding requests", "closed the session");
	}

	@Test
	void aClientThatWasTurnedAwayKeepsNoOtherWaitingForMemory(CapturedLog output) throws Exception {
		AtomicBoolean first = new AtomicBoolean(true);
		start(ECHO.onOpen((session) -> {
			if (first.getAndSet(false)) {
				session.close();
			}
		}), (builder) -> builder.maxFrameSize(1 << 20).maxBufferedSize(1 << 20).frameTimeout(Duration.ofHours(1)));
		Client refused = connect();
		assertThat(refused.receiveAll()).isEmpty();
		refused.write(ByteBuffer.allocate(1_000_000).putInt(1 << 20).array());
		inBackground(() -> {
			while (true) {
				refused.write(new byte[1]);
				LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
			}
		});
		Client admitted = connect();
		await().during(SHORT).until(() -> admitted.call("large".repeat(100_000)).length() == 500_000);
		await().until(() -> dropped(Drop.UNFINISHED_FRAME) == 1);
		assertThat(output).contains("its session is closed, and max-buffered-size has no room");
	}

	@Test
	void aClientThatKeepsSendingToAClosedSessionIsCutOff() throws Exception {
		start(ECHO.onOpen(TcpSession::close), (builder) -> builder.writeTimeout(SHORT));
		Client client = connect().write(bytes("\0\0\0\2a"));
		assertThatIOException().isThrownBy(() -> {
			while (true) {
				// Each write ends inside a frame.
				client.write(bytes("b\0\0\0\2a"));
			}
		});
		await().until(() -> this.server.snapshot().connections() == 0);
	}

	@ParameterizedTest
	@CsvSource({ "lf, false", "lf, true", "length, false", "length, true" })
	void aFrameThatEndsWithTheConnectionIsCountedAndLogged(String type, boolean reset, CapturedLog output)
			throws Exception {
		boolean lines = type.equals("lf");
		Framing framing = lines ? Framings.lf() : Framings.length();
		start(ECHO, (builder) -> builder.framing(framing));
		Client client = connect().write(bytes(lines ? "one\ntwo" : "\0\0\0\3one\0\0\0"));
		client.in.skipNBytes(lines ? 4 : 7);
		client.socket.setSoLinger(reset, 0);
		client.close();
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().handled()).isOne();
		assertThat(output).contains("3 bytes into a frame").doesNotContain("two");
		assertThat(dropped(Drop.UNFINISHED_FRAME)).isOne();
	}

	@Test
	void aFeedThatNeverReadsLosesNoMessageAfterItsWriteTimeoutAndAPause() throws Exception {
		start((request) -> new byte[12_000_000], (builder) -> builder.writeTimeout(SHORT));
		Client feed = connect().send("first");
		await().until(() -> dropped(Drop.WRITE_TIMEOUT) == 1);
		LockSupport.parkNanos(Duration.ofMillis(1600).toNanos());
		feed.send("second").socket.shutdownOutput();
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
	}

	@Test
	void paddingBeforeACloseIsNoLoss() throws Exception {
		start(ECHO, (builder) -> builder.framing(Framings.stxEtx()));
		assertThat(connect().exchangeRaw("\2one\3\r\n")).isEqualTo("\2one\3");
		await().until(() -> this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().dropped().values()).containsOnly(0L);
	}

	@Test
	void aSenderThatNeverReadsItsAnswersLosesOnlyThose() throws Exception {
		start((request) -> new byte[100_000], (builder) -> builder.writeTimeout(SHORT));
		connect().send(numbers(2000)).socket.shutdownOutput();
		await().until(() -> this.server.snapshot().connections() == 0 && dropped(Drop.WRITE_TIMEOUT) == 1);
		assertThat(this.server.snapshot().handled()).isEqualTo(2000);
		assertThat(this.server.snapshot().discardedReplies()).isBetween(1800L, 2000L);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aFailureThatTheFallbackAnswersCountsAsOne(boolean wrapped) throws Exception {
		TcpHandler handler = TcpHandler.text((request) -> "" + Integer.parseInt(request))
			.onError((request, failure) -> bytes("bad"));
		start(wrapped ? handler::handle : handler);
		assertThat(connect().send("1", "x", "2").receive(3)).containsExactly("1", "bad", "2");
		assertThat(this.server.snapshot().failed()).isOne();
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
	}

	@Test
	void aStopHandlesTheMessagesOfConnectionsThatWereNotYetAccepted() throws Exception {
		CountDownLatch blocked = new CountDownLatch(1);
		start((request) -> {
			blocked.countDown();
			this.gate.await();
			return null;
		}, (builder) -> builder.threading(Threading.SINGLE));
		connect().send("first").close();
		blocked.await();
		for (int i = 0; i < 40; i++) {
			connect().send("queued").close();
		}
		Future<?> stopped = stopInBackground();
		await().during(SHORT).until(() -> !stopped.isDone());
		this.gate.countDown();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(41);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void theTimeThatTheServerIsBusyIsNotTakenForAClientsSilence(boolean ownRequest) throws Exception {
		CountDownLatch blocked = new CountDownLatch(1);
		start((request) -> {
			blocked.countDown();
			this.gate.await();
			return null;
		}, (builder) -> builder.threading(Threading.SINGLE));
		Client sender = connect();
		Client blocker = ownRequest ? sender : connect();
		await().until(() -> this.server.snapshot().connections() == this.clients.size());
		Future<?> stopped = stopInBackground();
		assertThat(sender.receiveAll()).isEmpty();
		blocker.send("first");
		blocked.await();
		sender.send("second");
		await().during(Duration.ofMillis(1300)).until(() -> !stopped.isDone());
		this.gate.countDown();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
	}

	@Test
	void theTimeThatTheServerIsBusyIsNotHeldAgainstAFrame() throws Exception {
		start(gated(), (builder) -> builder.threading(Threading.SINGLE).frameTimeout(SHORT));
		Client client = connect().write(bytes("\0\0\0\4slow\0\0\0\4ne"));
		await().during(SHORT.multipliedBy(2)).until(() -> this.server.snapshot().handled() == 0);
		client.write(bytes("xt"));
		this.gate.countDown();
		assertThat(client.receive(2)).containsExactly("slow", "next");
	}

	@Test
	@Tag("slow")
	void aClientThatReadsSlowlyGetsAllItsReplies() throws Exception {
		start((request) -> new byte[12_000_000], (builder) -> builder.writeTimeout(Duration.ofMillis(1500)));
		Client client = connect();
		client.socket.setReceiveBufferSize(64 * 1024);
		int left = client.send("large").in.readInt();
		for (int i = 0; i < 40; i++, left -= 32_000) {
			client.in.readFully(new byte[32_000]);
			LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
		}
		assertThat(client.in.readNBytes(left).length).isEqualTo(left);
		assertThat(dropped(Drop.WRITE_TIMEOUT)).isZero();
	}

}
