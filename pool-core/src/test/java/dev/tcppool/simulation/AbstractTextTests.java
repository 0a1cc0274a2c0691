package dev.tcppool.simulation;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

import dev.tcppool.Mode;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.internal.client.Pool;
import dev.tcppool.internal.loop.Parking;
import dev.tcppool.internal.loop.Resources;
import dev.tcppool.protocol.Correlation;
import org.junit.jupiter.api.AfterEach;

import static dev.tcppool.simulation.World.SECOND;

/**
 * Gives each test a pool with default settings on a virtual clock, over
 * {@link TextLink}s. A message's id is its text up to the first {@code |}.
 */
abstract class AbstractTextTests {

	static final TcpPoolCustomizer DEFAULTS = (settings) -> {
	};

	static final TcpPoolCustomizer ONE_CONNECTION = (settings) -> settings.maxPerInstance(1);

	final VirtualReactor reactor = new VirtualReactor();

	final List<TextLink> links = new ArrayList<>();

	final List<Throwable> failures = new ArrayList<>();

	/** When each reply came that was another call's. */
	final List<Long> wrongAt = new ArrayList<>();

	Consumer<TextLink> onDial = TextLink::accept;

	Executor background = this.reactor::execute;

	Pool pool;

	int answered;

	/** What a looping caller spends between calls. */
	long pause;

	private int calls;

	private boolean over;

	@AfterEach
	void stop() {
		this.over = true;
		this.pool.beginStop(true);
		this.reactor.runFor(60 * SECOND);
	}

	PooledTcpTemplate start(Mode mode, TcpPoolCustomizer customizer) {
		this.reactor.network = (dial, listener) -> {
			TextLink link = new TextLink(this.reactor, dial.port(), listener);
			this.links.add(link);
			this.onDial.accept(link);
			return link;
		};
		this.pool = new Pool("simulated", (settings) -> {
			settings.addresses("127.0.0.1:1").mode(mode);
			if (mode == Mode.MULTIPLEXED) {
				settings.correlation(Correlation.of(AbstractTextTests::id, AbstractTextTests::id));
			}
			customizer.customize(settings);
		}, new Resources(this.reactor, (task) -> this.background.execute(task), VirtualReactor::runAtOnce,
				new SplittableRandom(1), Parking.THREADS));
		this.pool.start();
		return this.pool.template();
	}

	/**
	 * Has every server accept, and echo after this time.
	 */
	void echoAfter(long latency) {
		this.onDial = (link) -> {
			link.server = (same, request) -> link.reply(latency, request);
			link.accept();
		};
	}

	CompletableFuture<String> call(PooledTcpTemplate template) {
		String request = "call-" + this.calls++;
		CompletableFuture<String> call = template.sendAndReceiveAsync(request);
		call.whenComplete((reply, failure) -> {
			if (failure != null) {
				this.failures.add(failure);
			}
			else if (reply.equals(request)) {
				this.answered++;
			}
			else {
				this.wrongAt.add(this.reactor.nanoTime());
			}
		});
		return call;
	}

	/**
	 * Starts callers that each make the next call when the last has ended.
	 */
	void loop(PooledTcpTemplate template, int callers) {
		for (int i = 0; i < callers && !this.over; i++) {
			call(template).whenComplete((reply, failure) -> this.reactor
				.after((failure != null) ? World.MILLI : this.pause, () -> loop(template, 1)));
		}
	}

	void callSteadily(PooledTcpTemplate template, int perSecond, int seconds) {
		for (int i = 0; i < perSecond * seconds; i++) {
			call(template);
			this.reactor.runFor(SECOND / perSecond);
		}
	}

	String lastError() {
		return this.pool.snapshot().instances().get(0).lastError();
	}

	private static String id(byte[] payload) {
		return new String(payload, StandardCharsets.UTF_8).split("\\|")[0];
	}

}
