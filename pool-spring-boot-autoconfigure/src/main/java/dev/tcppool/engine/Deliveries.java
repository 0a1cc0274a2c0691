package dev.tcppool.engine;

import java.util.concurrent.Executor;

import org.jspecify.annotations.Nullable;

/**
 * Holds finished calls until the engine's state is whole again, then tells their callers
 * in one burst.
 */
final class Deliveries {

	private final Executor own;

	private final Executor executor;

	private @Nullable Call first;

	private @Nullable Call last;

	private boolean unsignalled;

	Deliveries(Executor own, @Nullable Executor chosen) {
		this.own = own;
		this.executor = (chosen != null) ? chosen : own;
	}

	void add(Call call) {
		if (this.last != null) {
			this.last.next = call;
		}
		else {
			this.first = call;
		}
		this.last = call;
	}

	void deliver() {
		Call call = this.first;
		this.first = null;
		this.last = null;
		while (call != null) {
			Call next = call.next;
			call.next = null;
			call.deliver();
			call = next;
		}
		if (this.unsignalled && this.executor instanceof CallbackThreads threads) {
			this.unsignalled = false;
			threads.signal();
		}
	}

	void complete(Runnable completion) {
		if (this.executor instanceof CallbackThreads threads) {
			threads.enqueue(completion);
			this.unsignalled = true;
			return;
		}
		try {
			this.executor.execute(completion);
		}
		catch (Throwable ex) {
			// The application's executor is full or shut down, and the call must still
			// end.
			this.own.execute(completion);
		}
	}

}
