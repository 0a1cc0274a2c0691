package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;

import dev.tcppool.TcpPoolBuilder;

/**
 * What a native image must keep for the client's wiring.
 */
final class TcpPoolRuntimeHints implements RuntimeHintsRegistrar {

	@Override
	public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
		Keys.of(TcpPoolProperties.class).registerHints(hints);
		Keys.of(Switches.class).registerHints(hints);
		hints.proxies().registerJdkProxy(TcpPoolBuilder.class);
		hints.reflection().registerType(TcpPoolBuilder.class, MemberCategory.INVOKE_PUBLIC_METHODS);
		Stream.of(ApplicationBeans.OPTIONAL_CLASSES, OwnListing.CLASSES, WebPort.CONTEXT_TYPES)
			.flatMap(List::stream)
			.forEach((optional) -> hints.reflection().registerTypeIfPresent(classLoader, optional));
	}

}
