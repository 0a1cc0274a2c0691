package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.function.Supplier;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Tls;
import dev.tcppool.internal.settings.Application;

/**
 * What a server takes from the application: the beans that its properties name, and a
 * bundle that suits it.
 */
record ServerBeans(ApplicationBeans beans) implements Application {

	@Override
	public List<String> beanNames(Class<?> type) {
		return this.beans.beanNames(type);
	}

	@Override
	public @Nullable Object bean(String name, Class<?> type) {
		return this.beans.bean(name, type);
	}

	@Override
	public Supplier<Tls> listeningTls(@Nullable String bundle, boolean clientAuth) {
		return this.beans.tls.obtain().forServer(bundle, clientAuth ? "ssl.client-auth" : null);
	}

}
