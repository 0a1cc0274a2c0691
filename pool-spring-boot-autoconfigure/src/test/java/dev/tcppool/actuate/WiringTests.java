package dev.tcppool.actuate;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.event.EventListener;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstanceEvent;
import dev.tcppool.testing.Docs;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

class WiringTests {

	@AutoClose
	private final ScriptedServer server = ScriptedServer.start(Script.echo());

	@ParameterizedTest
	@ValueSource(strings = { "io.micrometer", "io.micrometer.tracing", "org.springframework.boot.health",
			"org.springframework.boot.actuate" })
	void callsWorkWithoutAnOptionalLibrary(String hidden) {
		Applications.calling(this.server)
			.withPropertyValues("management.endpoints.web.exposure.include=*")
			.withClassLoader(new FilteredClassLoader(hidden))
			.run((context) -> {
				assertThat(context.getBean(PooledTcpTemplate.class).sendAndReceive("a")).isEqualTo("a");
				assertThat(context.containsBean("tcpPoolMetrics")).isEqualTo(!hidden.equals("io.micrometer"));
				assertThat(context.containsBean("tcpPoolTracing")).isEqualTo(!hidden.startsWith("io.micrometer"));
				assertThat(context.containsBean("tcpPoolHealthContributor")).isEqualTo(!hidden.endsWith("health"));
				assertThat(context.containsBean("tcpPoolsEndpoint")).isEqualTo(!hidden.endsWith("actuate"));
			});
	}

	@ParameterizedTest
	@ValueSource(strings = { "tcp-pool.enabled", "management.health.tcp-pool.enabled",
			"management.health.defaults.enabled" })
	void healthCanBeTurnedOff(String key) {
		Applications.calling(this.server)
			.withPropertyValues(key + "=false")
			.run((context) -> assertThat(context).doesNotHaveBean(TcpPoolHealthContributor.class));
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aListenerHearsOfAFailure(CapturedOutput output) {
		Docs.assertJavaIsIn("docs/operations.md",
				"pool-spring-boot-autoconfigure/src/test/java/dev/tcppool/actuate/WiringTests.java",
				"integration-tests/tracing/src/test/java/dev/tcppool/tracing/OneTraceTests.java");
		Applications.calling(this.server).withBean(Pager.class).run((context) -> {
			context.getBean(PooledTcpTemplate.class).sendAndReceive("a");
			this.server.kill();
			await().untilAsserted(() -> assertThat(output).contains("orders lost " + this.server.address()));
		});
	}

	static class Pager {

		private static final Logger logger = LoggerFactory.getLogger(Pager.class);

		@EventListener
		void on(TcpInstanceEvent event) {
			if (event.type() == TcpInstanceEvent.Type.FAILED) {
				logger.error("{} lost {}: {}", event.service(), event.instance(), event.reason());
			}
		}

	}

}
