package dev.tcppool.autoconfigure;

import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.task.VirtualThreadTaskExecutor;

import dev.tcppool.autoconfigure.properties.PropertyReader;
import dev.tcppool.autoconfigure.properties.Section;
import dev.tcppool.autoconfigure.properties.ServerSection;
import dev.tcppool.internal.server.ServerThreads;
import dev.tcppool.protocol.MessageConverter;
import dev.tcppool.server.TcpServer;
import dev.tcppool.server.TcpServerBuilder;
import dev.tcppool.server.TcpServerCustomizer;

/**
 * Makes each server from the application's beans, then its properties, then the
 * customizers.
 */
final class ServerFactory {

	/** The servers that are on, the default one first. */
	final List<ServerSection> servers;

	private final ConfigurableApplicationContext context;

	private final ApplicationBeans beans;

	private final ServerHandlers handlers;

	private final ServerThreads threads = new ServerThreads();

	/** One for all, since a handler on a thread of its own cannot tell whose to use. */
	private @Nullable MessageConverter converter;

	ServerFactory(ConfigurableApplicationContext context) {
		List<ServerSection> all = new PropertyReader(context.getEnvironment()).servers();
		this.servers = all.stream().filter(ServerSection::isOn).toList();
		if (this.servers.isEmpty()) {
			throw all.get(0)
				.keys()
				.problem("port", "is missing: the application was processed ahead of time with a server", "Set it.");
		}
		this.context = context;
		this.beans = new ApplicationBeans(context);
		this.handlers = new ServerHandlers(context, all);
		JsonBeans.ifUnique(context, (json) -> this.converter = json);
	}

	/** Gives the servers as they were at the start, since no refresh changes them. */
	static List<ServerSection> serversOf(ObjectProvider<ServerFactory> factory) {
		ServerFactory found = factory.getIfAvailable();
		return (found != null) ? found.servers : List.of();
	}

	TcpServer create(String name) {
		ServerSection server = this.servers.stream().filter((each) -> each.name().equals(name)).findAny().orElseThrow();
		Section keys = server.keys();
		try {
			TcpServerBuilder builder = TcpServer.builder(name, this.handlers.find(server))
				.set("threads", this.threads)
				.set("server-count", this.servers.size())
				.set("converter", this.converter)
				.set("application", new ServerBeans(this.beans));
			if (Threading.VIRTUAL.isActive(this.context.getEnvironment())) {
				builder.virtualThreads(new VirtualThreadTaskExecutor("tcp-server-worker-").getVirtualThreadFactory());
			}
			keys.forEach(builder::set);
			List<TcpServerCustomizer> customizers = this.beans.all(TcpServerCustomizer.class);
			keys.customize(() -> customizers.forEach((customizer) -> customizer.customize(builder)));
			return builder.build();
		}
		catch (IllegalArgumentException ex) {
			throw keys.report(ex);
		}
	}

}
