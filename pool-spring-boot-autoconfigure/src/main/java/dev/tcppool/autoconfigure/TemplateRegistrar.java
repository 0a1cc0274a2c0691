package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.AbstractBeanDefinition;
import org.springframework.beans.factory.support.AutowireCandidateQualifier;
import org.springframework.context.aot.AbstractAotProcessor;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;
import org.springframework.core.env.Environment;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpPools;

/**
 * Defines a template bean for each service in the properties.
 */
final class TemplateRegistrar implements BeanRegistrar {

	private static final String SUFFIX = "TcpTemplate";

	private static final Pattern WORD_BREAK = Pattern.compile("[^\\p{L}\\p{N}]+(.?)");

	@Override
	public void register(BeanRegistry registry, Environment environment) {
		for (String service : new ClientSettings(environment).names()) {
			String bean = beanName(service);
			if (!registry.containsBean(bean) && !registry.containsBean(service + SUFFIX)) {
				registry.registerBean(bean, PooledTcpTemplate.class,
						(spec) -> spec.supplier((context) -> context.bean(TcpPools.class).get(service)));
				if (!bean.equals(service + SUFFIX)) {
					registry.registerAlias(bean, service + SUFFIX);
				}
			}
		}
	}

	/** Gives a name that a field or parameter can have: orderServiceTcpTemplate. */
	private static String beanName(String service) {
		return WORD_BREAK.matcher(service).replaceAll((next) -> next.group(1).toUpperCase(Locale.ROOT)) + SUFFIX;
	}

	/**
	 * Gives each template its service's name as a qualifier, which a registrar cannot. An
	 * alias would clash with any other bean of that name.
	 */
	static final class Qualifiers implements BeanFactoryPostProcessor, PriorityOrdered {

		private final Environment environment;

		Qualifiers(Environment environment) {
			this.environment = environment;
		}

		@Override
		public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
			// AOT refuses qualifiers on a registrar's beans. This runs again at start-up.
			if (Boolean.getBoolean(AbstractAotProcessor.AOT_PROCESSING)) {
				return;
			}
			for (String service : new ClientSettings(this.environment).names()) {
				for (String bean : List.of(beanName(service), service + SUFFIX)) {
					if (beans.containsBeanDefinition(bean)
							&& beans.getBeanDefinition(bean) instanceof AbstractBeanDefinition definition) {
						definition.addQualifier(new AutowireCandidateQualifier(Qualifier.class, service));
					}
				}
			}
			beans.clearMetadataCache();
		}

		@Override
		public int getOrder() {
			// Before @MockitoBean and its like look for the qualifier.
			return Ordered.HIGHEST_PRECEDENCE;
		}

	}

}
