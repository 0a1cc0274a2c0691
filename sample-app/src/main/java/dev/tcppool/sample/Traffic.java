package dev.tcppool.sample;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/**
 * A steady stream of calls, so that there is something to watch.
 */
@Component
class Traffic {

	private static final int TICK_MILLIS = 10;

	private final Greeter greeter;

	private final double callsPerTick;

	private final LongAdder succeeded = new LongAdder();

	private final LongAdder failed = new LongAdder();

	private double due;

	Traffic(Greeter greeter, @Value("${sample.calls-per-second}") double callsPerSecond) {
		this.greeter = greeter;
		this.callsPerTick = callsPerSecond * TICK_MILLIS / 1000;
	}

	// A delay and not a rate, which would make up for a laptop's night of sleep at once.
	@Scheduled(fixedDelay = TICK_MILLIS)
	@SuppressWarnings("FutureReturnValueIgnored")
	void tick() {
		for (this.due += this.callsPerTick; this.due >= 1; this.due--) {
			this.greeter.greetAsync("customer-" + ThreadLocalRandom.current().nextInt(1000))
				.whenComplete((reply, failure) -> ((failure == null) ? this.succeeded : this.failed).increment());
		}
	}

	long succeeded() {
		return this.succeeded.sum();
	}

	long failed() {
		return this.failed.sum();
	}

}
