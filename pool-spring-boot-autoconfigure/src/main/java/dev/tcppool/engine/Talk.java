package dev.tcppool.engine;

import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Conversation;

/**
 * A handshake or farewell that is running on a background thread.
 */
final class Talk {

	final Lease lease;

	private final FutureTask<?> task;

	/**
	 * Starts the conversation.
	 * @param whenOver gets what it threw, if anything, on the reactor
	 */
	Talk(Connection connection, Conversation conversation, Consumer<@Nullable Throwable> whenOver) {
		Engine engine = connection.engine;
		Lease lease = new Lease(engine, CallOptions.DEFAULT, engine.limits.handshakeTimeout);
		this.lease = lease;
		connection.lease = lease;
		lease.grant(connection);
		this.task = new FutureTask<>(() -> {
			Throwable thrown = null;
			try {
				conversation.talk(lease);
			}
			catch (Throwable ex) {
				thrown = ex;
			}
			lease.expire();
			Throwable result = thrown;
			engine.post(() -> whenOver.accept(result));
			return lease;
		});
		engine.background.execute(this.task);
	}

	/**
	 * Frees the thread, even if the conversation is blocked on something of its own.
	 */
	void interrupt() {
		this.task.cancel(true);
	}

}
