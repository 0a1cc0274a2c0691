package dev.tcppool.actuate;

import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.actuate.autoconfigure.endpoint.PropertiesEndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.OperationFilter;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.invoke.convert.ConversionServiceParameterValueMapper;
import org.springframework.boot.actuate.endpoint.web.EndpointMediaTypes;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.WebOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpointDiscoverer;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ByteArrayResource;

import dev.tcppool.InstanceSnapshot;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;
import dev.tcppool.testing.Docs;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.LIST;
import static org.assertj.core.api.InstanceOfAssertFactories.MAP;

class EndpointTests {

	@AutoClose
	private final ScriptedServer server = ScriptedServer.start(Script.echo());

	private final ApplicationContextRunner exposed = Applications.calling(this.server)
		.withPropertyValues("management.endpoints.web.exposure.include=tcppools");

	@Test
	void exposingTheEndpointGrantsReadingOnly() {
		Applications.calling(this.server).run((context) -> assertThat(context).doesNotHaveBean(TcpPoolsEndpoint.class));
		this.exposed.run((context) -> assertThat(operations(context)).containsOnly(OperationType.READ));
	}

	@Test
	void theManualsSettingsGrantWriting() throws Exception {
		byte[] yaml = Docs.block("docs/operations.md", "yaml", "unrestricted").getBytes();
		var settings = new YamlPropertySourceLoader().load("manual", new ByteArrayResource(yaml)).get(0);
		Applications.calling(this.server).withInitializer((context) -> {
			context.getEnvironment().setConversionService(new ApplicationConversionService());
			context.getEnvironment().getPropertySources().addFirst(settings);
		}).run((context) -> assertThat(operations(context)).contains(OperationType.WRITE));
	}

	@Test
	void theOverviewIsBoundedAndOnePoolIsShownInFull() {
		this.exposed.run((context) -> {
			TcpPoolsEndpoint endpoint = context.getBean(TcpPoolsEndpoint.class);
			context.getBean(TcpPools.class)
				.create("big", (builder) -> builder.instanceSource(() -> Applications.idleFleet(0, 50)));
			await().untilAsserted(
					() -> assertThat(endpoint.pool("big").getBody()).extractingByKey("instances", LIST).hasSize(50));
			assertThat(endpoint.pools()).extractingByKey("pools", MAP)
				.containsOnlyKeys("big", "orders")
				.extractingByKey("big", MAP)
				.containsEntry("instancesNotShown", 30);
			assertThat(endpoint.pool("other").getStatus()).isEqualTo(404);
		});
	}

	@Test
	void eachActionReachesThePoolHoweverItIsTyped() {
		this.exposed.run((context) -> {
			TcpPoolsEndpoint endpoint = context.getBean(TcpPoolsEndpoint.class);
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			String address = " " + this.server.address() + " ";
			template.sendAndReceive("a");
			int accepted = this.server.accepted();
			assertThat(endpoint.steer("orders", "reconnect", address, null).getStatus()).isEqualTo(200);
			await().until(() -> this.server.accepted() > accepted && !this.server.peers().get(0).isOpen());

			assertThat(endpoint.steer("orders", "reweigh", address, " 2.5").getBody()).containsEntry("weight", 2.5);
			assertThat(endpoint.steer("orders", "DRAIN", address, null).getBody()).containsEntry("state", "DRAINING");
			await().until(() -> this.server.open() == 0);
			assertThat(endpoint.steer("orders", "resume", address, null).getBody()).containsEntry("weight", 1.0);
			assertThat(template.sendAndReceive("b")).isEqualTo("b");
		});
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			orders | pause   | OURS        |       | 400 | use drain, resume, reweigh or reconnect
			orders | drain   |             |       | 400 | 'address' is missing
			orders | drain   | tcp://a:1   |       | 400 | is not host:port
			orders | drain   | OURS        | 2     | 400 | 'weight' goes with reweigh
			orders | reweigh | OURS        |       | 400 | 'weight' is missing
			orders | reweigh | OURS        | -1    | 400 | 0 or more, but is '-1'
			orders | reweigh | OURS        | NaN   | 400 | but is 'NaN'
			orders | reweigh | OURS        | 1,5   | 400 | but is '1,5'
			orders | reweigh | OURS        | 1e999 | 400 | but is '1e999'
			orders | drain   | 127.0.0.1:1 |       | 404 | 127.0.0.1:1
			order  | drain   | OURS        |       | 404 | there is no pool 'order'; the pools are [orders]
			""")
	void badInputIsRefusedWithItsReasonAndChangesNothing(String service, String action, String address, String weight,
			int status, String reason) {
		this.exposed.run((context) -> {
			context.getBean(PooledTcpTemplate.class).sendAndReceive("a");
			WebEndpointResponse<Map<String, Object>> answer = context.getBean(TcpPoolsEndpoint.class)
				.steer(service, action, "OURS".equals(address) ? this.server.address() : address, weight);
			assertThat(answer.getStatus()).isEqualTo(status);
			assertThat(answer.getBody()).extractingByKey("error").asString().contains(reason);
			InstanceSnapshot instance = context.getBean(TcpPools.class).pool("orders").snapshot().instances().get(0);
			assertThat(instance.state()).isEqualTo(InstanceSnapshot.State.UP);
			assertThat(instance.weight()).isOne();
		});
	}

	/** Finds the operations as Boot's web layer does. */
	private static List<OperationType> operations(ApplicationContext context) {
		OperationFilter<WebOperation> access = OperationFilter
			.byAccess(new PropertiesEndpointAccessResolver(context.getEnvironment()));
		return new WebEndpointDiscoverer(context, new ConversionServiceParameterValueMapper(),
				EndpointMediaTypes.DEFAULT, List.of(), List.of(), List.of(), List.of(), List.of(access))
			.getEndpoints()
			.stream()
			.flatMap((endpoint) -> endpoint.getOperations().stream())
			.map(WebOperation::getType)
			.toList();
	}

}
