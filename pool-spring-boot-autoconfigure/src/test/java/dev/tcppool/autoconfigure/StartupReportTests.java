package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.cloud.client.discovery.DiscoveryClient;

import dev.tcppool.Mode;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

class StartupReportTests {

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			services.orders.timout                 | services.orders.timeout
			services.orders.read-timeout           | services.orders.timeout
			services.orders.address                | services.orders.addresses[0]
			services.orders.max-per-instance       | services.orders.pool.max-per-instance
			services.orders.pool.max               | services.orders.pool.max-per-instance
			services.orders.pool.connect-timeout   | services.orders.connect-timeout
			services.orders.idempotent             | services.orders.retry.idempotent
			services.orders.framing                | services.orders.framing.type
			services.orders.ssl                    | services.orders.ssl.enabled
			services.orders.weights[127.0.0.1]     | services.orders.weights[0].address
			services.orders.weights[0].wieght      | services.orders.weights[0].weight
			services.orders.host                   | services.orders.addresses[0]
			services.orders.tls                    | services.orders.ssl.enabled
			services.orders.tls.enabled            | services.orders.ssl.enabled
			services.orders.pool.max-size          | services.orders.pool.max-per-instance
			services.orders.pool.max-connections   | services.orders.pool.max-per-instance
			services.orders.pool.minimum-idle      | services.orders.pool.min-per-instance
			services.orders.pool.idle-timeout      | services.orders.pool.max-idle-time
			services.orders.strategy               | services.orders.load-balancer
			services.orders.retries                | services.orders.retry.max-attempts
			services.orders.encoding               | services.orders.charset
			defaults.heartbeat.intervall           | defaults.heartbeat.interval
			service.orders.timeout                 | services.orders.timeout
			default.timeout                        | defaults.timeout
			orders.timeout                         | services.orders.timeout
			timeout                                | defaults.timeout
			io-thread                              | io-threads
			""")
	void anUnknownKeyIsReportedWithTheNearestRightOne(String wrong, String right) {
		assertThat(Contexts.from().properties("tcp-pool." + wrong + "=1s").report()).contains(
				"tcp-pool." + wrong + " is not a known key", "[application.properties] - 1:",
				"Did you mean tcp-pool." + right + "?");
	}

	@ParameterizedTest
	@ValueSource(strings = { "readiness:true", "readiness:\u00A0true" })
	void aKeyWithNoPlainSpaceAfterItsColonIsToldSo(String line) {
		assertThat(Contexts.from().yaml("tcp-pool.services.orders.health:\n  " + line).report())
			.contains("health has text in place of its keys", "Put a plain space after 'readiness:'");
	}

	@ParameterizedTest
	@ValueSource(strings = { "enabled", "heartbeat.enabled", "discovery.enabled" })
	void aSwitchThatDoesNotExistIsNotTakenForTheOneOfTls(String key) {
		assertThat(Contexts.from().orders(key + "=false").report()).contains(key + " is not a known key", "Remove")
			.doesNotContain("ssl");
	}

	@ParameterizedTest
	@ValueSource(strings = { "orders.v2: { timeout: 1s }", "orders.v2: ", "com.shop.orders: { addresses: [ 'a:1' ] }" })
	void aDottedServiceNameIsToldToUseBrackets(String service) {
		assertThat(Contexts.from().yaml("tcp-pool.services: { " + service + " }").report())
			.contains("is not a known key", "\"[orders.v2]\"", "tcp-pool.services[orders.v2].timeout");
	}

	@Test
	void bothBracketFormsOfTheReportNameOneService() {
		Contexts.from()
			.yaml("tcp-pool.services: { \"[orders.v2]\": { timeout: 1s } }")
			.properties("tcp-pool.services[orders.v2].timeout=2s")
			.runnerWithEmptyRegistry()
			.run((context) -> assertThat(context.getBean(TcpPools.class).names()).containsExactly("orders.v2"));
	}

	@ParameterizedTest
	@ValueSource(strings = { "services.orders.timout", "services.orders.pool.timeout", "defaults.v2.timeout" })
	void otherUnknownKeysAreNotTakenForDottedNames(String key) {
		assertThat(Contexts.from().properties("tcp-pool." + key + "=1s").report()).doesNotContain("brackets");
	}

	@Test
	void anUnknownVariableIsReportedToo() {
		assertThat(Contexts.from().orders("timeout=1s").variables("TCP_POOL_SERVICES_ORDERS_READ_TIMEOUT=1s").report())
			.contains("TCP_POOL_SERVICES_ORDERS_READ_TIMEOUT is not a known key", Contexts.ORDERS + "timeout?");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void otherPeoplesKeysAreLeftAlone(CapturedOutput output) {
		Contexts.from()
			.properties("tcp-pool.server.anything=1", "tcp-pooling.size=1", "tcp.port=1")
			.variables("TCP_POOL_SIZE=5")
			.runner()
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(output).containsOnlyOnce("TCP_POOL_SIZE is no tcp-pool key");
	}

	@Test
	void unknownKeysCanBeIgnoredButBadValuesCannot() {
		Contexts settings = Contexts.from()
			.properties("tcp-pool.ignore-unknown-keys=yes", "tcp-pool.future=1", "tcp-pool.defaults.future=1")
			.orders("pool.future=1");
		settings.runnerWithEmptyRegistry().run((context) -> assertThat(context).hasBean("ordersTcpTemplate"));
		assertThat(settings.orders("timeout=soon").report()).contains("timeout cannot be 'soon'");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`',
			textBlock = """
							timeout=10                                | timeout cannot be '10'                 | 500ms, 10s or 5m
							timeout=none                              | timeout cannot be 'none'               | its unit
							timeout=1\\n2                             | timeout cannot be '1\\n2'              | its unit
							timeout=0s                                | timeout must                           | Change
							timeout=${NEVER_SET}                      | timeout has a placeholder              | 'NEVER_SET'
							pool.max-pending=010                      | pool.max-pending cannot be '010'       | leading zeros
							pool.max-lifetime=30                      | pool.max-lifetime cannot be '30'       | Or write none
							pool.max-per-instance=1,000               | pool.max-per-instance cannot be        | whole number
							pool.max-per-instance=0                   | pool.max-per-instance must             | Change
							pool.min-per-instance=9                   | pool.m                                 | pool.min-per-instance
							pool.max-total=-1                         | pool.max-total must                    | Change
							mode=pipeline                             | mode cannot be 'pipeline'              | exclusive, pipelined, multiplexed
							wire-log=maybe                            | wire-log cannot be 'maybe'             | true or false
							socket.local-address=9000                 | socket.local-address cannot be '9000'  | without a port
							timeout=1s\\u200B                         | timeout cannot be '1s\\u200B'          | its unit
							weights[0].address=a:1; weights[0].weight=1e400 | weights[0].weight must be        | 0 or more
							charset=UTF-9                             | charset cannot be 'UTF-9'              | ISO-8859-1
							load-balancer=round-robbin                | load-balancer cannot be                | round-robin
							callbacks=workers                         | callbacks cannot be 'workers'          | executor, io-thread
							addresses=localhost                       | addresses is wrong: 'localhost'        | host:port
							addresses[1]=localhost:1                  | addresses[1] is in a list              | without gaps
							weights[0].weight=2                       | weights[0].address is missing          | Set it
							weights[0].address=a:1; weights[0].weight=1,5 | weights[0].weight cannot be '1,5'  | 0.5
							weights[0].address=a:1; weights[0].weight=-1  | weights[0].weight must be          | 0 or more
							weights[0].address=a:1; weights[1].address=A:1 | weights[1].address gives a:1      | Remove one
							framing.max-frame-size=4GB                | framing.max-frame-size must be at      | Change
							framing.type=fixed                        | framing.size is missing                | Set it
							framing.type=fixed; framing.size=99999999 | framing.size must not exceed           | Change it
							framing.type=delimited                    | framing.end must                       | Change
							framing.length.size=9                     | framing.length.size must               | Change
							framing.end=\\x03                         | framing.end cannot be 'x03'            | hex:
							heartbeat.request=PING\\u0020             | heartbeat.request cannot be 'PING '    | blank
							framing.end="\\r\\n"                      | framing.end cannot be '"\\r\\n"'       | Remove them
					zone=west # near us                       | zone cannot be 'west # near us'        | Remove them
					heartbeat.request=PING; charset=IBM037    | heartbeat.request is text              | hexadecimal
							mode=multiplexed                          | correlation.offset is missing          | customizer
							ssl.bundle=bank                           | ssl.bundle names 'bank'                | spring.ssl.bundle
							""")
	void aBadValueIsReportedWithItsKeyAndTheFix(String keys, String problem, String fix) {
		assertThat(Contexts.from().orders(keys).report()).startsWith(Contexts.ORDERS + problem).contains(fix);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					pool.max-in-flight=5             | mode=exclusive
					correlation.generate=true        | mode=pipelined; correlation.offset=0; correlation.length=4
					correlation.encoding=ascii       | mode=multiplexed; correlation.offset=0; correlation.length=4; correlation.generate=false
					correlation.encoding=binary      | mode=multiplexed; correlation.offset=0; correlation.length=4; correlation.generate=true; framing.type=lf
					framing.length.size=2            | framing.type=lf
					framing.size=2                   | framing.type=length
					framing.end=hex:03               | framing.type=mllp
					mode=pipelined                   | framing.type=until-close
					heartbeat.request=PING           | framing.type=until-close
					heartbeat.interval=1s            | heartbeat.request=none
					heartbeat.expect=PONG            | heartbeat.request=PING; heartbeat.answered=false
					retry.attempt-timeout=2s         | timeout=1s
					subset-size=2                    | load-balancer=consistent-hash
					ssl.bundle=bank                  | ssl.enabled=false
					ssl.peer-name=bank               | ssl.enabled=false
					zone=west                        | addresses=SERVER
					service-id=other                 | addresses=SERVER
					discovery.refresh-interval=1s    | addresses=SERVER
					weights[0].address=127.0.0.2:1   | addresses=SERVER
					""")
	void aKeyWithoutEffectIsAContradictionUnlessItIsInheritedOrOverridden(String key, String others) {
		try (ScriptedServer server = ScriptedServer.start(Script.echo())) {
			String causes = others.replace("SERVER", server.address());
			assertThat(Contexts.from().orders(key + "; " + causes).report())
				.startsWith(Contexts.ORDERS + key.split("[=\\[]")[0] + " does not apply")
				.contains("[application.properties] - 1:", "Remove");
			for (String prefix : List.of("tcp-pool.defaults.", Contexts.ORDERS)) {
				Contexts.from()
					.properties(prefix + key)
					.orders(causes)
					.runnerWithEmptyRegistry()
					.run((context) -> assertThat(context).hasNotFailed());
			}
		}
	}

	@Test
	void defaultsNeedNotFitTogetherUntilAServiceCompletesThem() {
		Contexts.from()
			.properties("tcp-pool.defaults.pool.min-per-instance=16", "tcp-pool.defaults.retry.attempt-timeout=20s")
			.orders("pool.max-per-instance=32; timeout=1m")
			.runnerWithEmptyRegistry()
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void aCustomizerCanGiveKeysTheirEffect() {
		Contexts.from()
			.orders("heartbeat.interval=1s; pool.max-in-flight=5; correlation.offset=0; correlation.length=2")
			.runnerWithEmptyRegistry()
			.withBean(TcpPoolCustomizer.class,
					() -> (pool) -> pool.mode(Mode.MULTIPLEXED).heartbeatRequest(() -> new byte[2]))
			.run((context) -> assertThat(context).hasNotFailed());
	}

	@Test
	void aContradictionBetweenSourcesShowsBothOrigins() {
		assertThat(Contexts.from()
			.yaml("tcp-pool.defaults.pool.min-per-instance: 4")
			.variables("TCPPOOL_SERVICES_ORDERS_POOL_MAXPERINSTANCE=2")
			.report()).contains("tcp-pool.defaults.pool.min-per-instance (inherited", "[application.yml] - 1:",
					"Property: TCPPOOL_SERVICES_ORDERS_POOL_MAXPERINSTANCE");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', textBlock = """
			{ defaults.retry.idempotent: true }           | defaults.retry.idempotent is not allowed
			{ defaults.timeout: 10 }                      | defaults.timeout cannot be '10'
			{ defaults.pool.max-per-instance: 0 }         | defaults.pool.max-per-instance must
			{ defaults.load-balancer: fastest }           | defaults.load-balancer cannot be 'fastest'
			{ enabled: ture }                             | enabled cannot be 'ture'
			{ io-threads: 0 }                             | io-threads must
			{ services.defaults.timeout: 1s }             | services.defaults.timeout would make a service
			{ services: [ orders ] }                      | services[0] cannot have a value
			{ services: [ { timeout: 1s } ] }             | services[0].timeout is an item of a list
			{ services: { orders: "localhost:1" } }       | services.orders cannot have a value
			{ services: { node-1-12: , node-11-2: } }     | services.node-1-12 is for both
			""")
	void aMistakeOutsideTheServicesKeysIsReported(String yaml, String problem) {
		assertThat(Contexts.from().yaml("tcp-pool: " + yaml).report()).startsWith("tcp-pool." + problem);
	}

	@Test
	void aVariableThatFitsTwoServicesIsReported() {
		assertThat(Contexts.from()
			.yaml("tcp-pool.services: { kafka: , kafka-connect: }")
			.variables("TCP_POOL_SERVICES_KAFKA_CONNECT_TIMEOUT=1s")
			.report()).contains("either of two services");
	}

	@Test
	@ExtendWith(OutputCaptureExtension.class)
	void aServiceThatDiscoveryDoesNotKnowGetsOneWarning(CapturedOutput output) {
		AtomicInteger lookups = new AtomicInteger();
		Contexts.from()
			.orders("service-id=ordres; discovery.refresh-interval=10ms")
			.runner()
			.withBean(DiscoveryClient.class, () -> Contexts.registry((id) -> {
				lookups.incrementAndGet();
				return List.of();
			}))
			.run((context) -> await().until(() -> lookups.get() > 3));
		assertThat(output).containsOnlyOnce("no instance of 'ordres'").contains(Contexts.ORDERS + "service-id");
	}

	@Test
	void aServiceWithNoWayToFindInstancesIsReported() {
		assertThat(Contexts.report(Contexts.from().orders("timeout=1s").runner()))
			.contains(Contexts.ORDERS + "addresses is missing", "DiscoveryClient");
	}

}
