package dev.tcppool.engine;

import org.jspecify.annotations.Nullable;

/**
 * Keeps the one-way messages to one instance in order. They all take one connection, and
 * the next only once the server has read that one to its end or it has failed.
 */
final class SendOrder {

	final Precedence waiting = new Precedence();

	private @Nullable Connection carrier;

	/**
	 * Gives the only connection that a message may take now, or null if any will do.
	 */
	@Nullable Connection carrier() {
		Connection carrier = this.carrier;
		if (carrier != null
				&& (!carrier.outbox.hasUnreadSends() || carrier.life.hasFailed() || carrier.liveness.isSuspect())) {
			this.carrier = null;
		}
		return this.carrier;
	}

	boolean isChangingOver() {
		Connection carrier = carrier();
		return carrier != null && !carrier.life.takesCalls();
	}

	void wrote(Connection connection) {
		this.carrier = connection;
	}

	/**
	 * Hurries the end of a carrier that will never take this message.
	 * @return false if there is no carrier, so that any connection can be provided
	 */
	boolean makeWayFor(Call send) {
		Connection carrier = carrier();
		if (carrier == null) {
			return false;
		}
		Object id = send.id;
		if (id != null && carrier.ledger instanceof IdLedger ids && ids.hasAbandoned(id)) {
			carrier.life.retire();
		}
		if (!this.waiting.isAheadOf(send) && carrier.isUselessFor(send, false)) {
			carrier.life.evict();
		}
		return true;
	}

}
