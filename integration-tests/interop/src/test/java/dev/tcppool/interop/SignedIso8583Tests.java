package dev.tcppool.interop;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;

import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

import com.solab.iso8583.IsoMessage;
import com.solab.iso8583.IsoType;
import com.solab.iso8583.MessageFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.util.function.ThrowingFunction;

import dev.tcppool.FramingException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.testing.Peer;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.interop.IsoMessages.message;
import static dev.tcppool.interop.Support.bytes;
import static dev.tcppool.interop.Support.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/**
 * The host gives each connection a key in field 48, signs all that follows, and sends a
 * request of its own in the same packet as the key. It approves every payment at once,
 * except from the terminals LATE and FORGED.
 */
@ExtendWith(OutputCaptureExtension.class)
class SignedIso8583Tests {

	private static final ThrowingFunction<String, Mac> MAC = (key) -> {
		Mac mac = Mac.getInstance("HmacSHA256");
		mac.init(new SecretKeySpec(bytes(key), "HmacSHA256"));
		return mac;
	};

	private final MessageFactory<IsoMessage> iso = IsoMessages.factory();

	private final ThrowingFunction<byte[], IsoMessage> parse = (frame) -> this.iso.parseMessage(frame, 0);

	/** The type of each message behind a sign-on, or that its signature was wrong. */
	private final List<String> received = new CopyOnWriteArrayList<>();

	private final App app = new App(Support.RECIPES, "acquirer").beans(Dialect.class).beans(SignedIsoRecipe.class);

	@AutoClose
	private final ScriptedServer host = ScriptedServer.start(this::serve);

	@AfterEach
	void stop() {
		this.app.close();
	}

	@Test
	void aBacklogKeepsToTheRateAndEachMessageHasItsConnectionsKey() throws IOException {
		PooledTcpTemplate acquirer = this.app.set("pool.max-uses", 10).start(this.host.port());
		long start = System.nanoTime();
		List<CompletableFuture<byte[]>> replies = IntStream.range(0, 25)
			.mapToObj((trace) -> acquirer.sendAndReceiveAsync(message(0x200, trace, "TILL1").writeData()))
			.toList();
		IntStream.range(0, 25)
			.forEach((trace) -> assertThat(outcome(replies.get(trace).join())).isEqualTo("0210 %06d", trace));
		assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(24 * 50));
		assertThat(this.host.accepted()).isEqualTo(3);
		eventually().until(() -> this.received.stream().filter("0630"::equals).count() == 3);
		this.app.close();
		assertThat(this.received).containsOnly("0200", "0630", "0800");
	}

	@Test
	void aReversalFollowsATimeoutOnTheSameLinkAndTheLateApprovalIsHeard(CapturedOutput output) throws IOException {
		PooledTcpTemplate acquirer = this.app.start(this.host.port());
		acquirer.sendAndReceive(message(0x200, 6, "TILL1").writeData());
		assertThatThrownBy(
				() -> acquirer.withTimeout(Duration.ofSeconds(1)).sendAndReceive(message(0x200, 7, "LATE").writeData()))
			.isInstanceOfSatisfying(TcpTimeoutException.class, (ex) -> assertThat(ex.mayHaveBeenProcessed()).isTrue());
		assertThat(outcome(acquirer.sendAndReceive(message(0x420, 7, "LATE").writeData()))).isEqualTo("0430 000007");
		eventually().until(() -> output.getAll().contains("Late response to 0200/000007/LATE"));
		assertThat(this.host.accepted()).isOne();
		assertThat(this.received).doesNotContain("wrong key");
	}

	@Test
	void anApprovalWithAWrongSignatureIsNoApproval() throws IOException {
		PooledTcpTemplate acquirer = this.app.start(this.host.port());
		assertThatThrownBy(() -> acquirer.sendAndReceive(message(0x200, 7, "FORGED").writeData()))
			.isInstanceOfSatisfying(FramingException.class, (ex) -> assertThat(ex.mayHaveBeenProcessed()).isTrue());
		assertThat(outcome(acquirer.sendAndReceive(message(0x420, 7, "TILL1").writeData()))).isEqualTo("0430 000007");
	}

	private void serve(Peer peer) throws IOException {
		DataInputStream in = new DataInputStream(peer.in());
		String key = "key" + peer.number();
		byte[] signedOn = approval(this.parse.apply(in.readNBytes(in.readUnsignedShort())))
			.setValue(48, key, IsoType.LLLVAR, 0)
			.writeData();
		byte[] own = signed(key, message(0x620, 1, "HOST"));
		peer.writeRaw(ByteBuffer.allocate(2 + signedOn.length + own.length)
			.putShort((short) signedOn.length)
			.put(signedOn)
			.put(own)
			.array());
		while (true) {
			byte[] data = in.readNBytes(in.readUnsignedShort() - 8);
			IsoMessage message = this.parse.apply(data);
			boolean genuine = Arrays.equals(in.readNBytes(8), Arrays.copyOf(MAC.apply(key).doFinal(data), 8));
			this.received.add(genuine ? "%04x".formatted(message.getType()) : "wrong key");
			String terminal = String.valueOf(message.getField(41)).strip();
			if (message.getType() == 0x420 && terminal.equals("LATE")) {
				peer.writeRaw(signed(key, approval(message(0x200, 7, "LATE"))));
			}
			if (message.getType() != 0x630 && !(message.getType() == 0x200 && terminal.equals("LATE"))) {
				peer.writeRaw(signed(terminal.equals("FORGED") ? "another" : key, approval(message)));
			}
		}
	}

	private static byte[] signed(String key, IsoMessage message) {
		byte[] data = message.writeData();
		return ByteBuffer.allocate(data.length + 10)
			.putShort((short) (data.length + 8))
			.put(data)
			.put(MAC.apply(key).doFinal(data), 0, 8)
			.array();
	}

	private IsoMessage approval(IsoMessage request) {
		return this.iso.createResponse(request).setValue(39, "00", IsoType.ALPHA, 2);
	}

	private String outcome(byte[] frame) {
		IsoMessage message = this.parse.apply(frame);
		return "%04x %s".formatted(message.getType(), message.getField(11));
	}

	static class Dialect {

		@Bean
		Function<IsoMessage, Mac> sessionKey() {
			return (signOn) -> MAC.apply(signOn.getField(48).toString());
		}

		@Bean
		Function<IsoMessage, String> bankInbox() {
			return (request) -> "00";
		}

		@Bean
		MessageFactory<IsoMessage> iso() {
			return IsoMessages.factory();
		}

	}

}
