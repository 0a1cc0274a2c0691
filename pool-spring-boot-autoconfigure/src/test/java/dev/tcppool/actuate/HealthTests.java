package dev.tcppool.actuate;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

import javax.net.ssl.SSLContext;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.health.contributor.HealthContributors;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstance;
import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.Tls;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static dev.tcppool.actuate.Applications.health;
import static org.assertj.core.api.Assertions.assertThat;

class HealthTests {

	@AutoClose
	private final ScriptedServer server = ScriptedServer.start(Script.echo());

	@AutoClose
	private final ScriptedServer dead = ScriptedServer.stopped("127.0.0.1", 0, Script.echo());

	@Test
	void oneUsableInstanceIsEnoughAndTroubleIsListedFirst() {
		Applications.empty()
			.withPropertyValues(
					"tcp-pool.services.orders.addresses=" + this.server.address() + "," + this.dead.address())
			.run((context) -> await().untilAsserted(() -> {
				assertThat(health(context, "orders").getStatus()).isEqualTo(Status.UP);
				JsonNode instances = details(context, "orders").get("instances");
				assertThat(instances.findValuesAsString("state")).containsExactly("DOWN", "UP");
				assertThat(instances.at("/0/lastError").asString()).contains("refused");
				assertThat(instances.at("/1/connections/idle").asInt()).isOne();
			}));
	}

	@Test
	void aServerThatRejectsOurCertificateIsDownWithTheAlert() throws Exception {
		Authority bank = new Authority("bank");
		SSLContext theirs = bank.trustedBy(bank.issue("bank.test"));
		Tls ours = new Tls(bank.trustedBy(new Authority("stranger").issue("shop")), List.of(), List.of());
		this.server.script((peer) -> peer.startTls(theirs, true));
		Applications.calling(this.server)
			.withBean(TcpPoolCustomizer.class, () -> (pool) -> pool.tls(() -> ours).peerName("bank.test"))
			.run((context) -> await().untilAsserted(() -> {
				assertThat(health(context, "orders").getStatus()).isEqualTo(Status.DOWN);
				assertThat(details(context, "orders").at("/instances/0/lastError").asString(""))
					.contains("certificate");
			}));
	}

	@Test
	void aBusyPoolIsUp() {
		this.server.script(Script.silent());
		Applications.calling(this.server)
			.withPropertyValues("tcp-pool.services.orders.pool.max-per-instance=1")
			.run((context) -> {
				PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
				var calls = List.of(template.sendAndReceiveAsync("a"), template.sendAndReceiveAsync("b"));
				await().until(() -> this.server.received().size() == 1);
				await().until(() -> details(context, "orders").get("waiting").asInt() == 1);
				assertThat(health(context, "orders").getStatus()).isEqualTo(Status.UP);
				calls.forEach((call) -> call.cancel(false));
			});
	}

	@ParameterizedTest
	@CsvSource({ "'', DOWN", "tcp-pool.services.orders.health.critical=false, UNKNOWN",
			"tcp-pool.defaults.health.critical=false, UNKNOWN",
			"tcp-pool.defaults.health.critical=false tcp-pool.services.orders.health.critical=true, DOWN" })
	void aDeadServiceIsDownUnlessItIsNotCriticalAndComesBack(String properties, String status) {
		Applications.calling(this.dead).withPropertyValues(properties.split(" ")).run((context) -> {
			await().until(() -> details(context, "orders").at("/states/DOWN").asInt(0) == 1);
			assertThat(health(context, "orders").getStatus().getCode()).isEqualTo(status);
			this.dead.listen();
			await().until(() -> health(context, "orders").getStatus().equals(Status.UP));
		});
	}

	@Test
	void poolsMadeAtRunTimeComeAndGoAndGetTheDefaults() {
		Applications.calling(this.server)
			.withPropertyValues("tcp-pool.defaults.health.critical=false")
			.run((context) -> {
				TcpPools pools = context.getBean(TcpPools.class);
				HealthContributors children = context.getBean(TcpPoolHealthContributor.class);
				pools.create("device", (builder) -> builder.addresses(this.dead.address()));
				assertThat(children).extracting(HealthContributors.Entry::name).containsExactly("device", "orders");
				assertThat(health(context, "device").getStatus()).isEqualTo(Status.UNKNOWN);
				pools.remove("device");
				assertThat(children).extracting(HealthContributors.Entry::name).containsExactly("orders");
				assertThat(children.getContributor("device")).isNull();
			});
	}

	@Test
	void aStaleListIsShownWhileTheServiceStaysUp() {
		AtomicBoolean away = new AtomicBoolean();
		Applications.empty().run((context) -> {
			context.getBean(TcpPools.class)
				.create("orders", (builder) -> builder.refreshInterval(Duration.ofMillis(100)).instanceSource(() -> {
					if (away.get()) {
						throw new IOException("the registry is away");
					}
					return List.of(TcpInstance.of(this.server.address()));
				}));
			await().until(() -> health(context, "orders").getStatus().equals(Status.UP));
			await().until(() -> !details(context, "orders").at("/discovery/stale").asBoolean());
			away.set(true);
			await().untilAsserted(() -> assertThat(details(context, "orders").at("/discovery/problem").asString(""))
				.contains("the registry is away"));
			assertThat(details(context, "orders").at("/discovery/stale").asBoolean()).isTrue();
			assertThat(health(context, "orders").getStatus()).isEqualTo(Status.UP);
		});
	}

	@Test
	void aHugeFleetIsCountedInFullAndListedInPart() {
		List<TcpInstance> fleet = new ArrayList<>(Applications.idleFleet(0, 1999));
		fleet.add(TcpInstance.of(this.dead.address()));
		Applications.empty().run((context) -> {
			context.getBean(TcpPools.class).create("orders", (builder) -> builder.instanceSource(() -> fleet));
			JsonNode details = await().until(() -> details(context, "orders"), (now) -> now.get("states").has("DOWN"));
			assertThat(details.at("/states/DRAINING").asInt()).isEqualTo(1999);
			assertThat(details.get("instances")).hasSize(20);
			assertThat(details.at("/instances/0/address").asString()).isEqualTo(this.dead.address());
			assertThat(details.get("instancesNotShown").asInt()).isEqualTo(1980);
		});
	}

	private static JsonNode details(ApplicationContext context, String service) {
		return JsonMapper.shared().valueToTree(health(context, service).getDetails());
	}

}
