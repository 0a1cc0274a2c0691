package dev.tcppool.internal.client;

import java.util.List;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.cluster.Cluster;
import dev.tcppool.internal.cluster.PeerPort;
import dev.tcppool.internal.connection.CloseReason;
import dev.tcppool.internal.connection.Connection;
import dev.tcppool.internal.dispatch.Outcomes;
import dev.tcppool.internal.loop.Alarm;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.transport.HostLookups;

/**
 * A graceful stop: the calls already made finish, and then the connections close, within
 * {@code drain-timeout}. Closing always gets {@link Loop#CLOSING_TIME}.
 */
final class Shutdown {

	private final Loop loop;

	private final Cluster cluster;

	private final Outcomes outcomes;

	private final HostLookups lookups;

	private final @Nullable PeerPort peers;

	private final Alarm alarm;

	/** When the calls, and later the connections, have had their time. */
	private long end;

	Shutdown(Loop loop, Cluster cluster, Outcomes outcomes, HostLookups lookups, @Nullable PeerPort peers) {
		this.peers = peers;
		this.loop = loop;
		this.cluster = cluster;
		this.outcomes = outcomes;
		this.lookups = lookups;
		this.alarm = new Alarm(loop, loop::requestTurn);
	}

	void begin() {
		this.loop.beginStopping();
		this.end = this.loop.now() + this.loop.live().drainTimeout;
		if (this.peers != null) {
			this.peers.close();
		}
	}

	private List<Connection> connections() {
		return (this.peers != null) ? this.peers.all() : this.cluster.connections();
	}

	/**
	 * Goes as far as it can. Runs after the inbox, which is closed by now, was emptied.
	 */
	void advance() {
		if (!this.loop.isStopping() || this.loop.stopped.isDone()) {
			return;
		}
		long now = this.loop.now();
		if (!this.loop.isClosingConnections() && (this.outcomes.deadlines.isEmpty() || now >= this.end)) {
			this.end = Math.max(this.end, now + Loop.CLOSING_TIME);
			this.loop.beginClosingConnections();
			this.cluster.feed.stop();
			this.outcomes.cutOff();
			connections().forEach((connection) -> connection.life.retire());
		}
		if (now >= this.end) {
			CloseReason reason = CloseReason.ours("the pool has stopped, and drain-timeout has passed");
			connections().forEach((connection) -> connection.life.abort(reason));
		}
		else {
			this.alarm.ringBy(this.end);
		}
	}

	/**
	 * Reports the end, once the callers have been told.
	 */
	void completeIfOver() {
		if (this.loop.isClosingConnections() && this.cluster.scaler.connections() == 0
				&& (this.peers == null || this.peers.isOver()) && !this.loop.stopped.isDone()) {
			this.alarm.cancel();
			this.outcomes.deadlines.stop();
			this.cluster.stop();
			this.lookups.stop();
			this.loop.finish();
		}
	}

}
