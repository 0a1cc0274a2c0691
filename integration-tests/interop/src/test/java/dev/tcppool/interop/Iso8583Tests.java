package dev.tcppool.interop;

import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;

import com.solab.iso8583.IsoMessage;
import com.solab.iso8583.IsoType;
import com.solab.iso8583.MessageFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.ThrowingFunction;

import dev.tcppool.NoInstanceAvailableException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.testing.Peer;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.interop.IsoMessages.message;
import static dev.tcppool.interop.Support.SOON;
import static dev.tcppool.interop.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

/**
 * The host reads and writes with j8583, and the test decides when it answers a payment or
 * a reversal.
 */
@ExtendWith(OutputCaptureExtension.class)
class Iso8583Tests {

	private final MessageFactory<IsoMessage> iso = IsoMessages.factory();

	private final ThrowingFunction<byte[], IsoMessage> parse = (frame) -> this.iso.parseMessage(frame, 0);

	private final List<String> networkMessages = new CopyOnWriteArrayList<>();

	private final List<IsoMessage> payments = new CopyOnWriteArrayList<>();

	private final List<IsoMessage> responses = new CopyOnWriteArrayList<>();

	/** What the host has kept from an earlier connection. */
	private final Queue<IsoMessage> backlog = new ConcurrentLinkedQueue<>();

	private volatile String signOnCode = "00";

	/** The bytes of the length field that the length counts. */
	private volatile int counted;

	private volatile Peer client;

	@AutoClose
	private ScriptedServer host;

	private final App app = new App(Support.RECIPES, "bank").beans(Dialect.class).beans(Iso8583Recipe.class);

	@BeforeEach
	void startHost() {
		this.host = ScriptedServer.start((peer) -> {
			this.client = peer;
			DataInputStream in = new DataInputStream(peer.in());
			while (true) {
				int length = in.readUnsignedShort();
				if (length > 0) {
					take(this.parse.apply(in.readNBytes(length - this.counted)));
				}
				else {
					this.networkMessages.add("poll");
				}
			}
		});
	}

	private void take(IsoMessage message) throws IOException {
		if (message.getType() < 0x800) {
			(((message.getType() & 0x10) == 0) ? this.payments : this.responses).add(message);
			return;
		}
		this.networkMessages.add("%04x/%s".formatted(message.getType(), message.getField(70)));
		if (message.getType() == 0x800) {
			while (!this.backlog.isEmpty()) {
				write(this.backlog.remove());
			}
			answer(message, this.signOnCode);
		}
	}

	@AfterEach
	void stop() {
		this.app.close();
	}

	@Test
	void paymentsAnsweredInReverseOrderFindTheirCallersBetweenSignOnAndSignOff() throws Exception {
		PooledTcpTemplate bank = this.app.start(this.host.port());
		List<CompletableFuture<byte[]>> replies = IntStream.range(0, 20)
			.mapToObj((amount) -> bank.sendAndReceiveAsync(payment(amount)))
			.toList();
		eventually().until(() -> this.payments.size() == 20);
		for (int i = 19; i >= 0; i--) {
			answer(this.payments.get(i), "00");
		}
		for (int amount = 0; amount < 20; amount++) {
			IsoMessage reply = this.parse.apply(replies.get(amount).join());
			assertThat(reply.getType()).isEqualTo(0x210);
			assertThat(Long.parseLong(reply.getField(4).toString())).isEqualTo(amount);
		}
		this.app.close();
		assertThat(this.networkMessages).containsExactly("0800/001", "0800/002");
	}

	@Test
	void echoTestsGoBothWaysOnOneConnection() throws IOException {
		this.app.set("heartbeat.interval", "50ms").start(this.host.port());
		eventually().until(() -> Collections.frequency(this.networkMessages, "0800/301") >= 2);
		write(this.iso.newMessage(0x800).setValue(70, "301", IsoType.NUMERIC, 3));
		eventually().until(() -> this.networkMessages.contains("0810/301"));
		assertThat(this.host.accepted()).isOne();
	}

	@ParameterizedTest
	@CsvSource({ "0420, 0430", "0421, 0430", "0422, 0432", "0200, 0210", "0220, 0230", "0620, 0630" })
	void theHostsOwnMessageWithAPaymentsTraceNumberIsNotItsReply(String type, String response) throws IOException {
		CompletableFuture<byte[]> reply = open(this.app.start(this.host.port()), message(0x200, 7, "TILL1"));
		write(message(Integer.parseInt(type, 16), 7, "TILL1").setValue(39, "00", IsoType.ALPHA, 2));
		answer(this.payments.get(0), "51");
		assertThat(outcome(reply.join())).isEqualTo("0210 51");
		eventually().until(() -> !this.responses.isEmpty());
		assertThat(outcome(this.responses.get(0).writeData())).isEqualTo(response + " 12");
		assertThat(this.host.accepted()).isOne();
	}

	@Test
	void onlyEchoTestsAreApprovedWithoutTheApplication() throws IOException {
		open(this.app.start(this.host.port()), message(0x200, 7, "TILL1"));
		write(this.iso.newMessage(0x800).setValue(70, "101", IsoType.NUMERIC, 3));
		write(message(0x644, 8, "TILL1"));
		write(message(0x420, 9, "TILL1"));
		eventually().atMost(SOON).until(() -> !this.responses.isEmpty());
		assertThat(this.app.bean(Dialect.class).inbox).containsExactly(0x800, 0x644, 0x420);
		assertThat(this.responses).map(IsoMessage::getType).containsExactly(0x430);
		answer(this.payments.get(0), "00");
	}

	@Test
	void aResponseForAnotherTerminalOrKindOfMessageIsNotThePaymentsReply() throws IOException {
		CompletableFuture<byte[]> reply = open(this.app.start(this.host.port()), message(0x200, 7, "TILL1"));
		answer(message(0x200, 7, "TILL2"), "00");
		answer(message(0x220, 7, "TILL1"), "00");
		answer(message(0x420, 7, "TILL1"), "00");
		answer(message(0x800, 7, "TILL1"), "00");
		answer(this.payments.get(0), "51");
		assertThat(outcome(reply.join())).isEqualTo("0210 51");
	}

	@Test
	void unreadableAndEmptyFramesCostNoPayment() throws IOException {
		CompletableFuture<byte[]> reply = open(this.app.start(this.host.port()), message(0x200, 7, "TILL1"));
		this.client.writeRaw(new byte[2]);
		write(message(0x302, 7, "TILL1"));
		answer(this.payments.get(0), "00");
		assertThat(outcome(reply.join())).isEqualTo("0210 00");
	}

	@Test
	void aSecondResponseGoesToTheListener(CapturedOutput output) throws IOException {
		PooledTcpTemplate bank = this.app.start(this.host.port());
		CompletableFuture<byte[]> first = open(bank, message(0x200, 7, "TILL1"));
		answer(this.payments.get(0), "00");
		first.join();
		CompletableFuture<byte[]> second = open(bank, message(0x200, 8, "TILL1"));
		answer(this.payments.get(0), "00");
		answer(this.payments.get(1), "51");
		assertThat(outcome(second.join())).isEqualTo("0210 51");
		eventually().atMost(SOON).until(() -> output.getAll().contains("Late response to 0200/000007/TILL1"));
	}

	@Test
	void aReversalGoesOverTheSameLinkAndTheLateApprovalReachesTheListener(CapturedOutput output) throws IOException {
		PooledTcpTemplate bank = signedOn("500ms");
		timeOut(bank, message(0x200, 7, "TILL1"));
		CompletableFuture<byte[]> reversal = open(bank.withTimeout(SOON), message(0x420, 7, "TILL1"));
		answer(this.payments.get(0), "00");
		answer(this.payments.get(1), "21");
		assertThat(outcome(reversal.join())).isEqualTo("0430 21");
		assertThat(this.host.accepted()).isOne();
		eventually().atMost(SOON).until(() -> output.getAll().contains("Late response to 0200/000007/TILL1"));
	}

	@Test
	void paymentsThatTimeOutTogetherDoNotCostTheLinkEither(CapturedOutput output) throws IOException {
		PooledTcpTemplate bank = signedOn("500ms");
		CompletableFuture<byte[]> other = open(bank, message(0x200, 7, "TILL2"));
		timeOut(bank, message(0x200, 7, "TILL1"));
		assertThatThrownBy(other::join).hasCauseInstanceOf(TcpTimeoutException.class);
		CompletableFuture<byte[]> reversal = open(bank.withTimeout(SOON), message(0x420, 7, "TILL2"));
		answer(this.payments.get(0), "00");
		answer(this.payments.get(2), "21");
		assertThat(outcome(reversal.join())).isEqualTo("0430 21");
		assertThat(this.host.accepted()).isOne();
		eventually().atMost(SOON).until(() -> output.getAll().contains("Late response to 0200/000007/TILL2"));
	}

	@Test
	void anApprovalRightBehindTheSignOnsResponseReachesTheListener(CapturedOutput output) throws IOException {
		this.host.script((peer) -> {
			DataInputStream in = new DataInputStream(peer.in());
			IsoMessage signOn = this.parse.apply(in.readNBytes(in.readUnsignedShort()));
			ByteArrayOutputStream packet = new ByteArrayOutputStream();
			this.iso.createResponse(signOn).setValue(39, "00", IsoType.ALPHA, 2).write(packet, 2);
			message(0x210, 7, "TILL1").setValue(39, "00", IsoType.ALPHA, 2).write(packet, 2);
			peer.writeRaw(packet.toByteArray());
			in.read();
		});
		this.app.start(this.host.port());
		eventually().atMost(SOON).until(() -> output.getAll().contains("Late response to 0200/000007/TILL1"));
		assertThat(this.host.accepted()).isOne();
	}

	@Test
	void aRepeatGetsItsResponse() throws IOException {
		PooledTcpTemplate bank = signedOn("500ms");
		timeOut(bank, message(0x420, 7, "TILL1"));
		CompletableFuture<byte[]> repeat = open(bank.withTimeout(Duration.ofSeconds(3)), message(0x421, 7, "TILL1"));
		answer(this.payments.get(0), "00");
		assertThat(outcome(repeat.join())).isEqualTo("0430 00");
	}

	@Test
	void aLinkThatAnswersNothingIsReplaced() throws IOException {
		PooledTcpTemplate bank = signedOn("300ms");
		AtomicInteger trace = new AtomicInteger();
		eventually().until(() -> {
			catchThrowable(() -> bank.sendAndReceive(message(0x200, trace.incrementAndGet(), "TILL1").writeData()));
			return Collections.frequency(this.networkMessages, "0800/001") >= 2;
		});
		assertThat(trace).hasValueLessThan(10);
	}

	@Test
	void anApprovalFromAnEarlierConnectionIsNotTheSignOnsResponse(CapturedOutput output) throws IOException {
		this.signOnCode = "91";
		this.backlog.add(message(0x210, 7, "TILL1").setValue(39, "00", IsoType.ALPHA, 2));
		PooledTcpTemplate bank = this.app.start(this.host.port());
		assertThatExceptionOfType(NoInstanceAvailableException.class).isThrownBy(() -> bank.sendAndReceive(payment(1)));
		assertThat(output).contains("Late response to 0200/000007/TILL1");
	}

	@Test
	void aHostWithBarePollsHasItsRepliesMatchedToo() throws IOException {
		this.counted = 2;
		try (App polled = new App(Support.RECIPES, "switch").beans(Dialect.class).beans(Iso8583Recipe.Polled.class)) {
			CompletableFuture<byte[]> reply = open(polled.set("heartbeat.interval", "30ms").start(this.host.port()),
					message(0x200, 7, "TILL1"));
			eventually().until(() -> this.networkMessages.contains("poll"));
			this.client.writeRaw(new byte[2]);
			write(message(0x420, 7, "TILL1").setValue(39, "00", IsoType.ALPHA, 2));
			this.client.writeRaw(new byte[4]);
			answer(this.payments.get(0), "51");
			assertThat(outcome(reply.join())).isEqualTo("0210 51");
		}
	}

	@Test
	void noPaymentIsSentAfterARefusedSignOn() throws IOException {
		this.signOnCode = "91";
		PooledTcpTemplate bank = this.app.start(this.host.port());
		assertThatExceptionOfType(NoInstanceAvailableException.class).isThrownBy(() -> bank.sendAndReceive(payment(1)))
			.withMessageContaining("001 refused with code 91");
		assertThat(this.payments).isEmpty();
	}

	/** Has one exchange behind it, so that no later call waits for the sign-on. */
	private PooledTcpTemplate signedOn(String timeout) throws IOException {
		PooledTcpTemplate bank = this.app.set("timeout", timeout).start(this.host.port());
		CompletableFuture<byte[]> reply = open(bank.withTimeout(SOON), message(0x200, 999_999, "TILL1"));
		answer(this.payments.remove(0), "00");
		reply.join();
		return bank;
	}

	private void timeOut(PooledTcpTemplate bank, IsoMessage request) {
		assertThatThrownBy(open(bank, request)::join).hasCauseInstanceOf(TcpTimeoutException.class);
	}

	/** Makes a call, and waits until the host has it. */
	private CompletableFuture<byte[]> open(PooledTcpTemplate bank, IsoMessage request) {
		int before = this.payments.size();
		CompletableFuture<byte[]> reply = bank.sendAndReceiveAsync(request.writeData());
		eventually().atMost(SOON).until(() -> this.payments.size() > before);
		return reply;
	}

	private String outcome(byte[] frame) {
		IsoMessage message = this.parse.apply(frame);
		return "%04x %s".formatted(message.getType(), message.getField(39));
	}

	private byte[] payment(long amount) {
		MessageFactory<?> shared = this.app.bean(MessageFactory.class);
		return shared.newMessage(0x200).setValue(4, amount, IsoType.NUMERIC, 12).writeData();
	}

	private void answer(IsoMessage request, String code) throws IOException {
		write(this.iso.createResponse(request).setValue(39, code, IsoType.ALPHA, 2));
	}

	private void write(IsoMessage message) throws IOException {
		byte[] data = message.writeData();
		this.client.writeRaw(
				ByteBuffer.allocate(2 + data.length).putShort((short) (data.length + this.counted)).put(data).array());
	}

	static class Dialect {

		private final List<Integer> inbox = new CopyOnWriteArrayList<>();

		@Bean
		Function<IsoMessage, String> bankInbox() {
			return (request) -> {
				this.inbox.add(request.getType());
				return (request.getType() != 0x644) ? "12" : null;
			};
		}

		@Bean
		MessageFactory<IsoMessage> iso() {
			return IsoMessages.factory();
		}

	}

}
