package dev.tcppool.simulation;

import java.lang.reflect.Proxy;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.internal.client.Pool;
import dev.tcppool.internal.loop.Parking;
import dev.tcppool.internal.loop.Resources;
import dev.tcppool.internal.transport.IoThreads;
import dev.tcppool.internal.transport.Reactor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import static dev.tcppool.simulation.World.MILLI;
import static dev.tcppool.simulation.World.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Calls of {@code reconfigure} while the reactor has yet to take an earlier one.
 */
class OverlappingChangeTests {

	private static final String ADDRESS = "127.0.0.1:1";

	private final VirtualReactor reactor = new VirtualReactor();

	private final IoThreads other = new IoThreads("other-io", 1, true);

	private Pool pool;

	private int dials;

	@BeforeEach
	void start() {
		Thread own = Thread.currentThread();
		Reactor onThisThread = (Reactor) Proxy.newProxyInstance(getClass().getClassLoader(),
				new Class<?>[] { Reactor.class }, (proxy, method, arguments) -> method.getName().equals("inReactor")
						? own.equals(Thread.currentThread()) : method.invoke(this.reactor, arguments));
		this.reactor.network = (dial, listener) -> {
			this.dials++;
			return new EchoLink(this.reactor, listener, MILLI);
		};
		this.pool = new Pool("simulated", (settings) -> settings.addresses(ADDRESS), new Resources(onThisThread,
				this.reactor::execute, VirtualReactor::runAtOnce, new SplittableRandom(1), Parking.THREADS));
		this.pool.start();
		this.reactor.runFor(SECOND);
	}

	@AfterEach
	void stop() {
		this.other.close();
		this.pool.beginStop(true);
		this.reactor.runFor(60 * SECOND);
	}

	@Test
	void aRefusedChangeIsNoPartOfLaterOnes() {
		queue((settings) -> settings.loadBalancer((context) -> {
			throw new IllegalArgumentException("no picker");
		}));
		queue((settings) -> settings.weight(ADDRESS, 2));
		assertThat(weight()).isOne();
		this.pool.reconfigure((settings) -> settings.weight(ADDRESS, 3));
		assertThat(weight()).isEqualTo(3);
	}

	@Test
	void aChangeOnTheReactorIsNotUndoneByOneThatItOvertook() {
		queue((settings) -> settings.weight(ADDRESS, 2).minPerInstance(3));
		this.pool.reconfigure((settings) -> settings.weight(ADDRESS, 3));
		assertThat(weight()).isEqualTo(3);
		assertThat(this.dials).isEqualTo(3);
	}

	@Test
	void norIsOneThatIsMadeWhileThePoolStops() {
		queue((settings) -> settings.weight(ADDRESS, 2));
		this.pool.beginStop(false);
		this.pool.reconfigure((settings) -> settings.weight(ADDRESS, 3));
		this.reactor.runFor(60 * SECOND);
		this.pool.start();
		assertThat(weight()).isEqualTo(3);
	}

	/** Another pool's I/O thread does not wait for its change to be taken. */
	private void queue(TcpPoolCustomizer change) {
		CompletableFuture.runAsync(() -> this.pool.reconfigure(change), this.other.next(Runnable::run)::execute).join();
	}

	private double weight() {
		this.reactor.runFor(SECOND);
		return this.pool.snapshot().instances().get(0).weight();
	}

}
