package dev.tcppool.simulation;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;

import dev.tcppool.Mode;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.testing.Peer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import static dev.tcppool.simulation.World.MILLI;
import static dev.tcppool.simulation.World.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A wrong length, after which bytes keep coming and no reply does.
 */
class EndlessFrameTests extends AbstractTextTests {

	@ParameterizedTest
	@CsvSource({ "MULTIPLEXED,65535", "MULTIPLEXED,7", "PIPELINED,65535" })
	void theConnectionIsReplacedAfterAboutOneTimeout(Mode mode, int length) {
		PooledTcpTemplate template = start(mode,
				(settings) -> settings.maxPerInstance(1).timeout(Duration.ofSeconds(1)));
		misstateTheFirstReply(length);
		callSteadily(template, 20, 10);
		assertThat(this.links).hasSize(2);
		assertThat(this.failures).hasSizeBetween(1, 25)
			.anyMatch((failure) -> failure.getMessage().matches(".*: \\d+ bytes of a frame arrived.*"));
		assertThat(lastError()).isNotNull();
	}

	@Test
	void callersWhoCancelBeforeTheirTimeoutHaveItReplacedToo() {
		PooledTcpTemplate template = start(Mode.MULTIPLEXED, ONE_CONNECTION);
		misstateTheFirstReply(65535);
		callAndCancel(template, 11);
		assertThat(this.links).hasSize(2);
	}

	@Test
	void suchCallersHaveASilentConnectionReplacedToo() {
		PooledTcpTemplate template = start(Mode.MULTIPLEXED, DEFAULTS);
		this.reactor.runFor(SECOND);
		this.links.get(0).server = (link, request) -> {
		};
		callAndCancel(template, 11);
		int before = this.links.get(0).received.size();
		callAndCancel(template, 1);
		assertThat(this.links.get(0).received).hasSize(before);
	}

	@ParameterizedTest
	@EnumSource(names = { "PIPELINED", "MULTIPLEXED" })
	void aSlowLargeReplyThatACallStillWaitsForIsLeftToArrive(Mode mode) {
		PooledTcpTemplate template = start(mode, ONE_CONNECTION);
		this.reactor.runFor(SECOND);
		String reply = "large|" + "x".repeat(290);
		byte[] frame = Peer.frames(reply);
		this.links.get(0).server = (link, request) -> {
			for (int i = 0; request.equals("large") && i < frame.length; i++) {
				link.replyRaw(i * 100 * MILLI, new byte[] { frame[i] });
			}
		};
		CompletableFuture<String> large = template.withTimeout(Duration.ofMinutes(1)).sendAndReceiveAsync("large");
		callSteadily(template, 1, 31);
		assertThat(large).isCompletedWithValue(reply);
	}

	@ParameterizedTest
	@EnumSource(names = { "PIPELINED", "MULTIPLEXED" })
	void aCancelledCallDoesNotCostThoseBehindItsSlowReply(Mode mode) {
		PooledTcpTemplate template = start(mode, ONE_CONNECTION);
		this.reactor.runFor(SECOND);
		byte[] frame = Peer.frames("large|" + "x".repeat(60));
		this.links.get(0).server = (link, request) -> {
			for (int i = 0; request.equals("large") && i < frame.length; i++) {
				link.replyRaw(i * 100 * MILLI, new byte[] { frame[i] });
			}
			if (!request.equals("large")) {
				link.reply(6 * SECOND, request);
			}
		};
		CompletableFuture<String> large = template.sendAndReceiveAsync("large");
		this.reactor.runFor(SECOND);
		call(template);
		this.reactor.runFor(4500 * MILLI);
		large.cancel(false);
		this.reactor.runFor(2 * SECOND);
		assertThat(this.answered).isOne();
	}

	private void callAndCancel(PooledTcpTemplate template, int seconds) {
		for (int i = 0; i < 5 * seconds; i++) {
			CompletableFuture<String> call = call(template);
			this.reactor.runFor(200 * MILLI);
			call.cancel(false);
		}
	}

	private void misstateTheFirstReply(int length) {
		this.reactor.runFor(SECOND);
		this.links.get(0).server = (link, request) -> {
			byte[] frame = Peer.frames(request);
			if (link.received.size() == 1) {
				frame[2] = (byte) (length >> 8);
				frame[3] = (byte) length;
			}
			link.replyRaw(MILLI, frame);
		};
	}

}
