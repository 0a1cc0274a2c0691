package dev.tcppool.internal.connection;

import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.PoolSnapshot.Drop;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.support.Nanos;
import dev.tcppool.internal.support.Printable;

/**
 * The one-way messages on a connection that its server may not have read yet, and what
 * its answers tell of how far it is.
 */
public final class UnreadSends {

	private final Loop loop;

	private final Supplier<String> address;

	/** When the latest was written; negative if the server has read them all. */
	private long writtenAt = -1;

	private long count;

	private long unanswered;

	private long answeredAt = -Nanos.NEVER;

	UnreadSends(Loop loop, Supplier<String> address) {
		this.loop = loop;
		this.address = address;
	}

	/**
	 * Whether a reset could still destroy one.
	 */
	public boolean any() {
		return this.writtenAt >= 0;
	}

	void wrote() {
		this.writtenAt = this.loop.now();
		this.count++;
		this.unanswered++;
	}

	/**
	 * Notes input that may answer one. More answers than messages are mere chatter.
	 */
	void answered() {
		if (this.unanswered > 0) {
			this.unanswered--;
			this.answeredAt = this.loop.now();
		}
	}

	/**
	 * Notes that the server has read up to a request, since it has answered it.
	 */
	void readUpTo(Request request) {
		if (this.writtenAt < request.writtenAt()) {
			this.writtenAt = -1;
			this.count = 0;
			this.unanswered = 0;
		}
	}

	/**
	 * Whether the server answers them, and has yet to answer some.
	 */
	public boolean isServerBehind() {
		return this.unanswered > 0 && this.loop.now() < this.answeredAt + patience();
	}

	/**
	 * When the server will have been silent about them for so long that we stop waiting.
	 */
	public long staleAt() {
		return Math.max(this.writtenAt, this.answeredAt) + patience();
	}

	long patience() {
		return Math.max(this.loop.live().drainTimeout, Loop.CLOSING_TIME);
	}

	/**
	 * Notes that the connection is closing.
	 * @param why what ends it, or null if the server has read it to the end
	 */
	void closed(@Nullable String why) {
		if (why != null && any()) {
			this.loop.notifier.dropped(Drop.UNREAD_SENDS, this.address.get(),
					"the server may not have read the last of " + Printable.count(this.count, "one-way message") + ": "
							+ why);
		}
		this.writtenAt = -1;
	}

}
