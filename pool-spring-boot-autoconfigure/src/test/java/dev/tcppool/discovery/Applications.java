package dev.tcppool.discovery;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import dev.tcppool.InstanceSnapshot.State;
import dev.tcppool.PoolSnapshot;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;
import dev.tcppool.autoconfigure.TcpPoolAutoConfiguration;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.core.io.ByteArrayResource;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs applications with a service "orders" against three servers, which stand in for
 * ports 9001 to 9003 and answer with those numbers.
 */
public final class Applications implements AfterEachCallback {

	private final List<ScriptedServer> servers = IntStream.rangeClosed(9001, 9003)
		.mapToObj((name) -> ScriptedServer.start(Script.replying((request) -> Integer.toString(name))))
		.toList();

	public int port(int name) {
		return this.servers.get(name - 9001).port();
	}

	public ApplicationContextRunner with(String yaml) throws IOException {
		String text = Pattern.compile("\\b900[123]\\b")
			.matcher(yaml)
			.replaceAll((name) -> Integer.toString(port(Integer.parseInt(name.group()))));
		var sources = new YamlPropertySourceLoader().load("example",
				new ByteArrayResource(text.getBytes(StandardCharsets.UTF_8)));
		return new ApplicationContextRunner().withConfiguration(AutoConfigurations.of(TcpPoolAutoConfiguration.class))
			.withInitializer((context) -> sources.forEach(context.getEnvironment().getPropertySources()::addLast));
	}

	public static PoolSnapshot pool(ApplicationContext context) {
		return context.getBean(TcpPools.class).pool("orders").snapshot();
	}

	public static void awaitUp(ApplicationContext context, int instances) {
		await().untilAsserted(
				() -> assertThat(pool(context).instances()).filteredOn((instance) -> instance.state() == State.UP)
					.hasSize(instances));
	}

	/** Makes calls one after another, and counts them by the server that answered. */
	public static Map<String, Long> answers(ApplicationContext context, int calls) {
		PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
		return Stream.generate(() -> template.sendAndReceive("?"))
			.limit(calls)
			.collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
	}

	@Override
	public void afterEach(ExtensionContext context) {
		this.servers.forEach(ScriptedServer::close);
	}

}
