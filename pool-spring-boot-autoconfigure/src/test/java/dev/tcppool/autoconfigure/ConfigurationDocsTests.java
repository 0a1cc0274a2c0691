package dev.tcppool.autoconfigure;

import java.util.List;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.TcpTimeoutException;
import dev.tcppool.testing.Docs;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the manual's examples of settings and beans.
 */
class ConfigurationDocsTests {

	private static final String PAGE = "docs/reference/settings.md";

	@Test
	void theExamplesWork() {
		try (ScriptedServer orders = Contexts.answering("orders");
				ScriptedServer main = Contexts.answering("main");
				ScriptedServer standby = Contexts.answering("standby")) {
			Contexts.from()
				.yaml(Docs.block("docs/calling.md", "yaml", "card-host:")
					.replace("127.0.0.1:9001", main.address())
					.replace("127.0.0.1:9002", standby.address()))
				.runner()
				.withBean(DiscoveryClient.class, () -> Contexts.registry((id) -> List.of(orders)))
				.withBean(Checkout.class)
				.withUserConfiguration(Login.class)
				.run((context) -> {
					Checkout checkout = context.getBean(Checkout.class);
					await().ignoreExceptionsInstanceOf(TcpTimeoutException.class)
						.until(() -> checkout.cards().sendAndReceive("PAY").equals("main")
								&& checkout.ordersTcpTemplate().sendAndReceive("LIST").equals("orders"));
					assertThat(main.received()).startsWith("LOGON");
					assertThat(orders.received()).doesNotContain("LOGON");
				});
			Contexts.from().runner().run((context) -> {
				TcpPools pools = context.getBean(TcpPools.class);
				String address = standby.address();
				PooledTcpTemplate terminal = pools.create("terminal-7", (pool) -> pool.addresses(address));
				String reply = terminal.sendAndReceive("STATUS");
				pools.remove("terminal-7");
				assertThat(reply).isEqualTo("standby");
			});
		}
	}

	@Test
	void theSpellingsAreAsShown() {
		assertThat(Docs.block(PAGE, "properties", "TCPPOOL").lines()).hasSize(4).allSatisfy((line) -> {
			Contexts settings = Contexts.from().yaml("tcp-pool.services.card-host:").variables(line);
			assertThat(settings.service("card-host").live.maxPerInstance).isEqualTo(4);
		});
	}

	@Test
	void aMistakeIsReportedWithItsOriginAndWhatToWrite() {
		assertThat(Contexts.from().orders("pool.max-per-instnce=4").report()).containsSubsequence(
				"tcp-pool.services.orders.pool.max-per-instnce is not a known key.", "Origin",
				"Did you mean tcp-pool.services.orders.pool.max-per-instance? Correct or remove the key.");
	}

	record Checkout(@Qualifier("card-host") PooledTcpTemplate cards, PooledTcpTemplate ordersTcpTemplate) {
	}

	@Configuration(proxyBeanMethods = false)
	static class Login {

		@Bean
		TcpPoolCustomizer cardLogin() {
			return TcpPoolCustomizer.forService("card-host",
					(pool) -> pool.handshake((connection) -> connection.sendAndReceive("LOGON")));
		}

	}

}
