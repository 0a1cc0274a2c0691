package dev.tcppool.discovery;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.tcppool.TcpInstance;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class DiscoveryInstanceSourceTests {

	private final Logger logger = (Logger) LoggerFactory.getLogger(DiscoveryInstanceSource.class);

	private final ListAppender<ILoggingEvent> log = new ListAppender<>();

	private final List<ServiceInstance> registry = new ArrayList<>();

	private DiscoveryInstanceSource source = sourceWithPortKey(null);

	@BeforeEach
	void captureLog() {
		this.log.start();
		this.logger.addAppender(this.log);
	}

	@AfterEach
	void releaseLog() {
		this.logger.detachAppender(this.log);
	}

	@Test
	void portComesFromTcpPortThenFromTheNamedPortThenFromTheRegistration() {
		register("a", 80, "tcp-port", " 9001 ", "port.tcp", "9002");
		register("b", 80, "port.tcp", "9002");
		register("c", 80);
		register("d", -1, "tcp-port", "9001");
		assertThat(addresses()).containsExactly("a:9001", "b:9002", "c:80", "d:9001");
		assertThat(logged()).isEmpty();
	}

	@Test
	void instancesWithoutTheUsersPortKeyAreSkipped() {
		this.source = sourceWithPortKey("iso");
		register("a", 80, "iso", "8583", "tcp-port", "9001");
		register("b", 80, "tcp-port", "9001");
		assertThat(addresses()).containsExactly("a:8583");
		assertThat(logged()).singleElement().asString().contains("b:80", "iso", "discovery.port-metadata-key");
	}

	@ParameterizedTest
	@ValueSource(strings = { "", "0", "-1", "65536", "99999999999", "http", "9000.5", "${port}" })
	void aBadPortInMetadataNeverFallsBackToTheRegisteredPort(String port) {
		register("bad", 80, "tcp-port", port);
		register("good", 81);
		assertThat(addresses()).containsExactly("good:81");
		assertThat(logged()).singleElement().asString().contains("'orders'", "bad:80 is skipped", port);
	}

	@Test
	void entriesWithoutAUsableAddressDoNotSpoilTheList() {
		register("a", 0);
		register("b", -1);
		register(null, 80);
		register(" ", 80);
		register("http://c", 80);
		this.registry.add(null);
		this.registry.add(new DefaultServiceInstance("d", "orders", "d", 80, false) {
			@Override
			public int getPort() {
				throw new IllegalStateException("no port yet");
			}
		});
		register("good", 80);
		assertThat(addresses()).containsExactly("good:80");
		assertThat(logged()).hasSize(6).anyMatch((line) -> line.contains("no port yet"));
	}

	@Test
	void hostsAreSpelledOneWay() {
		register("::1", 80);
		register("[::1]", 80);
		register("0:0:0:0:0:0:0:1", 80);
		register("Orders-1", 80);
		assertThat(addresses()).containsExactly("[::1]:80", "[::1]:80", "[::1]:80", "orders-1:80");
	}

	@Test
	void metadataMayBeNullOrHoldNulls() {
		this.registry.add(new DefaultServiceInstance(null, "orders", "a", 80, false, null));
		register("b", 80, "tcp-port", null, "weight", null, null, "x", "zone", "east");
		assertThat(this.source.instances()).containsExactly(new TcpInstance("a", 80),
				new TcpInstance("b", 80, 1, Map.of("zone", "east")));
	}

	@Test
	void weightComesFromWeightThenFromNacos() {
		register("a", 80, "weight", " 3 ", "nacos.weight", "1.0");
		register("b", 80, "nacos.weight", "0.25");
		register("c", 80, "weight", "0");
		register("d", 80, "weight", "");
		assertThat(this.source.instances()).extracting(TcpInstance::weight).containsExactly(3.0, 0.25, 0.0, 1.0);
		assertThat(logged()).isEmpty();
	}

	@ParameterizedTest
	@ValueSource(strings = { "heavy", "-1", "NaN", "Infinity", "1e999", "1,5", "2f" })
	void anInstanceWithABadWeightStaysInServiceAndIsReported(String weight) {
		register("a", 80, "weight", weight);
		assertThat(this.source.instances()).extracting(TcpInstance::weight).containsExactly(1.0);
		assertThat(logged()).singleElement().asString().contains("a:80 gets weight 1", weight);
	}

	@ParameterizedTest
	@CsvSource({ "UP,1", "up,1", "'',1", "' ',1", "OUT_OF_SERVICE,0", "DOWN,0" })
	void onlyABlankOrUpStatusPasses(String status, int listed) {
		register("a", 80, "instance_status", status);
		register("b", 80);
		assertThat(addresses()).hasSize(listed + 1);
		assertThat(logged()).isEmpty();
	}

	@Test
	void aStatusIsLoggedWhenItLeavesNoInstance() {
		register("a", 80, "instance_status", "DOWN");
		assertThat(addresses()).isEmpty();
		assertThat(logged()).singleElement().asString().contains("a:80 is skipped: its status is DOWN");
	}

	@Test
	void aProblemIsLoggedOnceAsOneShortLine() {
		register("a\r\nERROR forged", 80);
		register("b", 80, "tcp-port", "\u001b[2J" + "9".repeat(100_000));
		for (int i = 0; i < 5; i++) {
			assertThat(addresses()).isEmpty();
		}
		assertThat(logged()).hasSize(2)
			.allSatisfy((line) -> assertThat(line).doesNotContainPattern("\\p{Cntrl}").hasSizeLessThan(700));
	}

	@Test
	void thousandsOfBadEntriesMakeAFewLines() {
		for (int i = 0; i < 2000; i++) {
			register("host-" + i, 0);
		}
		addresses();
		addresses();
		assertThat(logged()).hasSize(11).last().asString().contains("1990 more");
	}

	@Test
	void aProblemIsForgottenOnceItsEntryHasGone() {
		for (String host : List.of("a", "b", "a")) {
			this.registry.clear();
			register(host, 0);
			addresses();
		}
		assertThat(logged()).hasSize(3);
	}

	@Test
	void aNullAnswerIsAnEmptyListAndAnErrorStaysAnError() {
		assertThat(new DiscoveryInstanceSource((id) -> null, "orders", null).instances()).isEmpty();
		assertThatIllegalStateException().isThrownBy(new DiscoveryInstanceSource((id) -> {
			throw new IllegalStateException("away");
		}, "orders", null)::instances).withMessage("away");
	}

	private DiscoveryInstanceSource sourceWithPortKey(String key) {
		return new DiscoveryInstanceSource((id) -> id.equals("orders") ? this.registry : List.of(), "orders", key);
	}

	private void register(String host, int port, String... keysAndValues) {
		Map<String, String> metadata = new HashMap<>();
		for (int i = 0; i < keysAndValues.length; i += 2) {
			metadata.put(keysAndValues[i], keysAndValues[i + 1]);
		}
		this.registry.add(new DefaultServiceInstance("same-id", "orders", host, port, false, metadata));
	}

	private List<String> addresses() {
		return this.source.instances().stream().map(TcpInstance::address).toList();
	}

	private List<String> logged() {
		return this.log.list.stream().map(ILoggingEvent::getFormattedMessage).toList();
	}

}
