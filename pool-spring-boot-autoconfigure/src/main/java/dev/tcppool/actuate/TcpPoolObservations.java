package dev.tcppool.actuate;

import io.micrometer.observation.ObservationRegistry;

import dev.tcppool.PooledTcpTemplate;

/**
 * Makes each call an observation named {@value #NAME}. Applications with a tracer get
 * this by themselves.
 */
public final class TcpPoolObservations implements PoolInstrumentation {

	static final String NAME = "tcp.pool.call";

	private final ObservationRegistry registry;

	public TcpPoolObservations(ObservationRegistry registry) {
		this.registry = registry;
	}

	@Override
	public PooledTcpTemplate decorate(String service, PooledTcpTemplate template) {
		return new ObservedTemplate(service, template, this.registry);
	}

}
