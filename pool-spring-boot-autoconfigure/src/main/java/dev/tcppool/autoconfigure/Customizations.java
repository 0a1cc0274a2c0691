package dev.tcppool.autoconfigure;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

import org.jspecify.annotations.Nullable;

import org.springframework.util.ReflectionUtils;

import dev.tcppool.TcpPoolBuilder;
import dev.tcppool.TcpPoolCustomizer;

/**
 * What the customizers ask of one pool's builder, noted for later. They apply after the
 * properties, yet decide which properties make sense: {@code heartbeat.interval} does
 * once a customizer supplies the request.
 */
final class Customizations {

	private final List<Call> calls = new ArrayList<>();

	Customizations(String service, List<TcpPoolCustomizer> customizers) {
		TcpPoolBuilder recorder = (TcpPoolBuilder) Proxy.newProxyInstance(TcpPoolBuilder.class.getClassLoader(),
				new Class<?>[] { TcpPoolBuilder.class }, (proxy, method, arguments) -> {
					if (method.getReturnType() == TcpPoolBuilder.class) {
						this.calls.add(new Call(method, arguments));
						return proxy;
					}
					return method.getName().equals("name") ? service : method.invoke(this, arguments);
				});
		customizers.forEach((customizer) -> customizer.customize(recorder));
	}

	/** Whether a customizer called the builder's method of this name. */
	boolean has(String method) {
		return this.calls.stream().anyMatch((call) -> call.method.getName().equals(method));
	}

	/** Gives the argument of the last call of a method, or else the property's value. */
	<T> @Nullable T last(String method, Class<T> type, @Nullable T otherwise) {
		T value = otherwise;
		for (Call call : this.calls) {
			if (call.method.getName().equals(method)) {
				value = type.cast(call.arguments[0]);
			}
		}
		return value;
	}

	void applyTo(TcpPoolBuilder builder) {
		this.calls.forEach((call) -> ReflectionUtils.invokeMethod(call.method, builder, call.arguments));
	}

	private static final class Call {

		private final Method method;

		private final Object[] arguments;

		Call(Method method, Object[] arguments) {
			this.method = method;
			this.arguments = arguments;
		}

	}

}
