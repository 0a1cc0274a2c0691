package dev.tcppool.interop;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

import com.solab.iso8583.IsoMessage;
import com.solab.iso8583.IsoType;
import com.solab.iso8583.MessageFactory;
import com.solab.iso8583.impl.SimpleTraceGenerator;
import com.solab.iso8583.parse.FieldParseInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.ThrowingFunction;

import dev.tcppool.NoInstanceAvailableException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.testing.Peer;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.interop.Support.eventually;
import static dev.tcppool.interop.Support.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * The host reads and writes with j8583, and the test decides when it answers a payment.
 */
@ExtendWith(OutputCaptureExtension.class)
class Iso8583Tests {

	private final MessageFactory<IsoMessage> iso = new Dialect().iso();

	private final ThrowingFunction<byte[], IsoMessage> parse = (frame) -> this.iso.parseMessage(frame, 0);

	private final List<String> networkMessages = new CopyOnWriteArrayList<>();

	private final List<IsoMessage> payments = new CopyOnWriteArrayList<>();

	private volatile String signOnCode = "00";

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
				IsoMessage message = this.parse.apply(in.readNBytes(in.readUnsignedShort()));
				if (message.getType() == 0x200) {
					this.payments.add(message);
					continue;
				}
				this.networkMessages.add("%04x/%s".formatted(message.getType(), message.getField(70)));
				if (message.getType() == 0x800) {
					answer(message, this.signOnCode);
				}
			}
		});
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

	@Test
	void aLateApprovalReachesTheListener(CapturedOutput output) throws IOException {
		PooledTcpTemplate bank = this.app.start(this.host.port());
		CompletableFuture<byte[]> abandoned = bank.sendAndReceiveAsync(payment(1));
		eventually().until(() -> this.payments.size() == 1);
		abandoned.cancel(false);
		// Calls are taken in order, so once this one is written the pool has seen the
		// cancel.
		CompletableFuture<byte[]> next = bank.sendAndReceiveAsync(payment(2));
		eventually().until(() -> this.payments.size() == 2);
		answer(this.payments.get(0), "00");
		answer(this.payments.get(1), "00");
		assertThat(text(next.join())).contains("000000000002");
		eventually().until(() -> output.getAll().contains(this.payments.get(0).getField(11) + " was answered late"));
	}

	@Test
	void noPaymentIsSentAfterARefusedSignOn() throws IOException {
		this.signOnCode = "91";
		PooledTcpTemplate bank = this.app.start(this.host.port());
		assertThatExceptionOfType(NoInstanceAvailableException.class).isThrownBy(() -> bank.sendAndReceive(payment(1)))
			.withMessageContaining("Sign-on refused with code 91");
		assertThat(this.payments).isEmpty();
	}

	private byte[] payment(long amount) {
		MessageFactory<?> shared = this.app.bean(MessageFactory.class);
		return shared.newMessage(0x200).setValue(4, amount, IsoType.NUMERIC, 12).writeData();
	}

	private void answer(IsoMessage request, String code) throws IOException {
		write(this.iso.createResponse(request).setValue(39, code, IsoType.ALPHA, 2));
	}

	private void write(IsoMessage message) throws IOException {
		this.client.writeRaw(message.writeToBuffer(2).array());
	}

	static class Dialect {

		@Bean
		MessageFactory<IsoMessage> iso() {
			MessageFactory<IsoMessage> iso = new MessageFactory<>();
			iso.setTraceNumberGenerator(new SimpleTraceGenerator(1));
			for (int type : new int[] { 0x200, 0x210, 0x800, 0x810 }) {
				iso.setParseMap(type, Map.of(4, field(IsoType.NUMERIC, 12), 11, field(IsoType.NUMERIC, 6), 39,
						field(IsoType.ALPHA, 2), 70, field(IsoType.NUMERIC, 3)));
			}
			return iso;
		}

		private static FieldParseInfo field(IsoType type, int length) {
			return FieldParseInfo.getInstance(type, length, "US-ASCII", false);
		}

	}

}
