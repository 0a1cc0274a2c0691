package dev.tcppool.autoconfigure;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cloud.client.discovery.event.InstancePreRegisteredEvent;
import org.springframework.cloud.client.serviceregistry.AbstractAutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.AutoServiceRegistration;
import org.springframework.cloud.client.serviceregistry.Registration;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

import dev.tcppool.server.TcpServer;
import dev.tcppool.transport.Printable;

/**
 * Publishes the server's port in the application's Spring Cloud registration. What is
 * particular to one registry is reached by name, which keeps their libraries out of the
 * build.
 */
final class TcpServerRegistration
		implements TcpServerLifecycle.Registry, ApplicationListener<InstancePreRegisteredEvent> {

	private static final String KEY = "tcp-port";

	/** Twice a pool's default refresh interval. */
	private static final Duration NOTICE = Duration.ofSeconds(10);

	/** Eureka's server and its clients each cache the list for 30 s by default. */
	private static final Duration EUREKA_NOTICE = NOTICE.plusSeconds(60);

	private static final List<String> WEB_CONTEXTS = List.of("org.springframework.web.context.WebApplicationContext",
			"org.springframework.boot.web.context.reactive.ReactiveWebApplicationContext");

	private static final Logger logger = LoggerFactory.getLogger(TcpServer.class);

	private final TcpServerLifecycle lifecycle;

	private final ConfigurableApplicationContext context;

	/** Tells the values of earlier runs from one that the user has set. */
	private final Set<String> published = ConcurrentHashMap.newKeySet();

	private volatile Duration notice = Duration.ZERO;

	TcpServerRegistration(TcpServerLifecycle lifecycle, ConfigurableApplicationContext context) {
		this.lifecycle = lifecycle;
		this.context = context;
	}

	/**
	 * Every registry announces this just before it registers, which is earlier than the
	 * server's own phase, and Eureka does so again after a refresh.
	 */
	@Override
	public void onApplicationEvent(InstancePreRegisteredEvent event) {
		if (this.lifecycle.registers() && !this.context.isClosed()) {
			publish(event.getRegistration(), this.lifecycle.listen());
		}
	}

	@Override
	public void join(int port) {
		// Spring Cloud waits for a web server's port, which may never come.
		if (WEB_CONTEXTS.stream().noneMatch(this::isContextOfType)) {
			for (AutoServiceRegistration auto : autoRegistrations()) {
				register(auto, port);
			}
		}
		if (this.published.isEmpty()) {
			// For an application that registers by itself, later and without the event.
			this.context.getBeanProvider(Registration.class)
				.ifUnique((registration) -> putPort(registration.getMetadata(), port));
		}
	}

	private boolean isContextOfType(String name) {
		return ClassUtils.isPresent(name, this.context.getClassLoader())
				&& ClassUtils.resolveClassName(name, this.context.getClassLoader()).isInstance(this.context);
	}

	private static void register(AutoServiceRegistration auto, int port) {
		if (auto instanceof AbstractAutoServiceRegistration<?> common && !common.isRunning()) {
			offerPort(auto, port);
			common.start();
		}
		else if (auto instanceof Lifecycle eureka && !eureka.isRunning()) {
			offerPort(auto, port);
			eureka.start();
		}
	}

	private static void offerPort(AutoServiceRegistration auto, int port) {
		DirectFieldAccessor fields = new DirectFieldAccessor(target(auto));
		if (fields.isReadableProperty("port") && fields.getPropertyValue("port") instanceof AtomicInteger webPort) {
			webPort.compareAndSet(0, port);
		}
	}

	/** Consul's registration is behind a proxy when retries are on. */
	private static Object target(Object bean) {
		Object target = AopProxyUtils.getSingletonTarget(bean);
		return (target != null) ? target : bean;
	}

	private void publish(Registration registration, int port) {
		BeanWrapper bean = new BeanWrapperImpl(registration);
		if (bean.isReadableProperty("serviceInstance") && registration.getPort() == 0) {
			// ZooKeeper's has no metadata until a port is set. The real port follows.
			call(registration, "setPort", int.class, 0);
		}
		Map<String, String> metadata = registration.getMetadata();
		boolean accepted = putPort(metadata, port);
		if (!accepted) {
			logger.warn("A {} takes no metadata, so {} is not published", registration.getClass().getName(), KEY);
		}
		this.notice = NOTICE;
		if (bean.isReadableProperty("applicationInfoManager") && metadata != null && accepted) {
			// Eureka copied the metadata when its client was first used.
			call(Objects.requireNonNull(bean.getPropertyValue("applicationInfoManager")), "registerAppMetadata",
					Map.class, Map.of(KEY, Objects.requireNonNull(metadata.get(KEY))));
			this.notice = EUREKA_NOTICE;
		}
		if (bean.isWritableProperty("service.check.tcp") && registration.getPort() == port) {
			checkByTcp(bean, registration.getHost() + ":" + port);
		}
	}

	/** Consul's default check would send HTTP to the TCP port, and so never pass. */
	private void checkByTcp(BeanWrapper registration, String address) {
		if (registration.getPropertyValue("service.check.http") != null
				&& !this.context.getEnvironment().containsProperty("spring.cloud.consul.discovery.health-check-url")) {
			registration.setPropertyValue("service.check.http", null);
			registration.setPropertyValue("service.check.tcp", address);
		}
	}

	private boolean putPort(@Nullable Map<String, String> metadata, int port) {
		if (metadata == null) {
			return false;
		}
		String present = metadata.get(KEY);
		// A port that the user has set is the one that a port mapping makes reachable.
		if (present == null || this.published.contains(present)) {
			try {
				metadata.put(KEY, Integer.toString(port));
			}
			catch (UnsupportedOperationException ex) {
				return false;
			}
			this.published.add(Integer.toString(port));
		}
		return true;
	}

	private static void call(Object target, String name, Class<?> type, Object argument) {
		Method method = ReflectionUtils.findMethod(target.getClass(), name, type);
		if (method != null) {
			ReflectionUtils.invokeMethod(method, target, argument);
		}
	}

	@Override
	public Duration leave() {
		for (AutoServiceRegistration auto : autoRegistrations()) {
			try {
				// Left alone, Consul's and ZooKeeper's deregister only when destroyed.
				if (auto instanceof AbstractAutoServiceRegistration<?> common) {
					common.stop();
				}
				else if (auto instanceof Lifecycle eureka && eureka.isRunning()) {
					eureka.stop();
				}
			}
			catch (RuntimeException ex) {
				logger.warn("Deregistering failed, so clients may lose calls: {}", Printable.failure(ex));
			}
		}
		return this.notice;
	}

	private Collection<AutoServiceRegistration> autoRegistrations() {
		return this.context.getBeansOfType(AutoServiceRegistration.class).values();
	}

}
