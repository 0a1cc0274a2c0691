package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.Set;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.cloud.client.discovery.event.HeartbeatEvent;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.BDDMockito.given;

@SpringBootTest(classes = MockedTemplateTests.Application.class,
		properties = { "tcp-pool.services.orders=", "tcp-pool.services.card-host=" })
class MockedTemplateTests {

	@MockitoBean
	@Qualifier("orders")
	private PooledTcpTemplate orders;

	@MockitoBean
	private PooledTcpTemplate cardHostTcpTemplate;

	@Autowired
	private TcpPoolAutoConfigurationTests.Callers callers;

	@Test
	void aMockReplacesATemplateByQualifierOrByName() {
		given(this.orders.sendAndReceive("?")).willReturn("orders");
		given(this.cardHostTcpTemplate.sendAndReceive("?")).willReturn("cards");
		assertThat(this.callers.one().sendAndReceive("?")).isEqualTo("orders");
		assertThat(this.callers.other().sendAndReceive("?")).isEqualTo("cards");
	}

	@Nested
	class WithMockedPools {

		@MockitoBean
		private TcpPools pools;

		@Test
		void theContextStartsAndTakesSpringCloudsEvents(@Autowired ApplicationContext context) {
			context.publishEvent(new HeartbeatEvent(this, 1));
			context.publishEvent(new EnvironmentChangeEvent(Set.of()));
			assertThat(context.getBean(TcpPools.class)).isSameAs(this.pools);
		}

	}

	@Configuration(proxyBeanMethods = false)
	@ImportAutoConfiguration(TcpPoolAutoConfiguration.class)
	@Import(TcpPoolAutoConfigurationTests.Callers.class)
	static class Application {

		@Bean
		DiscoveryClient registry() {
			return Contexts.registry((id) -> List.of());
		}

	}

}
