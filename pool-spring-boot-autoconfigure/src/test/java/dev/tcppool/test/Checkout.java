package dev.tcppool.test;

import org.springframework.beans.factory.annotation.Qualifier;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolException;

/**
 * The application code that the manual's examples test.
 */
class Checkout {

	private final PooledTcpTemplate payments;

	Checkout(@Qualifier("payments") PooledTcpTemplate payments) {
		this.payments = payments;
	}

	String pay(int cents) {
		try {
			return this.payments.sendAndReceive(new Payment(cents), Receipt.class).status();
		}
		catch (TcpPoolException ex) {
			return ex.mayHaveBeenProcessed() ? "in doubt" : "not paid";
		}
	}

	record Payment(int cents) {
	}

	record Receipt(String status) {
	}

}
