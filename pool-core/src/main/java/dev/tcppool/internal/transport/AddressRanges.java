package dev.tcppool.internal.transport;

import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;

import dev.tcppool.internal.support.Printable;

/**
 * IP addresses and CIDR ranges. An IPv4 address is the same whether or not it is mapped
 * into IPv6.
 *
 * @param written the ranges as they were given
 * @param rules one for each
 */
public record AddressRanges(List<String> written, List<IpSubnetFilterRule> rules) {

	/** The bits of IPv6 ahead of a mapped IPv4 address. */
	private static final int MAPPED_PREFIX = 96;

	/**
	 * Parses ranges. It looks no name up.
	 * @throws IllegalArgumentException with the one that is wrong
	 */
	public static AddressRanges of(List<String> ranges) {
		return new AddressRanges(ranges, ranges.stream().map(AddressRanges::rule).toList());
	}

	private static IpSubnetFilterRule rule(String range) {
		String[] parts = range.split("/", 2);
		InetAddress address = NetUtil.createInetAddressFromIpAddressString(parts[0]);
		if (address == null) {
			throw new IllegalArgumentException("'" + Printable.text(range) + "' is not an IP address or a CIDR range");
		}
		if (isAmbiguous(parts[0], address)) {
			throw new IllegalArgumentException("'" + Printable.text(range) + "' could mean an IPv4 or an IPv6 address. "
					+ "Write the first without colons, or the second without dots");
		}
		int most = parts[0].contains(":") ? 128 : 32;
		int least = (most == 128 && address instanceof Inet4Address) ? MAPPED_PREFIX : 0;
		int bits = (parts.length == 1) ? most : parts[1].matches("\\d{1,3}") ? Integer.parseInt(parts[1]) : -1;
		if (bits < least || bits > most) {
			throw new IllegalArgumentException("'" + Printable.text(range) + "' needs a number from " + least + " to "
					+ most + " behind its slash");
		}
		return new IpSubnetFilterRule(address, bits - least, IpFilterRuleType.ACCEPT);
	}

	/**
	 * Netty reads {@code ::10.0.0.1} as 10.0.0.1, though it is the IPv6 address
	 * {@code ::a00:1}.
	 */
	static boolean isAmbiguous(String text, InetAddress parsed) {
		return parsed instanceof Inet4Address && text.contains(":")
				&& !text.toLowerCase(Locale.ROOT).split("%", 2)[0].contains("ffff");
	}

	public boolean contains(InetSocketAddress peer) {
		return this.rules.stream().anyMatch((rule) -> rule.matches(peer));
	}

	// Netty's rules have no equality, and a refresh compares settings.
	@Override
	public boolean equals(Object other) {
		return other instanceof AddressRanges ranges && this.written.equals(ranges.written);
	}

	@Override
	public int hashCode() {
		return this.written.hashCode();
	}

	@Override
	public String toString() {
		return String.join(", ", this.written);
	}

}
