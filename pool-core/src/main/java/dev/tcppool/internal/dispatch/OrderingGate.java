package dev.tcppool.internal.dispatch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

/**
 * Lets one call of each ordering key through to the dispatcher at a time. The calls that
 * it holds are watched for their deadlines and counted by the inbox like any that wait.
 * <p>
 * A failure stops the calls that were made before their caller could know of it, and some
 * of those have yet to arrive here. So the key stays closed until word comes that the
 * caller is being told. That word comes through the inbox, in line with the calls.
 */
public final class OrderingGate {

	/**
	 * A map never shrinks, so one that has held more keys is replaced when it is empty.
	 */
	private static final int MANY_KEYS = 1024;

	private final Consumer<Call> release;

	private final BiConsumer<Call, @Nullable Throwable> refuse;

	private Map<String, Key> keys = new HashMap<>();

	private boolean grown;

	private int held;

	/** Whether the call that ends now is one that this gate is failing. */
	private boolean refusing;

	OrderingGate(Consumer<Call> release, BiConsumer<Call, @Nullable Throwable> refuse) {
		this.release = release;
		this.refuse = refuse;
	}

	public int held() {
		return this.held;
	}

	/**
	 * Takes a new call.
	 * @return whether it may go on now
	 */
	boolean admit(String name, Call call) {
		Key key = this.keys.computeIfAbsent(name, (unused) -> new Key());
		this.grown |= this.keys.size() > MANY_KEYS;
		if (key.refusal != null && key.unknown.isEmpty()) {
			key.unknown.add(new Failure(new HashSet<>(), key.refusal));
		}
		if (!key.unknown.isEmpty()) {
			Failure failure = key.unknown.get(0);
			failure.calls.add(call);
			refuse(call, failure.cause);
			return false;
		}
		boolean first = key.calls.isEmpty();
		key.calls.add(call);
		this.held += first ? 0 : 1;
		return first;
	}

	boolean holds(Call call) {
		Key key = this.keys.get(call.options.orderingKey());
		return key != null && !call.equals(key.calls.peek());
	}

	/**
	 * Lets the next call go, or fails all that are behind this one.
	 * @param cause its failure, if it has one
	 */
	void ended(String name, Call call, boolean succeeded, @Nullable Throwable cause) {
		if (this.refusing) {
			return;
		}
		Key key = Objects.requireNonNull(this.keys.get(name));
		if (succeeded) {
			key.calls.remove();
			if (!key.calls.isEmpty()) {
				this.held--;
				this.release.accept(key.calls.element());
			}
		}
		else {
			failFrom(key, call, cause);
		}
		tidy(name, key);
	}

	private void failFrom(Key key, Call failed, @Nullable Throwable cause) {
		Deque<Call> behind = new ArrayDeque<>();
		for (Call last = key.calls.removeLast(); !last.equals(failed); last = key.calls.removeLast()) {
			behind.addFirst(last);
		}
		this.held -= behind.size() + (key.calls.isEmpty() ? 0 : 1);
		Failure failure = new Failure(new HashSet<>(behind), cause);
		failure.calls.add(failed);
		key.unknown.add(failure);
		behind.forEach((call) -> refuse(call, cause));
	}

	/**
	 * Notes that a call's caller knows how it ended, so that later calls start afresh.
	 */
	public void known(String name, Call call) {
		Key key = this.keys.get(name);
		if (key != null) {
			key.unknown.removeIf((failure) -> failure.calls.contains(call));
			tidy(name, key);
		}
	}

	/**
	 * Notes an asynchronous call that failed before it got here. A caller who has calls
	 * queued is not waiting for each result, so the next would leave a hole. Later calls
	 * are therefore refused until those have ended.
	 */
	public void missed(String name, Throwable failure) {
		Key key = this.keys.get(name);
		if (key != null && key.refusal == null && !key.calls.isEmpty()) {
			key.refusal = failure;
		}
	}

	private void refuse(Call call, @Nullable Throwable cause) {
		this.refusing = true;
		try {
			this.refuse.accept(call, cause);
		}
		finally {
			this.refusing = false;
		}
	}

	private void tidy(String name, Key key) {
		if (!key.calls.isEmpty()) {
			return;
		}
		key.refusal = null;
		if (key.unknown.isEmpty()) {
			this.keys.remove(name);
		}
		if (this.grown && this.keys.isEmpty()) {
			this.keys = new HashMap<>();
			this.grown = false;
		}
	}

	private static final class Key {

		/** The first is with the dispatcher, and the others are held. */
		final Deque<Call> calls = new ArrayDeque<>(2);

		/** The failures that no caller knows of yet. */
		final List<Failure> unknown = new ArrayList<>();

		@Nullable Throwable refusal;

	}

	/**
	 * A call that failed and those that it took along. Any of them tells the caller.
	 */
	private record Failure(Set<Call> calls, @Nullable Throwable cause) {
	}

}
