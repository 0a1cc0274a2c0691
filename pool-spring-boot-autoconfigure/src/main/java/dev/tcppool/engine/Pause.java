package dev.tcppool.engine;

import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Stops reading one connection for as long as there is a reason, so that TCP slows the
 * server down. The silence is then ours, and nothing may hold it against the server.
 */
final class Pause {

	private final Connection connection;

	private final Set<Reason> reasons = EnumSet.noneOf(Reason.class);

	private boolean on;

	private long endedAt = -1;

	Pause(Connection connection) {
		this.connection = connection;
	}

	boolean isOn() {
		return this.on;
	}

	boolean isFor(Reason reason) {
		return this.reasons.contains(reason);
	}

	/**
	 * The latest time at which the connection was not being read; negative if never.
	 */
	long lastAt() {
		return this.on ? this.connection.engine.now : this.endedAt;
	}

	void set(Reason reason, boolean holds) {
		boolean changed = holds ? this.reasons.add(reason) : this.reasons.remove(reason);
		if (changed && this.on == this.reasons.isEmpty()) {
			this.on = !this.on;
			this.endedAt = this.connection.engine.now;
			this.connection.life.link.pauseReading(this.on);
			this.connection.engine.requestTurn();
		}
	}

	String why() {
		return this.reasons.stream().map((reason) -> reason.text).collect(Collectors.joining(", and "));
	}

	enum Reason {

		LISTENER("the listener for pushes or late replies is too far behind"),

		MEMORY("other large replies have taken the memory for them"),

		ANSWERS("the server does not read the answers to its pushes");

		private final String text;

		Reason(String text) {
			this.text = text;
		}

	}

}
