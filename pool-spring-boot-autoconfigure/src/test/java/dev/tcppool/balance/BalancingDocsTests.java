package dev.tcppool.balance;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

import dev.tcppool.InstanceSnapshot;
import dev.tcppool.InstanceSnapshot.State;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstance;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.discovery.Applications;
import dev.tcppool.testing.Docs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

import org.springframework.context.annotation.Bean;

import static dev.tcppool.Waiting.await;
import static dev.tcppool.discovery.Applications.answers;
import static dev.tcppool.discovery.Applications.awaitUp;
import static dev.tcppool.discovery.Applications.pool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

class BalancingDocsTests {

	private static final String PAGE = "docs/balancing.md";

	private static final String WEIGHTED = Docs.block(PAGE, "yaml", "weights:");

	@RegisterExtension
	final Applications applications = new Applications();

	@Test
	void theManualNamesEveryStrategyAndItsJavaIsCompiledHere() {
		LoadBalancers.names()
			.forEach((name) -> assertThat(Docs.read("docs/reference/strategies.md")).contains("| `" + name + "`"));
		Docs.assertJavaIsIn(PAGE,
				"pool-spring-boot-autoconfigure/src/test/java/dev/tcppool/balance/BalancingDocsTests.java");
	}

	@Test
	void weightsSetTheShares() throws Exception {
		this.applications.with(WEIGHTED).run((context) -> {
			awaitUp(context, 3);
			Map<String, Long> answers = answers(context, 160);
			assertThat(answers.get("9001")).isCloseTo(20, within(1L));
			assertThat(answers.get("9002")).isCloseTo(40, within(1L));
			assertThat(answers.get("9003")).isCloseTo(100, within(1L));
		});
	}

	@Test
	void aRoutingKeyAlwaysReachesTheSameInstance() throws Exception {
		this.applications.with(WEIGHTED.replace("round-robin", "consistent-hash")).run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			List<String> owners = ownersOfKeys(template);
			assertThat(owners).containsOnly("9001", "9002", "9003").isEqualTo(ownersOfKeys(template));
		});
	}

	@Test
	void aCallKeepsToTheVersionThatItAsksFor() throws Exception {
		List<TcpInstance> listed = IntStream.of(1, 2)
			.mapToObj((i) -> new TcpInstance("127.0.0.1", this.applications.port(9000 + i), 1,
					Map.of("version", "v" + i)))
			.toList();
		this.applications.with("tcp-pool.services.orders.timeout: 60s")
			.withBean(TcpPoolCustomizer.class, () -> (builder) -> builder.instanceSource(() -> listed))
			.run((context) -> {
				PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
				for (int i = 0; i < 10; i++) {
					String reply = template.withMetadata("version", "v2").sendAndReceive("balance");
					assertThat(reply).isEqualTo("9002");
				}
			});
	}

	private static List<String> ownersOfKeys(PooledTcpTemplate template) {
		return IntStream.range(0, 200).mapToObj((i) -> "customer-" + i).map((customerId) -> {
			String reply = template.withRoutingKey(customerId).sendAndReceive("balance");
			return reply;
		}).toList();
	}

	@Test
	void aBeanBecomesTheDefault() throws Exception {
		this.applications.with(WEIGHTED.replace("load-balancer: round-robin", ""))
			.withUserConfiguration(LeastBusy.class)
			.run((context) -> {
				awaitUp(context, 3);
				assertThat(answers(context, 20)).containsOnlyKeys("9001");
			});
	}

	@Test
	void callsStayInTheZoneAndANewcomerStartsSlowly() throws Exception {
		List<TcpInstance> listed = new CopyOnWriteArrayList<>(List.of(instance(9001, "west"), instance(9002, "EAST")));
		this.applications.with(Docs.block(PAGE, "yaml", "zone:").replace("30s", "1h"))
			.withPropertyValues("tcp-pool.services.orders.discovery.refresh-interval=100ms")
			.withBean(TcpPoolCustomizer.class, () -> (builder) -> builder.instanceSource(() -> listed))
			.run((context) -> {
				awaitUp(context, 2);
				assertThat(answers(context, 20)).containsOnlyKeys("9002");
				listed.add(instance(9003, "east"));
				await().untilAsserted(() -> assertThat(pool(context).instances()).extracting(InstanceSnapshot::state)
					.containsExactlyInAnyOrder(State.UP, State.UP, State.STANDBY));
				assertThat(answers(context, 110)).containsOnlyKeys("9002", "9003")
					.hasEntrySatisfying("9003", (calls) -> assertThat(calls).isLessThan(40));
			});
	}

	private TcpInstance instance(int server, String zone) {
		return new TcpInstance("127.0.0.1", this.applications.port(server), 1, Map.of("zone", zone));
	}

	static class LeastBusy {

		@Bean
		LoadBalancer leastBusy() {
			return (context) -> (candidates, routingKey) -> Collections.min(candidates,
					Comparator.comparingInt(Candidate::inFlight));
		}

	}

}
