package dev.tcppool.internal.server;

import java.util.LinkedHashSet;
import java.util.Set;

import org.jspecify.annotations.Nullable;

/**
 * Connections that wait for memory, oldest first. One keeps its place when it is woken,
 * until it leaves. Thread-safe.
 */
final class MemoryWaiters {

	private final Set<Place> places = new LinkedHashSet<>();

	private volatile @Nullable Place first;

	boolean isEmpty() {
		return this.first == null;
	}

	synchronized int size() {
		return this.places.size();
	}

	void wakeFirst() {
		Place first = this.first;
		if (first != null && first.asleep) {
			first.wake();
		}
	}

	synchronized void wakeOldestSleeper() {
		for (Place place : this.places) {
			if (place.asleep) {
				place.wake();
				return;
			}
		}
	}

	/**
	 * One connection's place, in the line or outside it.
	 */
	final class Place {

		private final Runnable onWake;

		volatile boolean inLine;

		volatile boolean asleep;

		private boolean closed;

		Place(Runnable onWake) {
			this.onWake = onWake;
		}

		/**
		 * Joins the line unless it is in it. Memory may have come free meanwhile, so the
		 * caller must look at it once more.
		 */
		void sleep() {
			synchronized (MemoryWaiters.this) {
				if (!this.closed) {
					MemoryWaiters.this.places.add(this);
					this.inLine = true;
					this.asleep = true;
					MemoryWaiters.this.first = MemoryWaiters.this.places.iterator().next();
				}
			}
		}

		void leave() {
			if (!this.inLine) {
				return;
			}
			synchronized (MemoryWaiters.this) {
				MemoryWaiters.this.places.remove(this);
				this.inLine = false;
				this.asleep = false;
				if (isFirst()) {
					Place next = MemoryWaiters.this.places.isEmpty() ? null
							: MemoryWaiters.this.places.iterator().next();
					MemoryWaiters.this.first = next;
					if (next != null) {
						next.wake();
					}
				}
			}
		}

		/**
		 * Leaves for good.
		 */
		void close() {
			synchronized (MemoryWaiters.this) {
				this.closed = true;
				leave();
			}
		}

		@SuppressWarnings("ReferenceEquality")
		boolean isFirst() {
			return MemoryWaiters.this.first == this;
		}

		private void wake() {
			this.asleep = false;
			this.onWake.run();
		}

	}

}
