package dev.tcppool.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

import dev.tcppool.Mode;
import dev.tcppool.PooledTcpTemplate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import static dev.tcppool.simulation.World.MILLI;
import static dev.tcppool.simulation.World.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Replacing a connection whose server is behind with its one-way messages.
 */
class LingerTests extends AbstractTextTests {

	private final List<String> handled = new ArrayList<>();

	@ParameterizedTest
	@EnumSource(Mode.class)
	void aConnectionStaysForAsLongAsItsServerWorksThroughThem(Mode mode) {
		PooledTcpTemplate template = startBehind(mode, 100, SECOND);
		this.pool.reconnect("127.0.0.1:1");
		CompletableFuture<Void> next = template.withTimeout(Duration.ofMinutes(5)).sendAsync("100");
		this.reactor.runFor(110 * SECOND);
		assertThat(next).isCompleted();
		assertThat(this.handled).isEqualTo(IntStream.rangeClosed(0, 100).mapToObj(Integer::toString).toList());
		assertThat(this.links.get(0).isClosed()).isTrue();
	}

	@ParameterizedTest
	@EnumSource(Mode.class)
	void pushesAloneDoNotKeepIt(Mode mode) {
		this.onDial = (link) -> {
			link.atHalfClose = () -> IntStream.range(0, 100).forEach((i) -> link.reply(i * SECOND, "event"));
			link.accept();
		};
		AtomicInteger heard = new AtomicInteger();
		PooledTcpTemplate template = start(mode,
				(settings) -> settings.onPush((frame) -> frame[0] == 'e', (frame, from) -> {
					heard.incrementAndGet();
					return null;
				}));
		template.sendAsync("message");
		this.reactor.runFor(SECOND);
		this.pool.reconnect("127.0.0.1:1");
		this.reactor.runFor(31 * SECOND);
		assertThat(this.links.get(0).isClosed()).isTrue();
		assertThat(heard).hasValueGreaterThanOrEqualTo(30);
	}

	private PooledTcpTemplate startBehind(Mode mode, int messages, long work) {
		this.onDial = (link) -> {
			AtomicLong freeAt = new AtomicLong();
			link.server = (same, message) -> {
				long now = this.reactor.nanoTime();
				this.reactor.after(freeAt.updateAndGet((time) -> Math.max(time, now) + work) - now, () -> {
					if (!link.isClosed()) {
						this.handled.add(message);
						link.reply(0, message);
					}
				});
			};
			link.atHalfClose = () -> this.reactor.after(Math.max(0, freeAt.get() - this.reactor.nanoTime()) + MILLI,
					link::hangUp);
			link.accept();
		};
		PooledTcpTemplate template = start(mode, DEFAULTS);
		IntStream.range(0, messages).forEach((i) -> template.sendAsync(Integer.toString(i)));
		this.reactor.runFor(SECOND);
		return template;
	}

}
