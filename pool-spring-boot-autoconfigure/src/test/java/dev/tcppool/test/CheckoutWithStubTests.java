package dev.tcppool.test;

import java.util.Map;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;

import dev.tcppool.TcpPools;
import dev.tcppool.test.Checkout.Payment;
import dev.tcppool.test.Checkout.Receipt;

import static org.assertj.core.api.Assertions.assertThat;

@SpringBootTest(properties = "tcp-pool.enabled=false")
class CheckoutWithStubTests {

	@TestConfiguration
	static class Stubs {

		@Bean
		StubTcpTemplate payments() {
			return new StubTcpTemplate((call) -> new Receipt("approved"));
		}

		@Bean
		StubTcpPools pools(Map<String, StubTcpTemplate> stubs) {
			return new StubTcpPools(stubs);
		}

	}

	@Test
	void paysOnce(@Autowired Checkout checkout, @Autowired StubTcpTemplate payments) {
		assertThat(checkout.pay(250)).isEqualTo("approved");
		assertThat(payments.calls()).map((call) -> call.as(Payment.class)).containsExactly(new Payment(250));
	}

	@Test
	void findsTheSameStubByName(@Autowired TcpPools pools, @Autowired StubTcpTemplate payments) {
		assertThat(pools.get("payments")).isSameAs(payments);
	}

}
