package dev.tcppool.benchmarks.clients;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;

import javax.net.ssl.SSLContext;

import dev.tcppool.benchmarks.harness.Settings;
import dev.tcppool.protocol.Framing;
import org.apache.commons.pool2.BasePooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericObjectPool;
import org.apache.commons.pool2.impl.GenericObjectPoolConfig;
import org.jspecify.annotations.Nullable;

/**
 * commons-pool2 over the sockets to one instance, with no validation, eviction or JMX.
 */
public final class SocketPool implements AutoCloseable {

	private final GenericObjectPool<BlockingConnection> pool;

	public SocketPool(InetSocketAddress address, @Nullable Framing framing, @Nullable SSLContext tls) {
		this.pool = new GenericObjectPool<>(new BasePooledObjectFactory<>() {
			@Override
			public BlockingConnection create() throws IOException {
				return new BlockingConnection(address, framing, tls);
			}

			@Override
			public PooledObject<BlockingConnection> wrap(BlockingConnection connection) {
				return new DefaultPooledObject<>(connection);
			}

			@Override
			public void destroyObject(PooledObject<BlockingConnection> connection) throws IOException {
				connection.getObject().close();
			}
		}, tuned(new GenericObjectPoolConfig<>()));
	}

	static <T> GenericObjectPoolConfig<T> tuned(GenericObjectPoolConfig<T> config) {
		config.setMaxTotal(Settings.CONNECTIONS);
		config.setMaxIdle(Settings.CONNECTIONS);
		config.setJmxEnabled(false);
		config.setCollectDetailedStatistics(false);
		return config;
	}

	public byte[] use(Duration maxWait, Use use) throws Exception {
		BlockingConnection connection = this.pool.borrowObject(maxWait);
		boolean reusable = false;
		try {
			byte[] reply = use.apply(connection);
			reusable = connection.reusable();
			return reply;
		}
		finally {
			if (reusable) {
				this.pool.returnObject(connection);
			}
			else {
				this.pool.invalidateObject(connection);
			}
		}
	}

	@Override
	public void close() {
		this.pool.close();
	}

	/**
	 * What to do with a borrowed connection.
	 */
	@FunctionalInterface
	public interface Use {

		byte[] apply(BlockingConnection connection) throws IOException;

	}

}
