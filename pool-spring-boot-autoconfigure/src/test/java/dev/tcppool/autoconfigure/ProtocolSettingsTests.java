package dev.tcppool.autoconfigure;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.HexFormat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import org.springframework.boot.autoconfigure.AutoConfigurations;

import dev.tcppool.Mode;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.internal.settings.PoolSettings;
import dev.tcppool.protocol.Framing;
import dev.tcppool.protocol.Framings;
import dev.tcppool.protocol.Protocol;
import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/**
 * The keys {@code protocol}, {@code framing.skip} and {@code framing.checksum}, and a
 * bean as the framing.
 */
class ProtocolSettingsTests {

	private static final HexFormat HEX = HexFormat.of().withUpperCase();

	private static final String OTHER_PROTOCOL = "mode=pipelined; framing.length.encoding=ascii; framing.end=hex:03; "
			+ "framing.checksum=lrc; correlation.offset=1; correlation.length=1; pool.max-per-instance=20; timeout=7s; "
			+ "reply.last-frame=^END";

	@Test
	void otherKeysOverrideAProtocolFromAnySource() {
		PoolSettings settings = Contexts.from()
			.orders("pool.max-in-flight=2")
			.variables("TCPPOOL_SERVICES_ORDERS_PROTOCOL=Modbus")
			.orders("pool.max-per-instance=3")
			.service("orders", (pool) -> pool.maxFrameSize(300));
		assertThat(settings.fixed.generatesIds()).isTrue();
		assertThat(settings.live.maxInFlight).isEqualTo(2);
		assertThat(settings.live.maxPerInstance).isEqualTo(3);
		assertThat(settings.fixed.maxFrameSize).isEqualTo(300);
	}

	@Test
	void aModeOfOnesOwnDropsTheDefaultsThatNeedAnother() {
		PoolSettings settings = Contexts.from().orders("protocol=modbus; mode=exclusive").service("orders");
		assertThat(settings.fixed.mode).isEqualTo(Mode.EXCLUSIVE);
		assertThat(settings.fixed.generatesIds()).isFalse();
	}

	@ParameterizedTest
	@CsvSource({ "modbus, 1, 0102030400020708", "hl7, 20, 0B01020304050607081C0D" })
	void aServicesProtocolBeatsTheWireFormatOfAllServices(String protocol, int connections, String frame) {
		Contexts contexts = Contexts.from().properties(Contexts.prefixed("tcp-pool.defaults.", OTHER_PROTOCOL));
		PoolSettings fromCode = contexts.service("orders",
				(pool) -> pool.protocol(protocol.equals("hl7") ? Protocol.HL7 : Protocol.MODBUS));
		PoolSettings settings = contexts.orders("protocol=" + protocol).service("orders");
		assertThat(Contexts.effect(fromCode)).isEqualTo(Contexts.effect(settings));
		assertThat(frame(settings, "0102030405060708")).isEqualTo(frame);
		assertThat(settings.fixed.mode).isNotEqualTo(Mode.PIPELINED);
		assertThat(settings.fixed.lastFrame).isNull();
		assertThat(settings.live.maxPerInstance).isEqualTo(connections);
		assertThat(settings.live.timeout).isEqualTo(7_000_000_000L);
	}

	@Test
	void aProtocolForAllServicesYieldsToTheKeysBesideItAndCanBeCancelled() {
		Contexts contexts = Contexts.from()
			.properties("tcp-pool.defaults.protocol=modbus", "tcp-pool.defaults.pool.max-per-instance=2")
			.orders("protocol=none");
		assertThat(contexts.service("plc").fixed.mode).isEqualTo(Mode.MULTIPLEXED);
		assertThat(contexts.service("plc").live.maxPerInstance).isEqualTo(2);
		assertThat(contexts.service("orders").fixed.mode).isEqualTo(Mode.EXCLUSIVE);
	}

	@Test
	void aRunningPoolKeepsItsProtocolsDefaults() {
		PoolSettings settings = PoolSettings.of("plc",
				(pool) -> pool.addresses("127.0.0.1:502").protocol(Protocol.MODBUS));
		assertThat(settings.changedBy((pool) -> pool.mode(Mode.MULTIPLEXED).maxInFlight(1)).live.maxPerInstance)
			.isOne();
		assertThatIllegalArgumentException().isThrownBy(() -> settings.changedBy((pool) -> pool.mode(Mode.EXCLUSIVE)))
			.withMessageStartingWith("mode is fixed");
	}

	@Test
	void aServiceWithAnotherFramingInheritsNoChecksumAndNothingToSkip() {
		Contexts contexts = Contexts.from()
			.properties(Contexts.prefixed("tcp-pool.defaults.",
					"framing.type=stx-etx; framing.checksum=lrc; framing.skip=hex:0B"))
			.properties("tcp-pool.services.same.framing.type=STX_ETX", "tcp-pool.services.same.framing.skip=none")
			.orders("framing.type=mllp");
		assertThat(frame(contexts.service("same"), "41")).isEqualTo("02410342");
		assertThat(frame(contexts.service("orders"), "41")).isEqualTo("0B411C0D");
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					protocol=smtp                                   | Write one of: hl7, modbus
					protocol=hl7; framing.length.size=2             | framing.length.size does not apply: framing.type is mllp
					framing.checksum=lrc                            | framing.checksum does not apply: the frames have no end marker
					framing.type=lf; framing.checksum=crc           | Write one of: lrc
					framing.skip=hex:00                             | framing.skip has bytes with which frames start
					framing.skip=ACK                                | hex:06 for ACK
					framing.skip=06                                 | It could name bytes
					framing.skip=\\r\\n                             | hex:0D0A for CRLF
					framing.skip=hex:                               | framing.skip must not have an empty item
					framing.skip[0]=hex:0D; framing.skip[1]=hex:0D0A | list the start and the rest as two items
					framing.type=mine                               | no Framing bean has that name
					""")
	void aMistakeStopsTheStartWithItsCause(String keys, String expected) {
		assertThat(Contexts.from().orders(keys).report()).contains(expected);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			framing: { type: lf, skip: "OK\\r\\n" }      | in brackets
			framing: { type: lf, skip: "> " }           | in brackets
			framing: { type: lf, skip: "hex:06,\\nOK" }  | in brackets
			framing: { type: lf, skip: "OK\\x06" }       | in brackets
			framing: { type: lf, skip: [0x06] }         | quote it
			reply: { last-frame: . }                    | ^\\.$
			reply: { last-frame: "hex:03" }             | \\x03
			reply: { last-frame: 250 }                  | quote it
			reply: { last-frame: "*END" }               | no regular expression
			ssl: { starttls: true }                     | TLS is off
			ssl: { starttls: required, enabled: true }  | true or false
			""")
	void yamlThatWouldBeMisreadStopsTheStart(String keys, String expected) {
		assertThat(Contexts.from().yaml("tcp-pool.services.orders: { " + keys + " }").report()).contains(expected);
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
			framing.skip="hex:06"        | quotes and comments
			framing.skip[0]=OK # prompt  | quotes and comments
			""")
	void quotesAndCommentsOutsideYamlAreNotSkipped(String keys, String expected) {
		assertThat(Contexts.from().orders(keys).report()).contains(expected);
	}

	@Test
	void blanksThatMeanNothingOrAreKeptDoNotStopTheStart() {
		for (String skip : new String[] { "'hex:06 , hex:15 '", "'OK, hex:15'", "[\"OK\\r\\n\", '> ']" }) {
			Contexts contexts = Contexts.from().yaml("tcp-pool.services.orders.framing.skip: " + skip);
			assertThat(frame(contexts.service("orders"), "41")).isEqualTo("0000000141");
		}
	}

	@Test
	void starttlsForAllServicesLeavesNoneInTheClearUnlessItSaysSo() {
		Contexts contexts = Contexts.from()
			.properties("tcp-pool.defaults.ssl.starttls=true", "tcp-pool.defaults.ssl.bundle=${bundle:}")
			.orders("timeout=1s");
		assertThat(contexts.report()).contains("ssl.starttls", "ssl.bundle");
		assertThat(contexts.orders("ssl.enabled=false").service("orders").fixed.tls).isNull();
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					framing.type=mine                                        | 41 | 01 41          | 01 42          | 42
					framing.type=mine; framing.skip=hex:06                   | 41 | 01 41          | 06 06 01 06    | 06
					framing.type=lf; framing.skip=hex:EFBBBF, hex:06         | 41 | 41 0A          | EFBBBF 06 EF 0A | EF
					framing.type=stx-etx; framing.skip[0]=\\r\\nOK           | 41 | 02 41 03       | 00 0D0A4F4B 02 42 03 | 42
					framing.length.size=1; framing.start=hex:02; framing.end=hex:03; framing.checksum=LRC | 41 | 02 01 41 03 43 | 02 01 03 03 01 | 03
					""")
	void aPoolSpeaksTheFramingThatItsKeysDescribe(String keys, String request, String sent, String answer,
			String reply) {
		try (ScriptedServer server = ScriptedServer.start((peer) -> {
			assertThat(peer.in().readNBytes(hex(sent).length)).isEqualTo(hex(sent));
			for (byte b : hex(answer)) {
				peer.writeRaw(new byte[] { b });
			}
			peer.hang();
		})) {
			Contexts.from()
				.orders(keys + "; timeout=60s; addresses=" + server.address())
				.runner()
				.withBean("mine", Framing.class, Framings::varint)
				.run((context) -> assertThat(context.getBean(PooledTcpTemplate.class).sendAndReceive(hex(request)))
					.isEqualTo(hex(reply)));
		}
	}

	@ParameterizedTest
	@CsvSource(delimiter = '|',
			textBlock = """
					protocol=hl7                          | 0B 41 1C0D               | 0B 41 1C0D
					protocol=modbus                       | 0007 0000 0002 0103      | 0007 0000 0002 0103
					framing.type=mine                     | 01 41                    | 01 41
					protocol=hl7; framing.skip=hex:EFBBBF | EFBBBF 0B 41 1C0D        | 0B 41 1C0D
					framing.type=stx-etx; framing.checksum=lrc; framing.skip=hex:06 | 06 02 41 03 42 06 02 42 03 41 | 02 41 03 42 02 42 03 41
					""")
	void aServerSpeaksTheFramingThatItsKeysDescribe(String keys, String request, String reply) {
		Contexts.from()
			.properties(Contexts.prefixed("tcp-pool.server.", "port=0; address=127.0.0.1; " + keys))
			.runner()
			.withConfiguration(AutoConfigurations.of(TcpServerAutoConfiguration.class))
			.withBean("mine", Framing.class, Framings::varint)
			.withBean(TcpHandler.class, () -> (payload) -> payload)
			.run((context) -> assertAnswer(context.getBean(TcpServer.class), hex(request), hex(reply)));
	}

	private static void assertAnswer(TcpServer server, byte[] request, byte[] reply) throws IOException {
		try (Socket socket = new Socket(InetAddress.getByName("127.0.0.1"), server.port())) {
			socket.setSoTimeout((int) PATIENCE.toMillis());
			socket.getOutputStream().write(request);
			assertThat(socket.getInputStream().readNBytes(reply.length)).isEqualTo(reply);
		}
	}

	private static String frame(PoolSettings settings, String payload) {
		Frame frame = new Frame();
		settings.fixed.framing.encode(hex(payload), frame);
		return HEX.formatHex(frame.toByteArray());
	}

	private static byte[] hex(String text) {
		return HEX.parseHex(text.replace(" ", ""));
	}

	private static final class Frame extends ByteArrayOutputStream implements Framing.Output {

		@Override
		public void write(byte[] bytes) {
			writeBytes(bytes);
		}

	}

}
