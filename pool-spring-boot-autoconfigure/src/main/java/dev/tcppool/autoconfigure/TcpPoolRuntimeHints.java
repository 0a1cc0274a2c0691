package dev.tcppool.autoconfigure;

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
		for (String optional : ApplicationBeans.OPTIONAL_CLASSES) {
			hints.reflection().registerTypeIfPresent(classLoader, optional);
		}
		OwnListing.CLASSES.forEach((optional) -> hints.reflection().registerTypeIfPresent(classLoader, optional));
	}

}
