package dev.tcppool.client.calling;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import dev.tcppool.ConnectionLostException;
import dev.tcppool.ConversionException;
import dev.tcppool.Mode;
import dev.tcppool.PoolClosedException;
import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpCall;
import dev.tcppool.TcpCallInterceptor;
import dev.tcppool.TcpPool;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpReply;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.test.StubCall;
import dev.tcppool.test.StubTcpTemplate;
import dev.tcppool.testing.AbstractPoolTests;
import dev.tcppool.testing.CapturedLog;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

/**
 * What interceptors see and may do, in every form of call.
 */
@Execution(ExecutionMode.CONCURRENT)
class InterceptorTests extends AbstractPoolTests {

	private final ScriptedServer server = server();

	private final List<TcpCall.Result> results = new CopyOnWriteArrayList<>();

	private final TcpCallInterceptor noting = (call) -> call.onEnd(this.results::add).proceed();

	private final RuntimeException bug = new ArithmeticException("bug");

	@ParameterizedTest
	@EnumSource
	void eachSeesTheCallOnceInOrderAndItsEndInReverse(Form form) {
		List<String> seen = new CopyOnWriteArrayList<>();
		BiFunction<String, TcpCall, TcpCall.Handled> note = (name, call) -> {
			seen.add(name + " " + call.pool() + " " + call.kind() + " " + call.options().priority());
			return call.onEnd((result) -> seen.add(name + " ended " + result.failure())).proceed();
		};
		form.call(with((call) -> note.apply("a", call), (call) -> note.apply("b", call)).withPriority(3), "hi");
		assertThat(seen).containsExactly("a orders " + form.kind + " 3", "b orders " + form.kind + " 3", "b ended null",
				"a ended null");
	}

	@ParameterizedTest
	@EnumSource
	void bytesAreChangedOnTheWayOutAndBack(Form form) {
		String reply = form.call(with(marking("a"), marking("b")), "hi");
		awaitReceived(this.server, "hi>a>b");
		assertThat(reply).isEqualTo((form.kind == TcpCall.Kind.SEND) ? null : "hi>a>b<b<a");
	}

	@ParameterizedTest
	@EnumSource
	void changedOptionsApply(Form form) {
		ScriptedServer other = server();
		PooledTcpTemplate template = template(Mode.EXCLUSIVE,
				using((call) -> call.mapOptions((options) -> options.withInstance(other.address())).proceed()),
				this.server, other);
		form.call(template.withInstance(this.server.address()), "hi");
		awaitReceived(other, "hi");
	}

	@Test
	void whatALaterOneOrTheCallerChangesDoesNotShowInAnEarlierOne() {
		List<String> seen = new CopyOnWriteArrayList<>();
		PooledTcpTemplate template = with((call) -> call.onEnd((result) -> seen.add(text(call.request()))).proceed(),
				(call) -> call.mapRequest((request) -> {
					request[4] = '!';
					return request;
				}).proceed());
		byte[] request = bytes("hold-");
		CompletableFuture<byte[]> reply = template.sendAndReceiveAsync(request);
		request[0] = 'X';
		this.gate.countDown();
		assertThat(text(result(reply))).isEqualTo("hold!");
		assertThat(seen).containsExactly("hold-");
	}

	@ParameterizedTest
	@EnumSource(names = "EXECUTE", mode = EnumSource.Mode.EXCLUDE)
	void anAnswerReachesNeitherLaterOnesNorTheServer(Form form) {
		String reply = form.call(with(marking("a"), (call) -> call.answer("own"), this.noting), "hi");
		assertThat(reply).isEqualTo((form.kind == TcpCall.Kind.SEND) ? null : "own<a");
		assertThat(this.results).isEmpty();
		assertThat(this.server.received()).isEmpty();
	}

	@Test
	void anAnswerNamesNoInstanceAndAnExecuteCannotHaveOne() {
		PooledTcpTemplate template = with(this.noting, (call) -> call.answer(List.of(1)));
		assertThat(template.exchange("hi", Object.class)).isEqualTo(new TcpReply<>(List.of(1), ""));
		assertThat(this.results.get(0).instance()).isNull();
		assertThatIllegalStateException().isThrownBy(() -> Form.EXECUTE.call(template, "hi"))
			.withMessageContaining("cannot answer an execute");
	}

	@ParameterizedTest
	@EnumSource(names = { "BLOCKING", "ASYNC" })
	void aFallbackReplacesAFailureOrKeepsIt(Form form) {
		PooledTcpTemplate template = with(
				(call) -> call.recover((ex) -> text(call.request()).equals("die") ? "stale" : null).proceed(),
				this.noting);
		assertThat(form.call(template, "die")).isEqualTo("stale");
		assertThat(this.results.get(0).failure()).isInstanceOf(ConnectionLostException.class);
		assertThat(this.results.get(0).instance()).isEqualTo(this.server.address());
		failure(ConnectionLostException.class, () -> form.call(template, "die again"));
	}

	@ParameterizedTest
	@EnumSource
	void oneThatThrowsFirstFailsTheCallUnwritten(Form form) {
		PooledTcpTemplate template = with(this.noting, (call) -> {
			throw this.bug;
		});
		assertThat(failure(RuntimeException.class, () -> form.call(template, "hi"))).isSameAs(this.bug);
		assertThat(this.results).map(TcpCall.Result::failure).containsExactly(this.bug);
		assertThat(this.server.received()).isEmpty();
	}

	@ParameterizedTest
	@EnumSource
	void oneThatProceedsTwiceWritesOnceAndFailsTheCall(Form form) {
		PooledTcpTemplate template = with(this.noting, (call) -> {
			call.proceed();
			return call.proceed();
		}, this.noting);
		IllegalStateException failure = failure(IllegalStateException.class, () -> form.call(template, "hi"));
		assertThat(failure).hasMessageContainingAll("InterceptorTests", "'orders'", "already proceeded");
		assertThat(this.results).map(TcpCall.Result::failure).containsExactly(null, failure);
		eventually(() -> assertThat(this.server.received()).containsExactly("hi"));
	}

	@ParameterizedTest
	@EnumSource
	void oneThatReturnsNullFailsTheCallAndCannotProceedLater(Form form) {
		AtomicReference<TcpCall> kept = new AtomicReference<>();
		PooledTcpTemplate template = with((call) -> {
			kept.set(call);
			return null;
		});
		assertThat(failure(IllegalStateException.class, () -> form.call(template, "hi")))
			.hasMessageContaining("must return what proceed() or answer() returned");
		assertThatIllegalStateException().isThrownBy(kept.get()::proceed);
		assertThat(this.server.received()).isEmpty();
	}

	@ParameterizedTest
	@EnumSource(names = { "BLOCKING", "ASYNC", "EXECUTE" })
	void aFunctionThatReturnsNullFailsTheCall(Form form) {
		PooledTcpTemplate template = with((call) -> call.mapReply((reply) -> null).proceed());
		assertThat(failure(NullPointerException.class, () -> form.call(template, "hi")))
			.hasMessageContaining("gave a function that returned null");
	}

	@ParameterizedTest
	@EnumSource(names = { "BLOCKING", "ASYNC" })
	void aBrokenListenerOrContextIsLoggedAndCostsNoReply(Form form, CapturedLog log) {
		PooledTcpTemplate template = with((call) -> call.inContext((task) -> {
			throw this.bug;
		}).onEnd((result) -> {
			throw this.bug;
		}).proceed(), this.noting);
		assertThat(form.call(template, "hi")).isEqualTo("hi");
		assertThat(this.results).hasSize(1);
		eventually(() -> assertThat(log).contains("an interceptor, at the end of a call, threw java.lang.Arithmetic"));
	}

	@ParameterizedTest
	@EnumSource
	void aCallWhoseTimeAnInterceptorUsedUpIsNotWritten(Form form) {
		PooledTcpTemplate template = with(taking(millis(30))).withTimeout(millis(20));
		TcpTimeoutException timeout = failure(TcpTimeoutException.class, () -> form.call(template, "hi"));
		assertThat(timeout).hasMessageContaining("timed out after 20ms while in its interceptors");
		assertThat(timeout.mayHaveBeenProcessed()).isFalse();
	}

	@ParameterizedTest
	@EnumSource(names = { "BLOCKING", "ASYNC", "EXECUTE" })
	void theDeadlineCountsFromWhenTheCallWasMade(Form form) {
		PooledTcpTemplate template = with(this.noting, taking(millis(600))).withTimeout(millis(700));
		// A busy machine can make one call late. A deadline that began anew makes all
		// late.
		eventually(() -> {
			this.results.clear();
			assertThat(failure(TcpTimeoutException.class, () -> form.call(template, "hold")))
				.hasMessageContaining("700ms");
			assertThat(this.results.get(0).elapsed()).isBetween(millis(600), millis(1299));
		});
	}

	@Test
	void aBlockingCallEndsOnItsOwnThreadWithItsOwnStack() {
		List<Thread> threads = new CopyOnWriteArrayList<>();
		PooledTcpTemplate template = with(
				(call) -> call.onEnd((result) -> threads.add(Thread.currentThread())).proceed());
		assertThat(failure(ConnectionLostException.class, () -> template.sendAndReceive("die")))
			.hasStackTraceContaining("aBlockingCallEndsOnItsOwnThread");
		assertThat(threads).containsExactly(Thread.currentThread());
	}

	@Test
	void endingTheFutureInAnyWayEndsTheCallAndTellsEachListenerOnce() {
		TcpPool pool = pool(Mode.EXCLUSIVE,
				both(ONE_CALL, using(this.noting, (call) -> call.recover((ex) -> "stale").proceed())), this.server);
		CompletableFuture<String> held = hold(pool.template(), this.server);
		List<Consumer<CompletableFuture<String>>> ways = List.of((future) -> future.cancel(true),
				(future) -> future.complete("own"), (future) -> future.completeExceptionally(this.bug),
				(future) -> future.completeAsync(() -> "own", Runnable::run), (future) -> future.obtrudeValue("own"),
				(future) -> future.obtrudeException(this.bug));
		for (Consumer<CompletableFuture<String>> way : ways) {
			CompletableFuture<String> future = pool.template().sendAndReceiveAsync("never");
			awaitWaiting(pool, 1);
			way.accept(future);
			assertThat(future).isDone();
			awaitWaiting(pool, 0);
			future.cancel(true);
		}
		assertThat(this.results).hasSize(ways.size())
			.allMatch((result) -> result.failure() instanceof CancellationException);
		this.gate.countDown();
		result(held);
		assertEchoes(pool.template(), "after");
		assertThat(this.server.received()).doesNotContain("never");
	}

	@Test
	void messagesThatCannotBeConvertedAndRefusedCallsAreSeenToo() {
		TcpPool pool = pool(Mode.EXCLUSIVE, using(this.noting, marking("a")), this.server);
		failure(ConversionException.class, pool.template().sendAsync("\ud800"));
		assertThat(pool.snapshot().totals().calls()).containsEntry(Outcome.ERROR, 1L);
		failure(ConversionException.class, () -> pool.template().sendAndReceive("text", Integer.class));
		pool.close();
		failure(PoolClosedException.class, pool.template().sendAsync("late"));
		assertThat(this.results).map(TcpCall.Result::failure)
			.hasExactlyElementsOfTypes(ConversionException.class, ConversionException.class, PoolClosedException.class);
	}

	@Test
	void aPoolThatCannotStartFailsTheFutureOfItsFirstCallWithOrWithoutThem() {
		TcpPoolCustomizer faulty = (pool) -> pool.loadBalancer((context) -> {
			throw this.bug;
		});
		for (TcpPoolCustomizer settings : List.of(faulty, both(faulty, using(this.noting)))) {
			CompletableFuture<String> future = newPool(Mode.EXCLUSIVE, settings, this.server).template()
				.sendAndReceiveAsync("hi");
			assertThat(failure(RuntimeException.class, future)).isSameAs(this.bug);
		}
		assertThat(this.results).map(TcpCall.Result::failure).containsExactly(this.bug);
	}

	@Test
	void retriesAndHandshakesDoNotPassThem() {
		ScriptedServer dying = server(Script.each((peer, request) -> {
			if (!request.equals("hello")) {
				peer.reset();
			}
			peer.write(request);
		}));
		TcpPool pool = pool(Mode.EXCLUSIVE,
				both(using(this.noting, marking("a")),
						(settings) -> settings.handshake((connection) -> connection.sendAndReceive("hello"))),
				dying, this.server);
		patiently().until(() -> {
			this.results.clear();
			assertThat(pool.template().idempotent().sendAndReceive("hi")).isEqualTo("hi>a<a");
			assertThat(this.results).hasSize(1);
			return dying.received().contains("hi>a");
		});
	}

	@Test
	void whatACallbackOfExecuteThrowsComesOutUnchangedWithItsInstanceNoted() {
		IOException checked = new IOException();
		PooledTcpTemplate template = with(this.noting);
		assertThat(failure(IOException.class, () -> template.execute((connection) -> sneak(checked))))
			.isSameAs(checked);
		assertThat(this.results.get(0).instance()).isEqualTo(this.server.address());
	}

	@ParameterizedTest
	@EnumSource
	void aStubRunsThemToo(Form form) {
		StubTcpTemplate stub = new StubTcpTemplate((call) -> call.text().toUpperCase(Locale.ROOT));
		String reply = form.call(stub.withInterceptors("orders", this.noting, marking("a")).withPriority(2), "hi");
		assertThat(reply).isEqualTo((form.kind == TcpCall.Kind.SEND) ? null : "HI>A<a");
		assertThat(stub.calls()).map(StubCall::text).containsExactly("hi>a");
		assertThat(stub.calls().get(0).options().priority()).isEqualTo(2);
		assertThat(this.results).hasSize(1);
	}

	private PooledTcpTemplate with(TcpCallInterceptor... interceptors) {
		return template(Mode.EXCLUSIVE, using(interceptors), this.server);
	}

	private static TcpPoolCustomizer using(TcpCallInterceptor... interceptors) {
		return (pool) -> List.of(interceptors).forEach(pool::interceptor);
	}

	private static TcpCallInterceptor marking(String name) {
		return (call) -> call.mapRequest(adding(">" + name)).mapReply(adding("<" + name)).proceed();
	}

	private static UnaryOperator<byte[]> adding(String mark) {
		return (payload) -> bytes(text(payload) + mark);
	}

	private static TcpCallInterceptor taking(Duration time) {
		return (call) -> {
			throughout(time, Thread::onSpinWait);
			return call.proceed();
		};
	}

	@SuppressWarnings("unchecked")
	private static <E extends Throwable> String sneak(Throwable failure) throws E {
		throw (E) failure;
	}

	enum Form {

		BLOCKING(TcpCall.Kind.REQUEST), EXCHANGE(TcpCall.Kind.REQUEST), ASYNC(TcpCall.Kind.REQUEST),
		EXCHANGE_ASYNC(TcpCall.Kind.REQUEST), SEND(TcpCall.Kind.SEND), SEND_ASYNC(TcpCall.Kind.SEND),
		EXECUTE(TcpCall.Kind.EXECUTE);

		final TcpCall.Kind kind;

		Form(TcpCall.Kind kind) {
			this.kind = kind;
		}

		String call(PooledTcpTemplate template, String request) {
			return switch (this) {
				case BLOCKING -> template.sendAndReceive(request);
				case EXCHANGE -> template.exchange(request, String.class).body();
				case ASYNC -> join(template.sendAndReceiveAsync(request));
				case EXCHANGE_ASYNC -> join(template.exchangeAsync(request, String.class)).body();
				case SEND -> {
					template.send(request);
					yield null;
				}
				case SEND_ASYNC -> (String) (Object) join(template.sendAsync(request));
				case EXECUTE -> template.execute((connection) -> connection.sendAndReceive(request));
			};
		}

		private static <T> T join(CompletableFuture<T> future) {
			try {
				return future.join();
			}
			catch (CompletionException ex) {
				throw (RuntimeException) ex.getCause();
			}
		}

	}

}
