package dev.tcppool.simulation;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

import dev.tcppool.Mode;
import dev.tcppool.OneWayReplies;
import dev.tcppool.PooledTcpTemplate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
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

	@Test
	void aPushListenerThatOutlastsItsConnectionLeavesNoTimer() {
		start(Mode.EXCLUSIVE,
				(settings) -> settings.maxPerInstance(1)
					.drainTimeout(Duration.ofMillis(100))
					.onPush((frame) -> true, (frame, from) -> null));
		this.reactor.runFor(SECOND);
		List<Runnable> slow = new ArrayList<>();
		this.background = slow::add;
		TextLink link = this.links.get(0);
		link.reply(MILLI, "push");
		this.reactor.runFor(10 * MILLI);
		this.pool.reconnect("127.0.0.1:1");
		this.reactor.runFor(300 * MILLI);
		assertThat(link.isClosed()).isTrue();
		int timers = this.reactor.engineTimers();
		this.background = this.reactor::execute;
		slow.forEach(this.background::execute);
		this.reactor.runFor(0);
		assertThat(this.reactor.engineTimers()).isEqualTo(timers);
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

	@ParameterizedTest
	@EnumSource(Mode.class)
	void ageIsNoReasonToReplaceItWhileTheServerIsBehind(Mode mode) {
		PooledTcpTemplate template = startBehind(mode, 60, SECOND);
		assertThat(failedSends(template, 1, 3600)).isZero();
		assertThat(this.handled.stream().map(Integer::valueOf).toList()).hasSizeGreaterThan(3600).isSorted();
	}

	@ParameterizedTest
	@CsvSource({ "0,1,20", "20,1,0", "1,5,4", "0,65,0" })
	void aServerThatIgnoresAHalfCloseCostsMessagesAtMostOnce(int chatterSeconds, int sendSeconds, int mostFailed) {
		this.onDial = (link) -> {
			link.server = (same, message) -> {
			};
			link.atHalfClose = () -> {
			};
			for (int at = 60; chatterSeconds > 0 && at < 7200; at += chatterSeconds) {
				link.reply(at * SECOND + MILLI, "status");
			}
			link.accept();
		};
		PooledTcpTemplate template = start(Mode.EXCLUSIVE, DEFAULTS);
		assertThat(failedSends(template, sendSeconds, 7200 / sendSeconds)).isLessThanOrEqualTo(mostFailed);
		assertThat(this.links.stream().filter((link) -> !link.isClosed())).hasSizeLessThan(3);
	}

	@ParameterizedTest
	@CsvSource({ "MULTIPLEXED,DISCARD", "EXCLUSIVE,NEVER" })
	void aMessageThatALongCallWaitsForIsNotStuckBehindIt(Mode mode, OneWayReplies replies) {
		echoAfter(60 * SECOND);
		PooledTcpTemplate template = start(mode, (settings) -> settings.oneWayReplies(replies));
		template.sendAsync("1|first");
		this.reactor.runFor(SECOND);
		template.sendAndReceiveAsync("7|work");
		CompletableFuture<Void> cancel = template.sendAsync("7|cancel");
		this.reactor.runFor(2 * SECOND);
		assertThat(cancel).isCompleted();
	}

	@Test
	void aRetiredConnectionTakesMessagesForAsLongAsItStaysForACall() {
		echoAfter(8 * SECOND);
		PooledTcpTemplate template = start(Mode.MULTIPLEXED, DEFAULTS);
		template.sendAndReceiveAsync("7|work");
		template.sendAsync("1|first");
		this.reactor.runFor(SECOND);
		this.pool.reconnect("127.0.0.1:1");
		template.sendAsync("2|second");
		this.reactor.runFor(MILLI);
		assertThat(this.links.get(0).received).endsWith("2|second");
	}

	private long failedSends(PooledTcpTemplate template, int everySeconds, int count) {
		List<CompletableFuture<Void>> sends = new ArrayList<>();
		for (int i = 0; i < count; i++) {
			sends.add(template.sendAsync(Integer.toString(1000 + i)));
			this.reactor.runFor(everySeconds * SECOND);
		}
		this.reactor.runFor(10 * SECOND);
		return sends.stream().filter(CompletableFuture::isCompletedExceptionally).count();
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
