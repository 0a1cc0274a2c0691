package dev.tcppool.registry;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.Map;

/**
 * A registry that a test has started on loopback. It lists one service.
 */
public interface Registry extends AutoCloseable {

	String SERVICE = "orders";

	/**
	 * What instances register as their own port. Only their metadata names the right one.
	 */
	int HTTP_PORT = 1;

	int port();

	/**
	 * The properties that point an application's registry client at a loopback port.
	 */
	Map<String, Object> clientProperties(int port);

	/**
	 * Lists a TCP server in the way that is usual for this registry.
	 */
	void register(InetSocketAddress server, Map<String, String> metadata) throws Exception;

	void deregister(InetSocketAddress server) throws Exception;

	static int freePort() throws IOException {
		try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
			return socket.getLocalPort();
		}
	}

	static String id(InetSocketAddress server) {
		return "server-" + server.getPort();
	}

	static Map<String, String> withTcpPort(InetSocketAddress server, Map<String, String> metadata) {
		Map<String, String> all = new HashMap<>(metadata);
		all.putIfAbsent("tcp-port", Integer.toString(server.getPort()));
		return all;
	}

}
