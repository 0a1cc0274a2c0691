package dev.tcppool.internal.transport;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;

import dev.tcppool.internal.support.Nanos;

/**
 * A time during which a worker runs an event loop, so that it can do the jobs that the
 * loop finds without waking anybody. Jobs may block, so the worker lets go of the loop
 * for them. The loop's own thread watches, and takes the loop back if the worker stays
 * away. One atomic {@link #state} says whose the loop is, and orders their memory.
 */
public final class LoopLoan {

	/** With jobs further apart, the ticks cost more than the wake-ups that are saved. */
	public static final long BREAK_EVEN = Nanos.millis(1);

	/** How often the loop's own thread looks. */
	static final long TICK = Nanos.millis(2);

	/** A look that finds the borrower away for longer ends the loan. */
	private static final long LONGEST_ABSENCE = Nanos.millis(1) / 2;

	/** The ticks after which it is judged whether the loan still pays. */
	private static final int REVIEW_TICKS = 32;

	/** A loop that has shut down never answers. */
	private static final long LONGEST_WAIT = Nanos.millis(20);

	private static final long ASKED = -1;

	private static final long HELD = -2;

	private static final long OVER = -3;

	/** One of the constants, or since when the borrower has been away. */
	private final AtomicLong state = new AtomicLong(ASKED);

	private final Queue<Runnable> jobs = new ConcurrentLinkedQueue<>();

	private final Borrower borrower = (Borrower) Thread.currentThread();

	private final AtomicLong jobsDone = new AtomicLong();

	private final AtomicLong timeAway = new AtomicLong();

	private final NettyReactor reactor;

	private final LendingLoop loop;

	private final BooleanSupplier mayGoOn;

	private final Runnable onEnded;

	private final Executor others;

	/** Written before the loan is granted. */
	private Thread lender = this.borrower;

	private volatile boolean recalled;

	/**
	 * Prepares a loan to the current thread, which is one of {@link #threads}.
	 * @param others takes the jobs that are left when the loan ends
	 * @param mayGoOn asked by both threads, and before each job; it clears the thread's
	 * interrupt
	 * @param onEnded run on the reactor, if the loan was granted
	 */
	LoopLoan(Reactor reactor, Executor others, BooleanSupplier mayGoOn, Runnable onEnded) {
		this.reactor = (NettyReactor) reactor;
		this.loop = (LendingLoop) this.reactor.loop();
		this.others = others;
		this.mayGoOn = mayGoOn;
		this.onEnded = onEnded;
	}

	/**
	 * Makes daemon threads that can borrow.
	 */
	public static ThreadFactory threads(String name) {
		return new DefaultThreadFactory(name, true) {
			@Override
			protected Thread newThread(Runnable task, String name) {
				return new Borrower(this.threadGroup, task, name);
			}
		};
	}

	static boolean runsLoop(Thread thread) {
		return thread instanceof Borrower borrower && borrower.inLoop;
	}

	/**
	 * Asks for the loop. If this gives true, {@link #run} must follow at once.
	 * @return false if another has it, or its thread does not answer
	 */
	boolean acquire() {
		if (!this.loop.ask(this)) {
			return false;
		}
		this.reactor.execute(LendingLoop.NOTHING);
		long deadline = this.reactor.nanoTime() + LONGEST_WAIT;
		while (this.state.get() == ASKED) {
			long left = deadline - this.reactor.nanoTime();
			if ((left <= 0 || !this.mayGoOn.getAsBoolean()) && this.state.compareAndSet(ASKED, OVER)) {
				return false;
			}
			LockSupport.parkNanos(this, left);
		}
		return true;
	}

	/**
	 * Runs the loop and its jobs until the loan is over.
	 */
	void run() {
		try {
			do {
				this.borrower.inLoop = true;
				this.loop.runTasksForBorrower();
				// Whoever changes these wakes the loop with a task, so they come after
				// those.
				if (this.recalled || this.loop.isShuttingDown() || !this.mayGoOn.getAsBoolean()) {
					return;
				}
				this.loop.runIoForBorrower(this.jobs.isEmpty());
			}
			while (this.jobs.isEmpty() || doJobs());
		}
		finally {
			this.borrower.inLoop = false;
			this.state.set(OVER);
			LockSupport.unpark(this.lender);
		}
	}

	/**
	 * Lets go of the loop for the jobs.
	 * @return whether it has the loop again
	 */
	private boolean doJobs() {
		long leftAt = this.reactor.nanoTime();
		this.borrower.inLoop = false;
		this.state.set(leftAt);
		long done = this.jobsDone.getPlain();
		Runnable job;
		while (this.mayGoOn.getAsBoolean() && (job = this.jobs.poll()) != null) {
			job.run();
			done++;
		}
		this.jobsDone.setOpaque(done);
		this.timeAway.setOpaque(this.timeAway.getPlain() + this.reactor.nanoTime() - leftAt);
		return this.state.compareAndSet(leftAt, HELD);
	}

	/**
	 * Adds a job, if the current thread is the borrower.
	 * @return false if it is not, or no longer
	 */
	boolean offer(Runnable job) {
		if (!isMine()) {
			return false;
		}
		this.jobs.add(job);
		if (!isMine()) {
			// The loop's own thread may have passed the jobs on just before this one
			// came.
			passJobsOn();
		}
		return true;
	}

	boolean isMine() {
		return this.borrower.equals(Thread.currentThread()) && this.state.get() != OVER;
	}

	boolean isHeldBy(Thread thread) {
		return this.borrower.equals(thread) && this.state.get() == HELD;
	}

	/**
	 * The part of the loop's own thread, which returns when the loop is its own again.
	 * @return false if the borrower had given up
	 */
	boolean grantAndWatch() {
		this.lender = Thread.currentThread();
		if (!this.state.compareAndSet(ASKED, HELD)) {
			return false;
		}
		LockSupport.unpark(this.borrower);
		while (watch()) {
			// Each pass is one review.
		}
		return true;
	}

	/**
	 * Watches until the next review.
	 * @return whether the loan goes on
	 */
	private boolean watch() {
		long began = this.reactor.nanoTime();
		long jobsBefore = this.jobsDone.getOpaque();
		long awayBefore = this.timeAway.getOpaque();
		for (int tick = 0; tick < REVIEW_TICKS; tick++) {
			LockSupport.parkNanos(this, TICK);
			long now = this.reactor.nanoTime();
			long state = this.state.get();
			if (state == OVER) {
				return false;
			}
			if (state >= 0 && now - state > LONGEST_ABSENCE && this.state.compareAndSet(state, OVER)) {
				return false;
			}
			if (!this.mayGoOn.getAsBoolean()) {
				recall();
			}
		}
		long elapsed = this.reactor.nanoTime() - began;
		// Jobs that take most of the time would gain from running side by side.
		boolean heldUp = this.timeAway.getOpaque() - awayBefore > elapsed / 2;
		// The margin keeps a steady rate from starting and ending loans in turn.
		if (heldUp || this.jobsDone.getOpaque() - jobsBefore < elapsed / BREAK_EVEN * 3 / 4) {
			recall();
		}
		return true;
	}

	private void recall() {
		this.recalled = true;
		this.reactor.execute(LendingLoop.NOTHING);
	}

	void settle() {
		this.onEnded.run();
		passJobsOn();
	}

	private void passJobsOn() {
		Runnable job;
		while ((job = this.jobs.poll()) != null) {
			this.others.execute(job);
		}
	}

	private static final class Borrower extends FastThreadLocalThread {

		/** Only the thread itself uses it. */
		private boolean inLoop;

		Borrower(ThreadGroup group, Runnable task, String name) {
			super(group, task, name);
		}

		/** BlockHound asks this. */
		@Override
		public boolean permitBlockingCalls() {
			return true;
		}

	}

}
