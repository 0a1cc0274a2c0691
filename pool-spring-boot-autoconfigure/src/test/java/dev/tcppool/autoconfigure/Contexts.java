package dev.tcppool.autoconfigure;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;

import dev.tcppool.TcpPoolCustomizer;
import dev.tcppool.TcpPools;
import dev.tcppool.autoconfigure.properties.PropertyReader;
import dev.tcppool.autoconfigure.properties.SettingsException;
import dev.tcppool.internal.settings.PoolSettings;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.assertj.AssertableApplicationContext;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.ReflectionUtils;

import static dev.tcppool.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Starts the client's auto-configuration on settings as users write them. A source added
 * later is the stronger one.
 */
final class Contexts {

	static final String ORDERS = "tcp-pool.services.orders.";

	private final List<PropertySource<?>> sources = new ArrayList<>();

	static Contexts from() {
		return new Contexts();
	}

	Contexts yaml(String text) {
		return load(new YamlPropertySourceLoader(), "application.yml", text);
	}

	Contexts properties(String... lines) {
		return load(new PropertiesPropertySourceLoader(), "application.properties", String.join("\n", lines));
	}

	/** Takes keys of the service "orders", with semicolons between them. */
	Contexts orders(String keys) {
		return properties(prefixed(ORDERS, keys));
	}

	static String[] prefixed(String prefix, String keys) {
		return Stream.of(keys.split("; ")).map((line) -> prefix + line).toArray(String[]::new);
	}

	Contexts variables(String... assignments) {
		Map<String, Object> variables = new LinkedHashMap<>();
		Stream.of(assignments).map((line) -> line.split("=", 2)).forEach((pair) -> variables.put(pair[0], pair[1]));
		return source(new SystemEnvironmentPropertySource(this.sources.size() + "-systemEnvironment", variables));
	}

	Contexts source(PropertySource<?> source) {
		this.sources.add(source);
		return this;
	}

	private Contexts load(PropertySourceLoader loader, String file, String text) {
		try {
			this.sources.addAll(loader.load(this.sources.size() + file,
					new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8), file)));
			return this;
		}
		catch (IOException ex) {
			throw new UncheckedIOException(ex);
		}
	}

	ConfigurableEnvironment environment() {
		return addTo(new StandardEnvironment());
	}

	private ConfigurableEnvironment addTo(ConfigurableEnvironment environment) {
		this.sources.forEach(environment.getPropertySources()::addFirst);
		ConfigurationPropertySources.attach(environment);
		return environment;
	}

	/** Gives the settings that a service's pool would run with. */
	PoolSettings service(String name) {
		return service(name, (pool) -> {
		});
	}

	PoolSettings service(String name, TcpPoolCustomizer customizer) {
		try (GenericApplicationContext context = new GenericApplicationContext()) {
			context.registerBean(DiscoveryClient.class, () -> registry((id) -> List.of()));
			context.refresh();
			return new ApplicationBeans(context).settings(name, new PropertyReader(environment()).service(name),
					customizer);
		}
	}

	/** Describes the plain values that the engine reads, in a form that compares. */
	static Map<String, String> effect(PoolSettings settings) {
		Map<String, String> effect = new TreeMap<>();
		for (Object part : List.of(settings.fixed, settings.live)) {
			for (Field field : part.getClass().getFields()) {
				String value = String.valueOf(ReflectionUtils.getField(field, part));
				effect.put(field.getName(), value.matches(".*(Lambda|@).*") ? "an object" : value);
			}
		}
		return effect;
	}

	ApplicationContextRunner runner() {
		return new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(TcpPoolAutoConfiguration.class))
			.withInitializer((context) -> addTo(context.getEnvironment()));
	}

	/** Runs with a registry that lists nothing, so that nothing is dialled. */
	ApplicationContextRunner runnerWithEmptyRegistry() {
		return runner().withBean(DiscoveryClient.class, () -> registry((id) -> List.of()));
	}

	String report() {
		return report(runnerWithEmptyRegistry());
	}

	/** Gives the description and the action of the failed start-up. */
	static String report(ApplicationContextRunner runner) {
		AtomicReference<String> report = new AtomicReference<>();
		runner.run((context) -> {
			SettingsException failure = settingsFailure(context);
			report.set(failure.getMessage() + "\n" + failure.action());
		});
		return report.get();
	}

	static SettingsException settingsFailure(AssertableApplicationContext context) {
		Throwable cause = context.getStartupFailure();
		while (cause != null && !(cause instanceof SettingsException)) {
			cause = cause.getCause();
		}
		assertThat(cause).as("a start-up report in %s", context.getStartupFailure()).isNotNull();
		return (SettingsException) cause;
	}

	static String call(ApplicationContext context, String service) {
		return context.getBean(TcpPools.class).get(service).withTimeout(PATIENCE).sendAndReceive("?");
	}

	static DiscoveryClient registry(Function<String, List<ScriptedServer>> servers) {
		return new DiscoveryClient() {

			@Override
			public String description() {
				return "test";
			}

			@Override
			public List<ServiceInstance> getInstances(String id) {
				return servers.apply(id)
					.stream()
					.<ServiceInstance>map(
							(server) -> new DefaultServiceInstance(null, id, "127.0.0.1", server.port(), false))
					.toList();
			}

			@Override
			public List<String> getServices() {
				return List.of();
			}

		};
	}

	static ScriptedServer answering(String reply) {
		return ScriptedServer.start(Script.replying((request) -> reply));
	}

}
