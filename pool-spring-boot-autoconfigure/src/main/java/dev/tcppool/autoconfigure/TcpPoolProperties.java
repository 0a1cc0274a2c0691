package dev.tcppool.autoconfigure;

import java.util.Map;

import org.jspecify.annotations.Nullable;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The client's properties. This is no bean: it is read afresh after each refresh, and
 * more strictly than Boot would. Here and in the nested records, what is not set is null,
 * and {@link DefaultValue} only tells the metadata what the library then does.
 *
 * @param enabled Whether to create the pools and the server.
 * @param ioThreads Most I/O threads that the pools share. A pool stays on one of them. By
 * default one for each processor, up to 8.
 * @param ignoreUnknownKeys Whether to start in spite of keys under tcp-pool that this
 * version does not know.
 * @param defaults Settings for whatever a service leaves out.
 * @param services Services to call, by name. Each gets a pool and a PooledTcpTemplate
 * bean.
 */
@ConfigurationProperties("tcp-pool")
public record TcpPoolProperties(@DefaultValue("true") @Nullable Boolean enabled, @Nullable Integer ioThreads,
		@DefaultValue("false") @Nullable Boolean ignoreUnknownKeys,
		@NestedConfigurationProperty ServiceProperties defaults, @Nullable Map<String, ServiceProperties> services) {
}
