package dev.tcppool.benchmarks.scenarios;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

import dev.tcppool.benchmarks.harness.Payload;
import dev.tcppool.benchmarks.harness.Usage;
import dev.tcppool.benchmarks.servers.Backend;

/**
 * Open-loop load on one client: calls arrive at random times, at a steady average rate,
 * whether or not earlier ones have ended.
 */
final class Traffic {

	private final List<CompletableFuture<Outcome>> calls = new ArrayList<>();

	private final Thread schedule = new Thread(this::offer, "schedule");

	private final Caller caller;

	private final int size;

	private volatile double rate;

	private volatile boolean stopped;

	Traffic(Caller caller, double rate, int size) {
		this.caller = caller;
		this.rate = rate;
		this.size = size;
		this.schedule.setDaemon(true);
		this.schedule.start();
	}

	void rate(double rate) {
		this.rate = rate;
	}

	void stop() {
		this.stopped = true;
	}

	/** Waits for the calls that are still open. It throws if any got a wrong reply. */
	Outcomes finish() throws InterruptedException {
		stop();
		this.schedule.join();
		CompletableFuture.allOf(this.calls.toArray(CompletableFuture<?>[]::new)).orTimeout(1, TimeUnit.MINUTES).join();
		return new Outcomes(this.calls.stream().map(CompletableFuture::join).toList());
	}

	private void offer() {
		SplittableRandom random = new SplittableRandom(1);
		long next = System.nanoTime();
		while (!this.stopped) {
			long due = next;
			Usage.pauseUntil(due);
			Payload payload = new Payload(this.calls.size(), this.size);
			this.calls.add(CompletableFuture.completedFuture(payload.next())
				.thenCompose((request) -> this.caller.call(request, due))
				.thenApply((answer) -> check(answer, payload, due)));
			next += (long) (random.nextExponential() * 1e9 / this.rate);
		}
	}

	private static Outcome check(Caller.Answer answer, Payload payload, long due) {
		byte[] reply = answer.reply();
		if (reply == null || payload.isEchoedBy(reply)) {
			return new Outcome(due, System.nanoTime(), answer.port(), answer.failure());
		}
		if (Backend.isError(reply)) {
			return new Outcome(due, System.nanoTime(), answer.port(), "an error reply");
		}
		throw new IllegalStateException("A caller got a reply that is not its own");
	}

}
