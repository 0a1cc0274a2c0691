package dev.tcppool.faults;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import dev.tcppool.faults.Experiment.Fault;

/**
 * Faults that only the kernel can make. {@link Experiment} has the steps and
 * {@link Findings} the limits.
 */
@Tag("slow")
@Tag("installed")
class RealFaultsTests {

	@BeforeEach
	void needsNamespaces() throws Exception {
		Namespace.assumeAvailable();
	}

	@Test
	void serviceReturnsAfterServersWereKilled() throws Exception {
		run(Fault.SIGKILL);
	}

	@Test
	void deadlinesHoldWhileServersAreFrozen() throws Exception {
		run(Fault.SIGSTOP);
	}

	@Test
	void deadlinesHoldWhileEveryPacketIsDropped() throws Exception {
		run(Fault.DROPPED_PACKETS);
	}

	@Test
	void busyFlowsThatAMiddleboxDropsAreReplaced() throws Exception {
		run(Fault.DROPPED_FLOWS);
	}

	@Test
	void keepaliveFindsADeadIdleLinkBeforeACallDoes() throws Exception {
		run(Fault.IDLE_KEEPALIVE);
	}

	@Test
	void aHeartbeatFindsADeadIdleLinkBeforeACallDoes() throws Exception {
		run(Fault.IDLE_HEARTBEAT);
	}

	private static void run(Fault fault) throws Exception {
		System.out.print(Namespace.run(Experiment.class, fault.name()));
	}

}
