package dev.tcppool.discovery;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Flux;

import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.cloud.client.DefaultServiceInstance;
import org.springframework.cloud.client.ServiceInstance;
import org.springframework.cloud.client.discovery.ReactiveDiscoveryClient;
import org.springframework.cloud.client.discovery.composite.CompositeDiscoveryClient;
import org.springframework.cloud.client.discovery.composite.reactive.ReactiveCompositeDiscoveryClient;
import org.springframework.cloud.client.discovery.simple.InstanceProperties;
import org.springframework.cloud.client.discovery.simple.SimpleDiscoveryClient;
import org.springframework.cloud.client.discovery.simple.SimpleDiscoveryProperties;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

class DiscoveryLookupsTests {

	private static final ServiceInstance INSTANCE = new DefaultServiceInstance("1", "orders", "reactive", 80, false);

	private final DefaultListableBeanFactory beans = new DefaultListableBeanFactory();

	private final Function<String, List<ServiceInstance>> lookup = DiscoveryLookups.of(this.beans);

	@Test
	void theBlockingClientIsPreferred() {
		InstanceProperties instance = new InstanceProperties();
		instance.setServiceId("orders");
		instance.setHost("blocking");
		SimpleDiscoveryProperties properties = new SimpleDiscoveryProperties();
		properties.getInstances().put("orders", List.of(instance));
		this.beans.registerSingleton("blocking", new SimpleDiscoveryClient(properties));
		this.beans.registerSingleton("reactive", new Reactive(Flux.just(INSTANCE)));
		assertThat(this.lookup.apply("orders")).extracting(ServiceInstance::getHost).containsExactly("blocking");
	}

	@Test
	void theReactiveClientServesAlone() {
		this.beans.registerSingleton("reactive", new Reactive(Flux.just(INSTANCE)));
		assertThat(this.lookup.apply("orders")).containsExactly(INSTANCE);
	}

	@Test
	void anEmptyCompositeDoesNotHideTheReactiveClient() {
		this.beans.registerSingleton("blocking", new CompositeDiscoveryClient(new ArrayList<>()));
		assertThat(this.lookup.apply("orders")).isEmpty();
		this.beans.registerSingleton("reactive", new Reactive(Flux.just(INSTANCE)));
		assertThat(this.lookup.apply("orders")).containsExactly(INSTANCE);
	}

	@ParameterizedTest
	@CsvSource({ "false,false", "false,true", "true,false", "true,true" })
	void anOutageBehindTheReactiveCompositeIsAnErrorAndNotAnEmptyList(boolean combine, boolean ordered) {
		List<ReactiveDiscoveryClient> members = new ArrayList<>(
				List.of(new Reactive(Flux.error(new IllegalStateException("away"))), new Reactive(Flux.empty())));
		this.beans.registerSingleton("reactive", new ReactiveCompositeDiscoveryClient(members, combine, ordered));
		assertThatIllegalStateException().isThrownBy(() -> this.lookup.apply("orders")).withMessage("away");
	}

	@Test
	void withoutAnyClientTheErrorSaysWhatToDo() {
		assertThatIllegalStateException().isThrownBy(() -> this.lookup.apply("orders"))
			.withMessageContainingAll("'orders'", "DiscoveryClient", "addresses");
	}

	@Test
	void reactorIsNotNeeded() throws Exception {
		List<URL> classPath = new ArrayList<>();
		for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
			if (!Path.of(entry).getFileName().toString().startsWith("react")) {
				classPath.add(Path.of(entry).toUri().toURL());
			}
		}
		try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
			assertThatExceptionOfType(ClassNotFoundException.class)
				.isThrownBy(() -> loader.loadClass(Flux.class.getName()));
			Object lookup = loader.loadClass(EmptyLookup.class.getName()).getConstructor().newInstance();
			assertThat(((Supplier<?>) lookup).get()).isEqualTo(List.of());
		}
	}

	public static class EmptyLookup implements Supplier<Object> {

		@Override
		public Object get() {
			DefaultListableBeanFactory beans = new DefaultListableBeanFactory();
			beans.registerSingleton("blocking", new CompositeDiscoveryClient(new ArrayList<>()));
			return DiscoveryLookups.of(beans).apply("orders");
		}

	}

	record Reactive(Flux<ServiceInstance> instances) implements ReactiveDiscoveryClient {

		@Override
		public String description() {
			return "reactive";
		}

		@Override
		public Flux<ServiceInstance> getInstances(String serviceId) {
			return this.instances;
		}

		@Override
		public Flux<String> getServices() {
			return Flux.just("orders");
		}

	}

}
