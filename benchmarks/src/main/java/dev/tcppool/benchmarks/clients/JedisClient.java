package dev.tcppool.benchmarks.clients;

import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.ConnectionPool;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Protocol;

/**
 * {@code ECHO} through Jedis's connection pool. Its reads have no timeout, which saves it
 * a system call for each.
 */
public final class JedisClient implements Client {

	private final ConnectionPool pool;

	public JedisClient(Settings settings) {
		this.pool = new ConnectionPool(new HostAndPort(Settings.HOST, settings.ports().get(0)),
				DefaultJedisClientConfig.builder().socketTimeoutMillis(0).build(),
				SocketPool.tuned(new GenericObjectPoolConfig<>()));
	}

	@Override
	public byte[] call(byte[] request) {
		try (Connection connection = this.pool.getResource()) {
			return (byte[]) connection.executeCommand(new CommandArguments(Protocol.Command.ECHO).add(request));
		}
	}

	@Override
	public void close() {
		this.pool.close();
	}

}
