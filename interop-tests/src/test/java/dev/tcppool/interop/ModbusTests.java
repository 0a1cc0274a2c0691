package dev.tcppool.interop;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

import com.ghgande.j2mod.modbus.procimg.SimpleProcessImage;
import com.ghgande.j2mod.modbus.procimg.SimpleRegister;
import com.ghgande.j2mod.modbus.slave.ModbusSlave;
import com.ghgande.j2mod.modbus.slave.ModbusSlaveFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.test.util.TestSocketUtils;

import dev.tcppool.PooledTcpTemplate;

import static dev.tcppool.interop.Support.hex;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ModbusTests {

	private final int port = TestSocketUtils.findAvailableTcpPort();

	private final SimpleProcessImage device = new SimpleProcessImage();

	@AutoClose
	private ModbusSlave slave;

	@BeforeEach
	void startJ2mod() throws Exception {
		IntStream.range(0, 500).forEach((i) -> this.device.addRegister(new SimpleRegister(7 * i)));
		this.slave = ModbusSlaveFactory.createTCPSlave(Support.LOOPBACK, this.port, 2, false);
		this.slave.addProcessImage(1, this.device);
		this.slave.open();
	}

	@Test
	void readsShareOneConnectionAndGetTheirOwnRegisters() throws IOException {
		try (App app = new App(Support.RECIPES, "plc")) {
			PooledTcpTemplate plc = app.start(this.port);
			List<CompletableFuture<Integer>> values = IntStream.range(0, 500)
				.mapToObj((register) -> readRegister(plc, register))
				.toList();
			for (int i = 0; i < values.size(); i++) {
				assertThat(values.get(i).join()).isEqualTo(7 * i);
			}
			assertThatThrownBy(readRegister(plc, 500)::join).hasMessageContaining("Modbus exception 2");
		}
	}

	@Test
	void theReplyCarriesTheCallersOwnTransactionId() throws IOException {
		try (App app = new App(Support.RECIPES, "plc")) {
			byte[] reply = app.start(this.port).sendAndReceive(hex("ABCD 0000 0000 01 06 0003 1234"));
			assertThat(reply).isEqualTo(hex("ABCD 0000 0006 01 06 0003 1234"));
			assertThat(this.device.getRegister(3).getValue()).isEqualTo(0x1234);
		}
	}

	CompletableFuture<Integer> readRegister(PooledTcpTemplate plc, int register) {
		// Bytes 0-1 (transaction id) and 4-5 (length) are the pool's to fill in.
		ByteBuffer request = ByteBuffer.allocate(12).position(6);
		request.put((byte) 1); // unit
		request.put((byte) 3); // read holding registers
		request.putShort((short) register).putShort((short) 1);
		return plc.idempotent().sendAndReceiveAsync(request.array()).thenApply((reply) -> {
			if (reply[7] != 3) {
				throw new IllegalStateException("Modbus exception " + reply[8]);
			}
			return (int) ByteBuffer.wrap(reply).getChar(9);
		});
	}

}
