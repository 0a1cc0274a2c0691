package dev.tcppool.internal.transport;

import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Nanos;

/**
 * Takes one {@link LoopLoan} after another from a reactor, with pauses between them. The
 * pause doubles at each request, since one that is refused tells nobody. It doubles again
 * when a loan ends early, so each short loan makes it four times as long. A loan that
 * lasts resets it.
 */
public final class LoopLoans {

	private static final long SHORTEST_PAUSE = Nanos.millis(10);

	private static final long LONGEST_PAUSE = Nanos.seconds(1);

	private static final long WORTHWHILE = Nanos.millis(100);

	private final Reactor reactor;

	private final Executor borrowers;

	private final Executor others;

	private final BooleanSupplier mayGoOn;

	private volatile @Nullable LoopLoan loan;

	// The rest belongs to the reactor.

	private long borrowedAt;

	private long pause = SHORTEST_PAUSE;

	private long pausedUntil;

	/**
	 * Prepares for loans.
	 * @param borrowers runs a task on one of {@link LoopLoan#threads}
	 * @param others takes the jobs that are left when a loan ends
	 * @param mayGoOn asked by both threads of a loan, and before each job; it clears the
	 * thread's interrupt
	 */
	public LoopLoans(Reactor reactor, Executor borrowers, Executor others, BooleanSupplier mayGoOn) {
		this.reactor = reactor;
		this.borrowers = borrowers;
		this.others = others;
		this.mayGoOn = mayGoOn;
	}

	/**
	 * Gives a job to the current thread, if that has borrowed the reactor.
	 */
	public boolean offer(Runnable job) {
		LoopLoan loan = this.loan;
		return loan != null && loan.offer(job);
	}

	/**
	 * Has a thread ask for a loan, unless this is a pause. For the reactor.
	 */
	public void request() {
		long now = this.reactor.nanoTime();
		if (now >= this.pausedUntil) {
			pauseFor(doubledPause(), now);
			this.borrowers.execute(this::borrow);
		}
	}

	private void borrow() {
		LoopLoan loan = new LoopLoan(this.reactor, this.others, this.mayGoOn, this::ended);
		if (loan.acquire()) {
			this.loan = loan;
			this.borrowedAt = this.reactor.nanoTime();
			loan.run();
		}
	}

	private void ended() {
		long now = this.reactor.nanoTime();
		pauseFor((now - this.borrowedAt >= WORTHWHILE) ? SHORTEST_PAUSE : doubledPause(), now);
	}

	private long doubledPause() {
		return Math.min(2 * this.pause, LONGEST_PAUSE);
	}

	private void pauseFor(long pause, long now) {
		this.pause = pause;
		this.pausedUntil = now + pause;
	}

}
