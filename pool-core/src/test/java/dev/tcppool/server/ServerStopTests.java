package dev.tcppool.server;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

import dev.tcppool.protocol.Framings;
import dev.tcppool.server.TcpServerSnapshot.Drop;
import dev.tcppool.testing.Client;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * Starting, stopping and starting again.
 */
class ServerStopTests extends ServerFixture {

	@Test
	void stoppingRefusesNewcomersAndFinishesWhatHasArrived() throws Exception {
		start(gated(), (builder) -> builder.maxInFlightPerConnection(4));
		Client idle = connect();
		Client busy = connect().send("slow").send(numbers(200));
		await().until(() -> this.server.snapshot().handled() == 3);
		Future<?> stopped = stopInBackground();
		assertThat(idle.receiveAll()).isEmpty();
		idle.close();
		assertThatExceptionOfType(ConnectException.class).isThrownBy(this::connect);
		assertThat(stopped).isNotDone();
		this.gate.countDown();
		assertThat(busy.receiveAll()).hasSize(201);
		stopped.get(20, TimeUnit.SECONDS);
		assertThat(serverThreads()).isEmpty();
	}

	@Test
	void aFrameThatIsArrivingAtTheStopIsAnswered() throws Exception {
		start(ECHO);
		Client idle = connect();
		Client client = connect().write(new byte[] { 0, 0, 0, 1, 'a', 0, 0, 0, 2, 'b' });
		assertThat(client.receive()).isEqualTo("a");
		stopInBackground();
		assertThat(idle.receiveAll()).isEmpty();
		assertThat(client.write(Client.bytes("c")).receiveAll()).containsExactly("bc");
	}

	@ParameterizedTest
	@EnumSource(names = { "SINGLE", "MAIN_SUB" })
	void aClientThatNeverPausesIsToldToGoAndEveryReplyIsSentOrCounted(Threading threading) throws Exception {
		start(ECHO, (builder) -> builder.threading(threading).drainTimeout(Duration.ofSeconds(3)));
		Client client = connect();
		String[] burst = { "x".repeat(4000), "y".repeat(4000) };
		inBackground(() -> {
			while (true) {
				client.send(burst);
			}
		});
		await().until(() -> this.server.snapshot().handled() > 100);
		Future<?> stopped = stopInBackground();
		long received = 0;
		while (client.in.read() >= 0) {
			client.in.skipNBytes(4003);
			received++;
		}
		client.close();
		stopped.get();
		TcpServerSnapshot end = this.server.snapshot();
		assertThat(received + end.discardedReplies()).isEqualTo(end.handled());
		assertThat(dropped(Drop.DRAIN_TIMEOUT)).isZero();
	}

	@Test
	void aOneWayMessageThatCrossesTheHalfCloseIsHandled() throws Exception {
		start((request) -> null);
		Client client = connect().send("first");
		await().until(() -> this.server.snapshot().handled() == 1);
		Future<?> stopped = stopInBackground();
		assertThat(client.receiveAll()).isEmpty();
		client.send("second").close();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
	}

	@ParameterizedTest
	@ValueSource(booleans = { false, true })
	void aOneWayMessageAmongCallsThatCrossesTheHalfCloseIsHandled(boolean byId) throws Exception {
		start((request) -> (request.length > 0) ? request : null,
				(builder) -> builder.matchById(byId).mixedOneWay(!byId).maxInFlightPerConnection(1));
		Client client = connect().send("", "call");
		assertThat(client.receive()).isEqualTo("call");
		Future<?> stopped = stopInBackground();
		assertThat(client.receiveAll()).isEmpty();
		client.send("").close();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(3);
	}

	@Test
	@Tag("slow")
	void oneWayMessagesThatWaitPastTheLastCallAreHandled() throws Exception {
		CountDownLatch entered = new CountDownLatch(1);
		start((request) -> {
			entered.countDown();
			this.gate.await();
			return null;
		}, (builder) -> builder.maxInFlightPerConnection(1).drainTimeout(Duration.ofSeconds(20)));
		Client caller = connect().write(new byte[1]);
		connect().send(numbers(50)).socket.shutdownOutput();
		entered.await();
		Future<?> stopped = stopInBackground();
		// A client in the middle of a frame is dismissed at the last call.
		assertThat(caller.receiveAll()).isEmpty();
		await().until(() -> this.server.snapshot().connections() == 1);
		this.gate.countDown();
		stopped.get();
		assertThat(this.server.snapshot().handled()).isEqualTo(50);
	}

	@Test
	void theDrainTimeoutEndsAHandlerThatHangs() throws Exception {
		CountDownLatch entered = new CountDownLatch(1);
		start((request) -> {
			entered.countDown();
			this.gate.await();
			return request;
		}, (builder) -> builder.drainTimeout(SHORT));
		Client client = connect().send("a");
		entered.await();
		this.server.stop();
		assertThat(client.isCut()).isTrue();
		await().until(() -> serverThreads().isEmpty());
	}

	@ParameterizedTest
	@EnumSource
	void aServerWithNoDrainTimeDropsItsClientsAndReturnsOnTheSamePort(Threading threading) throws Exception {
		start(ECHO, (builder) -> builder.threading(threading).drainTimeout(Duration.ZERO));
		int port = this.server.port();
		Client client = connect();
		assertThat(client.call("a")).isEqualTo("a");
		this.server.stop();
		this.server.stop();
		assertThat(client.isCut()).isTrue();
		assertThat(this.server.isRunning()).isFalse();
		assertThat(this.server.start().start().port()).isEqualTo(port);
		assertThat(connect().call("b")).isEqualTo("b");
		assertThat(this.server.snapshot().handled()).isEqualTo(2);
	}

	@Test
	void halfAnUntilCloseReplyDoesNotPassForAWholeOne() throws Exception {
		start((request) -> new byte[16_000_000],
				(builder) -> builder.framing(Framings.untilClose()).drainTimeout(Duration.ZERO));
		Client client = connect().write(new byte[1]);
		client.socket.shutdownOutput();
		assertThat(client.in.read()).isZero();
		this.server.stop();
		assertThatExceptionOfType(SocketException.class).isThrownBy(client.in::readAllBytes);
	}

	@Test
	void stoppingFromAnIoThreadFailsAtOnceAndLeavesTheServerRunning() throws Exception {
		start(TcpHandler.text((request) -> {
			this.server.stop();
			return "stopped";
		}).onError((request, failure) -> Client.bytes(failure.getMessage())),
				(builder) -> builder.threading(Threading.SINGLE));
		assertThat(connect().call("stop")).contains("I/O thread");
		assertThat(this.server.isRunning()).isTrue();
	}

	@Test
	void aPortInUseIsReportedAndLeavesNoThread() throws IOException {
		try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			assertThatExceptionOfType(UncheckedIOException.class)
				.isThrownBy(() -> start(ECHO, (builder) -> builder.port(taken.getLocalPort())))
				.withMessageContaining(":" + taken.getLocalPort());
			assertThat(serverThreads()).isEqualTo(List.of());
		}
	}

}
