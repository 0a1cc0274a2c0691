package dev.tcppool.actuate;

import dev.tcppool.InstanceSnapshot;

/**
 * The states by which sockets are counted.
 */
enum ConnectionState {

	OPENING, IDLE, BUSY, CLOSING;

	int count(InstanceSnapshot instance) {
		InstanceSnapshot.Connections connections = instance.connections();
		return switch (this) {
			case OPENING -> connections.opening();
			case IDLE -> connections.idle();
			case BUSY -> connections.busy();
			case CLOSING -> connections.closing();
		};
	}

}
