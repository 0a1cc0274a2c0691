package dev.tcppool.internal.settings;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import dev.tcppool.InstanceSource;
import dev.tcppool.Tls;
import dev.tcppool.balance.LoadBalancer;

/**
 * Finds what properties refer to by name. Without Spring there is nothing to find.
 */
public interface Application {

	Application NONE = new Application() {
	};

	default List<String> beanNames(Class<?> type) {
		return List.of();
	}

	default @Nullable Object bean(String name, Class<?> type) {
		return null;
	}

	/** Gives the strategy for a service that names none. */
	default @Nullable LoadBalancer defaultBalancer() {
		return null;
	}

	default @Nullable InstanceSource discovery(String pool, String serviceId, @Nullable String portKey) {
		return null;
	}

	/** Follows an SSL bundle, or for null the JVM's own keys and trust. */
	default Supplier<Tls> tls(@Nullable String bundle) {
		throw new InvalidSettingException("ssl.bundle", "needs Spring; use the builder's tls method");
	}

	/** Follows an SSL bundle that must suit a server, or a pool which listens. */
	default Supplier<Tls> listeningTls(@Nullable String bundle, boolean clientAuth) {
		return tls(bundle);
	}

	/** Turns a bean's name, or a built-in one, into the object. */
	default @Nullable Object resolve(Setting setting, @Nullable Object value) {
		if (!setting.type().beans || !(value instanceof String name)) {
			return value;
		}
		Class<?> type = setting.type().beanType();
		Object bean = bean(name, type);
		if (bean == null
				&& setting.type().choices.stream().map(Spelling::uniform).noneMatch(Spelling.uniform(name)::equals)) {
			throw new InvalidSettingException(setting.key(),
					"cannot be " + Spelling.quote(name) + ": it is not built in, and no " + type.getSimpleName()
							+ " bean has that name",
					Stream.concat(setting.type().choices.stream(), beanNames(type).stream())
						.collect(Collectors.joining(", ", "Write one of: ", ".")));
		}
		return (bean != null) ? bean : setting.type().parse(setting.key(), name);
	}

}
