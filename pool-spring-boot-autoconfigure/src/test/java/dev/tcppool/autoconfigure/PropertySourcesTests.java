package dev.tcppool.autoconfigure;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import org.springframework.boot.env.PropertySourceInfo;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.FileSystemResource;

import static org.assertj.core.api.Assertions.assertThat;

class PropertySourcesTests {

	private static final String ORDER_SERVICE = "tcp-pool.services.order-service:\n";

	@Test
	void yamlPropertiesAndBothStylesOfVariablesGiveTheSameSettings() {
		ServiceProperties yaml = Contexts.from().yaml("""
				tcp-pool:
				  services:
				    orders:
				      addresses: [ "127.0.0.1:1" ]
				      connect-timeout: 2s
				      weights:
				        - { address: "127.0.0.1:1", weight: 0.5 }
				      pool: { max-per-instance: 16, max-lifetime: off }
				      framing: { end: "\\r\\n", length: { includes-header: yes, encoding: little-endian } }
				""").service("orders");
		assertThat(yaml.connectTimeout()).hasSeconds(2);
		assertThat(yaml.weights()).containsExactly(new ServiceProperties.Weight("127.0.0.1:1", 0.5));
		assertThat(yaml.pool().maxPerInstance()).isEqualTo(16);
		assertThat(yaml.pool().maxLifetime()).isEqualTo(new Limit<>(null));
		assertThat(yaml.framing().end().value().toArray()).containsExactly(13, 10);
		assertThat(yaml.framing().length().includesHeader()).isTrue();
		assertThat(Contexts.from()
			.orders("addresses=127.0.0.1:1 ; connectTimeout=2 S ; weights[0].address=127.0.0.1:1; weights[0].weight=.5; "
					+ "pool.max_per_instance=16 ; pool.max-lifetime=NONE; framing.end=\\r\\n; "
					+ "framing.length.includes-header=on; framing.length.encoding=littleEndian")
			.service("orders")).isEqualTo(yaml);
		String variables = "ADDRESSES_0=127.0.0.1:1; CONNECT-TIMEOUT=PT2S; WEIGHTS_0_ADDRESS=127.0.0.1:1; "
				+ "WEIGHTS_0_WEIGHT=0.5; POOL_MAX-PER-INSTANCE=16; POOL_MAX-LIFETIME=none; FRAMING_END=hex:0d0a; "
				+ "FRAMING_LENGTH_INCLUDES-HEADER=TRUE; FRAMING_LENGTH_ENCODING=LITTLE_ENDIAN";
		for (String dash : List.of("", "_")) {
			assertThat(Contexts.from()
				.variables(Contexts.prefixed("TCP" + dash + "POOL_SERVICES_ORDERS_", variables.replace("-", dash)))
				.service("orders")).isEqualTo(yaml);
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "TCPPOOL_SERVICES_ORDERSERVICE_CONNECTTIMEOUT",
			"TCP_POOL_SERVICES_ORDER_SERVICE_CONNECT_TIMEOUT", "TCP_POOL_SERVICES_ORDERSERVICE_CONNECTTIMEOUT",
			"tcppool_services_orderservice_connecttimeout", "tcp-pool.services.orderService.connect-timeout" })
	void anOverrideInAnySpellingMakesNoSecondService(String variable) {
		Contexts settings = Contexts.from().yaml(ORDER_SERVICE + "  connect-timeout: 1s").variables(variable + "=7s");
		assertThat(new ClientSettings(settings.environment()).names()).containsExactly("order-service");
		assertThat(settings.service("order-service").connectTimeout()).hasSeconds(7);
	}

	@Test
	void variablesFollowTheApplicationsEnvironmentPrefix() {
		class Prefixed extends SystemEnvironmentPropertySource implements PropertySourceInfo {

			Prefixed() {
				super("prefixed", Map.of("SHOP_TCPPOOL_DEFAULTS_TIMEOUT", "7s", "TCPPOOL_DEFAULTS_ZONE", "other"));
			}

			@Override
			public String getPrefix() {
				return "shop";
			}

		}
		ServiceProperties service = Contexts.from().source(new Prefixed()).service("orders");
		assertThat(service.timeout()).hasSeconds(7);
		assertThat(service.zone()).isNull();
	}

	@Test
	void aSourceThatCannotListItsKeysStillOverrides() {
		PropertySource<Object> opaque = new PropertySource<>("opaque") {

			@Override
			public Object getProperty(String name) {
				return name.equals(Contexts.ORDERS + "timeout") ? "7s" : null;
			}

		};
		assertThat(Contexts.from().orders("timeout=1s").source(opaque).service("orders").timeout()).hasSeconds(7);
	}

	@ParameterizedTest
	@ValueSource(strings = { "orders:", "orders: {}", "orders: ~", "orders: { pool: , framing: {}, weights: [] }" })
	void aServiceNeedsNoKeys(String service) {
		Contexts.from()
			.yaml("tcp-pool:\n  defaults:\n  services:\n    " + service)
			.runnerWithEmptyRegistry()
			.run((context) -> assertThat(context).hasBean("ordersTcpTemplate"));
	}

	@Test
	void aByteOrderMarkDoesNotHideTheFirstKey() {
		assertThat(Contexts.from().properties("\uFEFF" + Contexts.ORDERS + "timeout=7s").service("orders").timeout())
			.hasSeconds(7);
	}

	@Test
	void aServiceKeepsEveryCharacterOfItsName() {
		Contexts settings = Contexts.from().yaml("tcp-pool.services: { '[orders.v2]': , Büro_7: , 'a:b': }");
		assertThat(new ClientSettings(settings.environment()).names()).containsExactlyInAnyOrder("orders.v2", "Büro_7",
				"a:b");
	}

	@Test
	void yamlScalarsMeanWhatWasTyped() {
		ServiceProperties service = Contexts.from().yaml("""
				code: 0301
				tcp-pool.services.orders:
				  service-id: 1.10
				  zone: no
				  slow-start: no
				  pool: { max-per-instance: &ten 010, max-total: *ten, max-pending: 10_000 }
				  heartbeat: { request: 0800, expect: "${code}" }
				""").service("orders");
		assertThat(service.serviceId()).isEqualTo("1.10");
		assertThat(service.zone().value()).isEqualTo("no");
		assertThat(service.slowStart().value()).isNull();
		assertThat(service.pool().maxPerInstance()).isEqualTo(10);
		assertThat(service.pool().maxTotal().value()).isEqualTo(10);
		assertThat(service.pool().maxPending()).isEqualTo(10_000);
		assertThat(service.heartbeat().request().value().toArray()).asString().isEqualTo("0800");
		assertThat(service.heartbeat().expect().value().toArray()).asString().isEqualTo("0301");
	}

	@Test
	void aFileThatWasEditedAfterLoadingIsNotBelieved(@TempDir Path directory) throws IOException {
		Path file = Files.writeString(directory.resolve("application.yml"), Contexts.ORDERS + "pool.max-pending: 12");
		PropertySource<?> loaded = new YamlPropertySourceLoader().load("file", new FileSystemResource(file)).get(0);
		Files.writeString(file, Contexts.ORDERS + "pool.max-pending: 99");
		assertThat(Contexts.from().source(loaded).service("orders").pool().maxPending()).isEqualTo(12);
	}

	@ParameterizedTest
	@ValueSource(strings = { "heartbeat.request", "zone", "service-id" })
	void textThatArrivesAsANumberWithoutItsSpellingIsRefused(String key) {
		assertThat(Contexts.from().source(new MapPropertySource("remote", Map.of(Contexts.ORDERS + key, 3))).report())
			.contains(key + " cannot be '3'", "remote", "double quotes");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			"length:"    | 6c656e6774683a
			"\\x02"      | 02
			"MSG "       | 4d534720
			hex:1C0D     | 1c0d
			HEX:1c 0d    | 1c0d
			text:none    | 6e6f6e65
			text:a\\b    | 615c62
			NO           | 4e4f
			""")
	void bytesAreTextOrHexadecimal(String value, String hex) {
		assertThat(Contexts.from()
			.yaml(Contexts.ORDERS + "heartbeat.request: " + value)
			.service("orders")
			.heartbeat()
			.request()
			.value()
			.toArray()).isEqualTo(HexFormat.of().parseHex(hex));
	}

	@ParameterizedTest
	@ValueSource(strings = { "0x03", "'0x03'", "03", "3", "1C0D", "1C 0D", "'\\r\\n'", "\\n", "\"\\xFF\"", "hex:1C0",
			"hex:0x1C", "false", "FF", "CRLF", "etx", "<FS><CR>", "CR+LF" })
	void bytesThatCouldMeanTwoThingsAreRefused(String value) {
		assertThat(Contexts.from().yaml(Contexts.ORDERS + "framing.end: " + value).report()).contains("framing.end",
				"application.yml", "Write");
	}

	@Test
	void aStrongerSourceReplacesAWholeList() {
		Contexts settings = Contexts.from()
			.orders("addresses[0]=a:1; addresses[1]=b:1; weights[0].address=a:1")
			.yaml(Contexts.ORDERS + "weights: []")
			.variables("TCPPOOL_SERVICES_ORDERS_ADDRESSES=c:1");
		assertThat(settings.service("orders").addresses()).containsExactly("c:1");
		assertThat(settings.service("orders").weights()).isEmpty();
	}

	@Test
	void defaultsFillInWhatAServiceLeavesOutOrEmpty() {
		ServiceProperties service = Contexts.from()
			.properties(Contexts.prefixed("tcp-pool.defaults.",
					"timeout=1s; connect-timeout=2s; pool.max-total=3; pool.max-uses=4; addresses[0]=a:1; addresses[1]=b:1"))
			.orders("timeout=${UNSET:}; connect-timeout=5s; pool.max-total=none; addresses=c:1")
			.service("orders");
		assertThat(service.timeout()).hasSeconds(1);
		assertThat(service.connectTimeout()).hasSeconds(5);
		assertThat(service.pool().maxTotal().value()).isNull();
		assertThat(service.pool().maxUses().value()).isEqualTo(4);
		assertThat(service.addresses()).containsExactly("c:1");
	}

}
