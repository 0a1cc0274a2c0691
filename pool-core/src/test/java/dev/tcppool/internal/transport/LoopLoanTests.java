package dev.tcppool.internal.transport;

import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

/**
 * A loop that changes threads is run by one at a time, and loses no task and no job.
 */
class LoopLoanTests {

	private static final Duration PATIENCE = Duration.ofMinutes(1);

	private final IoThreads io = new IoThreads("test-io", 1, true);

	private final Reactor reactor = this.io.next(Runnable::run);

	private final ExecutorService workers = Executors.newCachedThreadPool(LoopLoan.threads("test-worker"));

	private final Queue<String> faults = new ConcurrentLinkedQueue<>();

	private final AtomicInteger inside = new AtomicInteger();

	private final AtomicInteger takenBack = new AtomicInteger();

	private final AtomicInteger ended = new AtomicInteger();

	private volatile LoopLoan loan;

	private volatile boolean wanted = true;

	@AfterEach
	void close() {
		this.wanted = false;
		this.io.close();
		this.workers.shutdown();
	}

	private boolean borrow() {
		LoopLoan loan = new LoopLoan(this.reactor, this.workers, () -> this.wanted, this.ended::incrementAndGet);
		if (!loan.acquire()) {
			return false;
		}
		this.loan = loan;
		loan.run();
		return true;
	}

	private void run(Runnable job) {
		LoopLoan loan = this.loan;
		if (loan == null || !loan.offer(job)) {
			this.workers.execute(job);
			this.workers.execute(this::borrow);
		}
	}

	private void onReactor(Runnable task) {
		this.reactor.execute(() -> {
			if (this.inside.incrementAndGet() > 1 || !this.reactor.inReactor() || !IoThreads.isCurrent()) {
				this.faults.add("a task runs on a thread that does not own the loop");
			}
			task.run();
			this.inside.decrementAndGet();
		});
	}

	/** Nothing else wakes the loop, so a task that it missed stays undone. */
	@Test
	void everyTaskAndJobRunsOnceWhileTheLoopIsLentAndTakenBackAgainAndAgain() throws InterruptedException {
		Semaphore done = new Semaphore(0);
		while (this.takenBack.get() < Integer.getInteger("loans", 20)) {
			onReactor(() -> run(() -> {
				if (this.reactor.inReactor() || IoThreads.isCurrent()) {
					this.faults.add("a job runs on a thread that owns the loop");
				}
				run(() -> onReactor(done::release));
				LoopLoan loan = this.loan;
				boolean borrowed = loan != null && loan.isMine();
				LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(LoopLoan.TICK));
				this.takenBack.addAndGet((borrowed && !loan.isMine()) ? 1 : 0);
				run(() -> onReactor(done::release));
				onReactor(done::release);
			}));
			assertThat(done.tryAcquire(3, 1, TimeUnit.MINUTES)).isTrue();
		}
		assertThat(done.availablePermits()).isZero();
		assertThat(this.faults).isEmpty();
	}

	@Test
	void aJobThatThrowsEndsTheLoanAndTheNextGoesToOthers() {
		CompletableFuture<Void> next = new CompletableFuture<>();
		await().atMost(PATIENCE).pollInterval(Duration.ofMillis(5)).until(() -> {
			this.workers.submit(this::borrow);
			onReactor(() -> {
				if (this.loan != null && this.loan.offer(() -> {
					throw new StackOverflowError();
				})) {
					this.loan.offer(() -> onReactor(() -> next.complete(null)));
				}
			});
			return next.isDone();
		});
		assertThat(this.ended).hasPositiveValue();
	}

	@Test
	void aLoopThatHasShutDownIsNotLent() {
		this.io.close();
		assertThat(this.workers.submit(this::borrow)).succeedsWithin(PATIENCE).isEqualTo(false);
	}

}
