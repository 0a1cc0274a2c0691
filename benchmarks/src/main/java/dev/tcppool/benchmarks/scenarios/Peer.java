package dev.tcppool.benchmarks.scenarios;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

import dev.tcppool.benchmarks.clients.SocketPool;
import reactor.core.publisher.Mono;

import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.loadbalancer.Response;
import org.springframework.cloud.client.loadbalancer.reactive.ReactiveLoadBalancer;

/**
 * Spring Cloud LoadBalancer over a {@link SocketPool} for each instance. Every call has a
 * thread of its own, and one deadline for borrowing and reading.
 */
final class Peer implements Caller, AutoCloseable {

	private final ExecutorService threads = Executors.newCachedThreadPool();

	private final Map<Integer, SocketPool> pools = new ConcurrentHashMap<>();

	private final ReactiveLoadBalancer<ServiceInstance> loadBalancer;

	private final Duration timeout;

	Peer(ReactiveLoadBalancer<ServiceInstance> loadBalancer, Duration timeout) {
		this.loadBalancer = loadBalancer;
		this.timeout = timeout;
	}

	/** Chooses as Spring Cloud's blocking client does. */
	static ServiceInstance choose(ReactiveLoadBalancer<ServiceInstance> loadBalancer) {
		Response<ServiceInstance> choice = Mono.from(loadBalancer.choose()).block();
		ServiceInstance instance = (choice != null) ? choice.getServer() : null;
		if (instance == null) {
			throw new IllegalStateException("No instance is listed");
		}
		return instance;
	}

	@Override
	public CompletableFuture<Answer> call(byte[] request, long due) {
		return CompletableFuture.supplyAsync(() -> exchange(request, due + this.timeout.toNanos()), this.threads);
	}

	private Answer exchange(byte[] request, long deadline) {
		AtomicInteger writtenTo = new AtomicInteger();
		try {
			SocketPool pool = this.pools.computeIfAbsent(choose(this.loadBalancer).getPort(),
					(port) -> new SocketPool(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), null,
							null));
			byte[] reply = pool.use(Duration.ofMillis(millisUntil(deadline)), (connection) -> {
				connection.socket().setSoTimeout(millisUntil(deadline));
				writtenTo.set(connection.socket().getPort());
				return connection.call(request);
			});
			return new Answer(writtenTo.get(), reply, null);
		}
		catch (Exception ex) {
			return new Answer(writtenTo.get(), null, ex.toString());
		}
	}

	private static int millisUntil(long deadline) {
		return (int) Math.max(1, TimeUnit.NANOSECONDS.toMillis(deadline - System.nanoTime()));
	}

	@Override
	public void close() {
		this.threads.shutdownNow();
		this.pools.values().forEach(SocketPool::close);
	}

}
