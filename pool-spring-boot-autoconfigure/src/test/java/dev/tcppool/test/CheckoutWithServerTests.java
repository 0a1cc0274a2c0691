package dev.tcppool.test;

import java.net.InetAddress;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.test.Checkout.Payment;
import dev.tcppool.test.Checkout.Receipt;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest
@DirtiesContext
class CheckoutWithServerTests {

	@AutoClose
	static final TcpServer bank = TcpServer
		.builder(TcpHandler.json(Payment.class, (payment) -> new Receipt("approved " + payment.cents())))
		.address(InetAddress.getLoopbackAddress())
		.build()
		.start();

	@DynamicPropertySource
	static void pointAtTheServer(DynamicPropertyRegistry properties) {
		properties.add("tcp-pool.services.payments.addresses", () -> "localhost:" + bank.port());
	}

	@Test
	void paysOverASocket(@Autowired Checkout checkout) {
		assertThat(checkout.pay(250)).isEqualTo("approved 250");
	}

}
