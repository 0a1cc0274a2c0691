package dev.tcppool.actuate;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.Kind;
import io.micrometer.observation.transport.SenderContext;
import org.jspecify.annotations.Nullable;

import dev.tcppool.PoolSnapshot.Outcome;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.ReplyType;
import dev.tcppool.TcpConnectionCallback;
import dev.tcppool.TcpPoolException;
import dev.tcppool.TcpReply;

/**
 * A template whose calls are observations.
 */
final class ObservedTemplate implements PooledTcpTemplate {

	private static final String ADDRESS = "address";

	private final String service;

	private final PooledTcpTemplate delegate;

	private final ObservationRegistry registry;

	ObservedTemplate(String service, PooledTcpTemplate delegate, ObservationRegistry registry) {
		this.service = service;
		this.delegate = delegate;
		this.registry = registry;
	}

	@Override
	public <T> TcpReply<T> exchange(Object request, ReplyType<T> replyType) {
		return observe(start("request"), () -> this.delegate.exchange(request, replyType));
	}

	@Override
	public <T> CompletableFuture<T> sendAndReceiveAsync(Object request, ReplyType<T> replyType) {
		return observeAsync(start("request"), () -> this.delegate.exchangeAsync(request, replyType), TcpReply::body);
	}

	@Override
	public <T> CompletableFuture<TcpReply<T>> exchangeAsync(Object request, ReplyType<T> replyType) {
		return observeAsync(start("request"), () -> this.delegate.exchangeAsync(request, replyType),
				Function.identity());
	}

	@Override
	public void send(Object message) {
		observe(start("send"), () -> {
			this.delegate.send(message);
			return true;
		});
	}

	@Override
	public CompletableFuture<Void> sendAsync(Object message) {
		return observeAsync(start("send"), () -> this.delegate.sendAsync(message), Function.identity());
	}

	@Override
	public <T extends @Nullable Object> T execute(TcpConnectionCallback<T> callback) {
		Observation observation = start("execute");
		return observe(observation, () -> this.delegate.execute((connection) -> {
			observation.highCardinalityKeyValue(ADDRESS, connection.instance());
			return callback.doWithConnection(connection);
		}));
	}

	@Override
	public PooledTcpTemplate withTimeout(Duration timeout) {
		return view(this.delegate.withTimeout(timeout));
	}

	@Override
	public PooledTcpTemplate withRoutingKey(String key) {
		return view(this.delegate.withRoutingKey(key));
	}

	@Override
	public PooledTcpTemplate withInstance(String address) {
		return view(this.delegate.withInstance(address));
	}

	@Override
	public PooledTcpTemplate withPriority(int priority) {
		return view(this.delegate.withPriority(priority));
	}

	@Override
	public PooledTcpTemplate idempotent() {
		return view(this.delegate.idempotent());
	}

	private PooledTcpTemplate view(PooledTcpTemplate template) {
		return new ObservedTemplate(this.service, template, this.registry);
	}

	private Observation start(String operation) {
		return Observation.createNotStarted(TcpPoolObservations.NAME, this::context, this.registry)
			.contextualName(this.service + " " + operation)
			.lowCardinalityKeyValue("pool", this.service)
			.lowCardinalityKeyValue("operation", operation)
			.start();
	}

	private Observation.Context context() {
		// This makes a client span. The payload is the user's, so no header is added.
		SenderContext<String> context = new SenderContext<>((carrier, key, value) -> {
		}, Kind.CLIENT);
		context.setCarrier(this.service);
		context.setRemoteServiceName(this.service);
		return context;
	}

	private static <T extends @Nullable Object> T observe(Observation observation, Supplier<T> call) {
		T result = stopIfThrown(observation, call);
		stop(observation, result, null);
		return result;
	}

	private static <R, T> CompletableFuture<T> observeAsync(Observation observation,
			Supplier<CompletableFuture<R>> call, Function<R, T> mapper) {
		return ScopedFuture.following(stopIfThrown(observation, call), mapper, observation,
				(result, failure) -> stop(observation, result, failure));
	}

	@SuppressWarnings("try")
	private static <T extends @Nullable Object> T stopIfThrown(Observation observation, Supplier<T> call) {
		try (Observation.Scope ignored = observation.openScope()) {
			return call.get();
		}
		catch (Throwable ex) {
			stop(observation, null, ex);
			throw ex;
		}
	}

	private static void stop(Observation observation, @Nullable Object result, @Nullable Throwable failure) {
		String address = (result instanceof TcpReply<?> reply) ? reply.instance()
				: (failure instanceof TcpPoolException ex) ? ex.instance() : null;
		if (address != null) {
			observation.highCardinalityKeyValue(ADDRESS, address);
		}
		Outcome outcome = (failure != null) ? Outcome.of(failure) : Outcome.SUCCESS;
		if (failure != null && outcome != Outcome.CANCELLED) {
			observation.error(failure);
		}
		observation.lowCardinalityKeyValue("outcome", Descriptions.label(outcome)).stop();
	}

}
