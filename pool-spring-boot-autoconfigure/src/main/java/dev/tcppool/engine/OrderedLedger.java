package dev.tcppool.engine;

import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

/**
 * Matches replies by order: a ring of calls, with a gap for each that left.
 */
final class OrderedLedger implements Ledger {

	private final Engine engine;

	private final Instance instance;

	private @Nullable Call[] calls = new Call[1];

	/** When each call will have used half of the time that it had at its write. */
	private long[] halfTimes = new long[1];

	private long head;

	private long tail;

	private long lastReplyAt;

	OrderedLedger(Engine engine, Instance instance) {
		this.engine = engine;
		this.instance = instance;
	}

	@Override
	public int owed() {
		return (int) (this.tail - this.head);
	}

	@Override
	public boolean isEmpty() {
		return this.tail == this.head;
	}

	@Override
	public boolean accepts(Call call) {
		int owed = owed();
		if (owed == 0) {
			return true;
		}
		long now = this.engine.now;
		// A call that would time out behind the others is better left in the wait queue,
		// where it costs the server nothing.
		return owed < this.engine.limits.maxInFlight && now <= this.halfTimes[slot(this.head)]
				&& this.instance.pace <= (call.deadline - now) / (2L * owed);
	}

	@Override
	public void add(Call call) {
		if (call.kind != Call.Kind.REQUEST) {
			return;
		}
		if (owed() == this.calls.length) {
			grow();
		}
		call.owed = true;
		call.sequence = this.tail++;
		this.calls[slot(call.sequence)] = call;
		this.halfTimes[slot(call.sequence)] = this.engine.now + (call.deadline - this.engine.now) / 2;
	}

	@Override
	public void abandon(Call call) {
		call.owed = false;
		this.calls[slot(call.sequence)] = null;
	}

	@Override
	public @Nullable Call take(byte[] frame) {
		int slot = slot(this.head++);
		Call call = this.calls[slot];
		this.calls[slot] = null;
		long now = this.engine.now;
		if (call != null) {
			call.owed = false;
			this.instance.paced(now - Math.max(this.lastReplyAt, call.writtenAt));
		}
		this.lastReplyAt = now;
		return call;
	}

	@Override
	public boolean isClogged() {
		return false;
	}

	@Override
	public List<Call> clear() {
		List<Call> waiting = new ArrayList<>();
		for (; this.head < this.tail; this.head++) {
			Call call = this.calls[slot(this.head)];
			if (call != null) {
				abandon(call);
				waiting.add(call);
			}
		}
		return waiting;
	}

	private int slot(long sequence) {
		return (int) sequence & (this.calls.length - 1);
	}

	private void grow() {
		@Nullable Call[] calls = new Call[this.calls.length * 2];
		long[] halfTimes = new long[calls.length];
		for (long i = this.head; i < this.tail; i++) {
			calls[(int) i & (calls.length - 1)] = this.calls[slot(i)];
			halfTimes[(int) i & (calls.length - 1)] = this.halfTimes[slot(i)];
		}
		this.calls = calls;
		this.halfTimes = halfTimes;
	}

}
