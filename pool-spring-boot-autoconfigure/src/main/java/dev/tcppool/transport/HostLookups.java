package dev.tcppool.transport;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;

import io.netty.util.NetUtil;
import org.jspecify.annotations.Nullable;

import dev.tcppool.TcpPoolBuilder.Resolver;

/**
 * Resolves a pool's host names off its reactor. Dials to one host share the lookup that
 * is under way, so a resolver that hangs costs one thread for each name.
 */
public final class HostLookups {

	private final Resolver resolver;

	private final Executor background;

	private final Reactor reactor;

	private final Map<String, Set<Waiter>> running = new HashMap<>();

	private final Set<InetAddress> failed = new LinkedHashSet<>();

	public HostLookups(Resolver resolver, Executor background, Reactor reactor) {
		this.resolver = resolver;
		this.background = background;
		this.reactor = reactor;
	}

	void resolve(String host, Waiter waiter) {
		InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
		if (literal != null) {
			waiter.resolved(List.of(literal), null);
			return;
		}
		Set<Waiter> waiters = this.running.get(host);
		if (waiters == null) {
			waiters = new LinkedHashSet<>();
			this.running.put(host, waiters);
			this.background.execute(() -> lookUp(host));
		}
		waiters.add(waiter);
	}

	void forget(String host, Waiter waiter) {
		Set<Waiter> waiters = this.running.get(host);
		if (waiters != null) {
			waiters.remove(waiter);
		}
	}

	/**
	 * Remembers how an address did, so that a dead one is tried last.
	 */
	void record(InetAddress address, boolean reached) {
		this.failed.remove(address);
		if (!reached) {
			this.failed.add(address);
			if (this.failed.size() > 256) {
				this.failed.remove(this.failed.iterator().next());
			}
		}
	}

	private void lookUp(String host) {
		try {
			List<InetAddress> addresses = List.copyOf(this.resolver.resolve(host));
			if (addresses.isEmpty()) {
				throw new UnknownHostException(host);
			}
			this.reactor.execute(() -> finish(host, addresses, null));
		}
		catch (Throwable ex) {
			this.reactor.execute(() -> finish(host, List.of(), ex));
		}
	}

	private void finish(String host, List<InetAddress> addresses, @Nullable Throwable failure) {
		List<InetAddress> ordered = new ArrayList<>(addresses);
		ordered.sort(Comparator.comparing(this.failed::contains));
		Set<Waiter> waiters = this.running.remove(host);
		if (waiters != null) {
			waiters.forEach((waiter) -> waiter.resolved(Collections.unmodifiableList(ordered), failure));
		}
	}

	interface Waiter {

		void resolved(List<InetAddress> addresses, @Nullable Throwable failure);

	}

}
