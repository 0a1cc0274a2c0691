package dev.tcppool.server;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.atomic.AtomicInteger;

import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.testing.Client;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static dev.tcppool.testing.Client.bytes;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Each limit holds, and costs only the client that reaches it.
 */
class ServerLimitsTests extends ServerFixture {

	private static byte[] header(int length) {
		return ByteBuffer.allocate(4).putInt(length).array();
	}

	@Test
	void aConnectionOverTheLimitIsClosedUntilAnotherLeaves() throws Exception {
		start(ECHO, (builder) -> builder.maxConnections(2));
		Client first = connect();
		assertThat(connect().call("a")).isEqualTo("a");
		for (int i = 0; i < 20; i++) {
			assertThat(connect().isCut()).isTrue();
		}
		assertThat(dropped(Drop.MAX_CONNECTIONS)).isEqualTo(20);
		first.close();
		await().until(() -> this.server.snapshot().connections() == 1);
		assertThat(connect().call("b")).isEqualTo("b");
	}

	@Test
	void anOversizedFrameEndsTheConnectionAfterTheEarlierReplies() throws Exception {
		start(gated(), (builder) -> builder.maxFrameSize(10));
		Client client = connect().send("slow", "0123456789", "0123456789x", "after").write(new byte[3_000_000]);
		await().until(() -> dropped(Drop.BAD_FRAME) == 1);
		this.gate.countDown();
		assertThat(client.receiveAll()).containsExactly("slow", "0123456789");
	}

	@Test
	void aConnectionHasOnlySoManyRequestsInProgress() throws Exception {
		start(gated(), (builder) -> builder.maxInFlightPerConnection(5));
		Client greedy = connect().send(Collections.nCopies(50, "slow").toArray(String[]::new));
		await().until(() -> this.server.snapshot().inFlight() == 5);
		assertThat(connect().call("other")).isEqualTo("other");
		assertThat(this.server.snapshot().inFlight()).isEqualTo(5);
		this.gate.countDown();
		assertThat(greedy.receive(50)).hasSize(50);
	}

	@Test
	void theServerRunsOnlySoManyHandlersAndThenTakesOneRequestPerConnection() throws Exception {
		AtomicInteger running = new AtomicInteger();
		start((request) -> {
			running.incrementAndGet();
			this.gate.await();
			return request;
		}, (builder) -> builder.maxInFlight(3).ioThreads(1));
		for (int i = 0; i < 6; i++) {
			connect().send(numbers(20));
		}
		await().during(SHORT).until(() -> running.get() == 3 && this.server.snapshot().inFlight() == 3 + 5);
		this.gate.countDown();
		for (Client client : this.clients) {
			assertThat(client.receive(20)).containsExactly(numbers(20));
		}
	}

	@Test
	void largeRequestsWaitInTheSocketOnceTheirMemoryIsUsed() throws Exception {
		start(gated(), (builder) -> builder.maxFrameSize(100_000).maxBufferedSize(300_000));
		Client client = connect();
		String request = "slow" + "x".repeat(99_996);
		inBackground(() -> client.send(Collections.nCopies(30, request).toArray(String[]::new)));
		await().during(SHORT).until(() -> this.server.snapshot().inFlight() == 3);
		this.gate.countDown();
		assertThat(client.receive(30)).containsOnly(request);
	}

	@Test
	void onceUnsentRepliesFillTheMemoryAConnectionGathersFew() throws Exception {
		start((request) -> {
			if (request.length == 0) {
				this.gate.await();
			}
			return new byte[1000];
		}, (builder) -> builder.maxFrameSize(20_000)
			.maxBufferedSize(20_000)
			.workerThreads(3)
			.maxInFlightPerConnection(100));
		// Replies that wait behind a slow one stay out of the kernel's buffers.
		Client first = connect().send("").send(numbers(20));
		await().during(SHORT).until(() -> this.server.snapshot().handled() == 20);
		Client second = connect();
		second.call("a");
		second.send("").send(numbers(60));
		await().during(SHORT).until(() -> this.server.snapshot().handled() == 20 + 1 + 16);
		this.gate.countDown();
		assertThat(first.receive(21)).hasSize(21);
		assertThat(second.receive(61)).hasSize(61);
	}

	@ParameterizedTest
	@EnumSource
	void aClientThatDoesNotReadIsHeldBackAloneAndLosesNothing(Threading threading) throws Exception {
		start((request) -> new byte[(request.length > 0) ? 100_000 : 1], (builder) -> {
			builder.threading(threading);
			if (threading != Threading.SINGLE) {
				builder.workerThreads(8);
			}
		});
		Client deaf = connect().send(numbers(1000));
		await().until(() -> this.server.snapshot().handled() >= 10);
		Client other = connect();
		await().during(SHORT).until(() -> this.server.snapshot().connections() == 2);
		assertThat(other.call("")).hasSize(1);
		// The kernel's buffers take some megabytes of the 100 that were asked for.
		assertThat(this.server.snapshot().handled()).isLessThan(250);
		for (int i = 0; i < 1000; i++) {
			assertThat(deaf.receiveBytes()).hasSize(100_000);
		}
	}

	@Test
	void heartbeatsThatAreNeverReadAreHeldBackUntilTheWriteTimeout() throws Exception {
		start(ECHO,
				(builder) -> builder.heartbeatRequest(bytes("?")).heartbeatReply(new byte[10_000]).writeTimeout(SHORT));
		Client client = connect();
		inBackground(() -> {
			client.send(Collections.nCopies(1_000_000, "?").toArray(String[]::new)).socket.shutdownOutput();
			return null;
		});
		await().until(() -> dropped(Drop.WRITE_TIMEOUT) == 1 && this.server.snapshot().connections() == 0);
		assertThat(this.server.snapshot().inFlight()).isZero();
	}

	@Test
	void silenceEndsAConnectionButASlowHandlerDoesNot() throws Exception {
		start(gated(), (builder) -> builder.idleTimeout(Duration.ofMillis(500)));
		Client waiting = connect().send("slow");
		assertThat(connect().receiveAll()).isEmpty();
		await().until(() -> this.server.snapshot().connections() == 1);
		assertThat(dropped(Drop.IDLE_TIMEOUT)).isOne();
		this.gate.countDown();
		assertThat(waiting.receive()).isEqualTo("slow");
	}

	@Test
	void aConnectionThatHasRestedIsTimedAgainWhenItWakes() throws Exception {
		start(ECHO, (builder) -> builder.frameTimeout(SHORT).idleTimeout(null));
		Client client = connect();
		client.call("hello");
		await().during(Duration.ofMillis(1300)).until(() -> dropped(Drop.FRAME_TIMEOUT) == 0);
		assertThat(client.write(new byte[1]).isCut()).isTrue();
		assertThat(dropped(Drop.FRAME_TIMEOUT)).isEqualTo(1);
	}

	@Test
	void aFrameThatTricklesInIsCutOff() throws Exception {
		start(ECHO, (builder) -> builder.frameTimeout(SHORT));
		Client client = connect().write(header(1_000_000));
		await().until(() -> {
			client.write(new byte[1]);
			return dropped(Drop.FRAME_TIMEOUT) == 1;
		});
		assertThat(client.receiveAll()).isEmpty();
	}

	@Test
	void timeThatTheServerDoesNotReadIsNotHeldAgainstAFrame() throws Exception {
		start(gated(), (builder) -> builder.frameTimeout(SHORT).maxInFlightPerConnection(1));
		Client client = connect().send("slow", "next");
		connect().write(new byte[1]).receiveAll();
		this.gate.countDown();
		assertThat(client.receive(2)).containsExactly("slow", "next");
	}

}
