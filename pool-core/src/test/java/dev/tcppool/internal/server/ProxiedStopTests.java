package dev.tcppool.internal.server;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.Consumer;

import org.junit.jupiter.api.Test;

import dev.tcppool.internal.transport.AcceptedLink;
import dev.tcppool.internal.transport.Port;
import dev.tcppool.server.TcpServer;
import dev.tcppool.simulation.Run;
import dev.tcppool.simulation.VirtualReactor;
import dev.tcppool.testing.Client;

import static dev.tcppool.simulation.Run.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A stop behind a proxy, on the virtual clock. One read of a real socket takes all that
 * the kernel is sure to hold, so it could not show this.
 */
class ProxiedStopTests {

	private final VirtualReactor reactor = new VirtualReactor();

	private Consumer<Port.Arrival> onArrival;

	private AcceptedLink.Listener listener;

	private int unread = 100;

	@Test
	void theWaitForAHeaderLeavesTimeToCountTheRequestsThatAreCutOff() throws IOException {
		TcpServer server = TcpServer.builder((request) -> request).proxyProtocolFrom("127.0.0.2").build();
		ServerStats stats = new ServerStats(ServerSettings.DEFAULT_NAME);
		this.reactor.ports = (listen, onArrival) -> {
			this.onArrival = onArrival;
			return (Port) socket("127.0.0.1");
		};
		Acceptor acceptor = new Acceptor(new ServerContext((ServerSettings) Run.field(server, "settings"), stats,
				new VirtualWorkers(null, 0), Runnable::run), 0, this.reactor, List.of(this.reactor));
		this.onArrival.accept((Port.Arrival) socket("127.0.0.1"));
		this.onArrival.accept((Port.Arrival) socket("127.0.0.2"));
		this.reactor.runFor(0);
		this.listener.opened();
		Future<Void> ended = acceptor.cut();
		this.reactor.runFor(SECOND);
		assertThat(ended).isDone();
		assertThat(stats.discardedRequests.sum()).isEqualTo(100);
	}

	/**
	 * Gives a socket that sends no header, and one request each time that it is read.
	 */
	private Object socket(String from) {
		Class<?>[] roles = { Port.class, Port.Arrival.class, AcceptedLink.class };
		return Proxy.newProxyInstance(getClass().getClassLoader(), roles,
				(self, method, args) -> switch (method.getName()) {
					case "remoteAddress" -> new InetSocketAddress(from, 1);
					case "hashCode" -> System.identityHashCode(self);
					case "readNow" -> read();
					case "open" -> {
						this.listener = (AcceptedLink.Listener) args[1];
						yield self;
					}
					default -> (method.getReturnType() == boolean.class) ? false : null;
				});
	}

	private boolean read() {
		if (this.unread == 0) {
			return false;
		}
		this.unread--;
		this.listener.read(ByteBuffer.wrap(Client.frame(new byte[1])));
		return true;
	}

}
