package dev.tcppool.internal.transport;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Random;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

/**
 * Ranges as people write them.
 */
class AddressRangesTests {

	private static boolean contains(String range, InetAddress address) {
		return AddressRanges.of(List.of(range)).contains(new InetSocketAddress(address, 1));
	}

	@ParameterizedTest
	@CsvSource({ "10.0.0.5/8, 10.9.9.9, true", "10.0.0.5, 10.0.0.5, true", "10.0.0.5, 10.0.0.4, false",
			"0.0.0.0/0, 200.1.1.1, true", "0.0.0.0/0, ::1, false", "::/0, 10.0.0.1, false", "[::1], ::1, true",
			"::ffff:10.0.0.0/104, 10.1.1.1, true", "::ffff:10.0.0.0/104, 11.1.1.1, false",
			"::ffff:10.0.0.1, 10.0.0.1, true", "2001:DB8::/32, ffff:ffff::1, false" })
	void aRangeHoldsItsAddressesAndNoOthers(String range, String address, boolean held) throws UnknownHostException {
		assertThat(contains(range, InetAddress.getByName(address))).isEqualTo(held);
	}

	@ParameterizedTest
	@ValueSource(ints = { 32, 128 })
	void exactlyTheBitsOfThePrefixDecide(int bits) throws UnknownHostException {
		Random random = new Random(bits);
		for (int prefix = 0; prefix <= bits; prefix++) {
			byte[] base = new byte[bits / 8];
			random.nextBytes(base);
			String range = InetAddress.getByAddress(base).getHostAddress() + "/" + prefix;
			for (int bit = 0; bit < bits; bit++) {
				byte[] other = base.clone();
				other[bit / 8] ^= (byte) (0x80 >> (bit % 8));
				assertThat(contains(range, InetAddress.getByAddress(other)))
					.as("%s and %x", range, new BigInteger(1, other))
					.isEqualTo(bit >= prefix);
			}
		}
	}

	@ParameterizedTest
	@ValueSource(strings = { "localhost", "10.0.0", "10.0.0.*", "10.0.0.1:80", "10.0.0.0/33", "10.0.0.0/", "::/129",
			"10.0.0.0/-1", "10.0.0.0/255.0.0.0", "::ffff:10.0.0.0/8", "10.0.0.1-10.0.0.9", "256.0.0.1", "::10.0.0.1",
			"00::0.0.48.24" })
	void anythingElseIsRefusedByName(String range) {
		assertThatIllegalArgumentException().isThrownBy(() -> AddressRanges.of(List.of(range)))
			.withMessageContaining("'" + range + "'");
	}

}
