package dev.tcppool.server;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import dev.tcppool.ConnectionLostException;
import dev.tcppool.Mode;
import dev.tcppool.OneWayReplies;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.Tls;
import dev.tcppool.TlsEngine;
import dev.tcppool.protocol.Correlation;
import dev.tcppool.protocol.Framings;
import dev.tcppool.standalone.TcpPoolFactory;
import dev.tcppool.testing.Authority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

/**
 * The two ends together.
 */
class PoolClientTests extends ServerFixture {

	private final TcpPoolFactory pools = new TcpPoolFactory(1);

	private PooledTcpTemplate template(TcpPoolCustomizer settings) {
		return pool(settings).template();
	}

	private TcpPool pool(TcpPoolCustomizer settings) {
		return this.pools.create("server", (pool) -> {
			pool.addresses("127.0.0.1:" + this.server.port()).timeout(Duration.ofMinutes(1));
			settings.customize(pool);
		});
	}

	@AfterEach
	void closePools() {
		this.pools.close();
	}

	@ParameterizedTest
	@EnumSource
	void everyCallGetsItsOwnReplyHoweverLongEachTakes(Mode mode) {
		Random random = new Random(5);
		start((request) -> {
			LockSupport.parkNanos(random.nextInt(1_000_000));
			return request;
		}, (builder) -> builder.matchById(mode == Mode.MULTIPLEXED));
		PooledTcpTemplate template = template((pool) -> {
			pool.mode(mode);
			if (mode == Mode.MULTIPLEXED) {
				pool.correlation(Correlation.at(0, 4));
			}
		});
		List<String> requests = Stream.of(numbers(1000)).map("%4s"::formatted).toList();
		assertThat(requests.stream().map(template::sendAndReceiveAsync).toList()).map(CompletableFuture::join)
			.isEqualTo(requests);
	}

	@Test
	void aHandlerThatThrowsOrGivesNullNeverGivesACallerAnothersReply() {
		start(TcpHandler.text((request) -> {
			if (request.endsWith("77")) {
				throw new IllegalStateException();
			}
			return request.endsWith("33") ? null : request;
		}));
		PooledTcpTemplate template = template((pool) -> pool.mode(Mode.PIPELINED).maxPerInstance(1));
		for (String[] burst : List.of(new String[] { "1", "77", "2" }, new String[] { "1", "33", "2" })) {
			List<CompletableFuture<String>> calls = Stream.of(burst).map(template::sendAndReceiveAsync).toList();
			assertThat(calls.get(0).join()).isEqualTo("1");
			assertThatExceptionOfType(RuntimeException.class).isThrownBy(calls.get(1)::join)
				.withCauseInstanceOf(ConnectionLostException.class);
			// It may have been written late enough to go to a new connection.
			assertThat(calls.get(2).exceptionally((failure) -> "lost").join()).isIn("2", "lost");
		}
	}

	@ParameterizedTest
	@EnumSource
	void sendsAndCallsWorkSideBySide(OneWayReplies replies) {
		Set<String> sent = ConcurrentHashMap.newKeySet();
		start(TcpHandler.text((request) -> request.startsWith("call") ? request : sent.add(request) ? null : "twice"),
				(builder) -> builder.mixedOneWay(replies == OneWayReplies.NEVER));
		PooledTcpTemplate template = template((pool) -> pool.mode(Mode.PIPELINED).oneWayReplies(replies));
		for (String number : numbers(200)) {
			template.send(number);
			assertThat(template.sendAndReceive("call" + number)).isEqualTo("call" + number);
		}
		await().until(() -> sent.size() == 200);
		assertThat(this.server.snapshot().dropped().values()).containsOnly(0L);
	}

	@ParameterizedTest
	@EnumSource(names = { "JDK", "OPENSSL" })
	void untilCloseWorksOverMutualTls(TlsEngine engine) {
		Authority authority = new Authority("ours");
		Tls tls = authority.tls(authority.issue("127.0.0.1"));
		start(ECHO, (builder) -> builder.framing(Framings.untilClose()).tls(() -> tls).clientAuth(true));
		PooledTcpTemplate template = template(
				(pool) -> pool.framing(Framings.untilClose()).tls(() -> tls).tlsEngine(engine));
		for (String number : numbers(3)) {
			assertThat(template.sendAndReceive(number.repeat(50_000))).isEqualTo(number.repeat(50_000));
		}
	}

	@ParameterizedTest
	@CsvSource({ "JDK, TLSv1.2", "JDK, TLSv1.3", "OPENSSL, TLSv1.2", "OPENSSL, TLSv1.3" })
	void oneWayMessagesStayInOrderThoughTlsAnswersAHalfCloseAtOnce(TlsEngine engine, String protocol) {
		Authority authority = new Authority("ours");
		Tls tls = authority.tls(authority.issue("127.0.0.1")).withOptions(List.of(protocol), List.of());
		List<String> handled = new CopyOnWriteArrayList<>();
		start(TcpHandler.text((message) -> {
			if (message.equals("slow")) {
				this.gate.await();
			}
			handled.add(message);
			return message;
		}), (builder) -> builder.tls(() -> tls).tlsEngine(engine));
		TcpPool pool = pool((settings) -> settings.tls(() -> tls).tlsEngine(engine));
		pool.template().send("slow");
		pool.template().send("second");
		pool.reconnect("127.0.0.1:" + this.server.port());
		pool.template().sendAsync("third");
		await().during(SHORT).until(handled::isEmpty);
		this.gate.countDown();
		await().until(() -> handled.size() == 3);
		assertThat(handled).containsExactly("slow", "second", "third");
		assertThat(pool.snapshot().totals().dropped().values()).containsOnly(0L);
	}

}
