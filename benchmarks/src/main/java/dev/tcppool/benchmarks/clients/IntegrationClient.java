package dev.tcppool.benchmarks.clients;

import java.util.List;
import java.util.Map;

import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;

import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.ip.tcp.connection.CachingClientConnectionFactory;
import org.springframework.integration.ip.tcp.connection.TcpNetClientConnectionFactory;
import org.springframework.integration.ip.tcp.outbound.TcpOutboundGateway;
import org.springframework.integration.ip.tcp.serializer.ByteArrayLengthHeaderSerializer;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageChannel;
import org.springframework.messaging.support.GenericMessage;

/**
 * Spring Integration's outbound gateway over a caching connection factory, for each
 * instance. It is called directly, with no proxy or channel in front.
 */
public final class IntegrationClient implements Client {

	private final GenericApplicationContext context = new AnnotationConfigApplicationContext(Infrastructure.class);

	private final List<TcpOutboundGateway> gateways;

	public IntegrationClient(Settings settings) {
		this.gateways = settings.ports().stream().map(this::gateway).toList();
	}

	private TcpOutboundGateway gateway(int port) {
		ByteArrayLengthHeaderSerializer framing = new ByteArrayLengthHeaderSerializer();
		framing.setMaxMessageSize(Integer.MAX_VALUE);
		TcpNetClientConnectionFactory sockets = new TcpNetClientConnectionFactory(Settings.HOST, port);
		sockets.setSerializer(framing);
		sockets.setDeserializer(framing);
		sockets.setSoTcpNoDelay(true);
		sockets.setApplicationEventPublisher((event) -> {
		});
		sockets.setBeanFactory(this.context);
		sockets.afterPropertiesSet();
		TcpOutboundGateway gateway = new TcpOutboundGateway();
		gateway.setConnectionFactory(new CachingClientConnectionFactory(sockets, Settings.CONNECTIONS));
		gateway.setLoggingEnabled(false);
		gateway.setBeanFactory(this.context);
		gateway.afterPropertiesSet();
		gateway.start();
		return gateway;
	}

	@Override
	public byte[] call(byte[] request) {
		Reply reply = new Reply();
		Spread.any(this.gateways).handleMessage(new GenericMessage<>(request, Map.of("replyChannel", reply)));
		return reply.payload;
	}

	@Override
	public void close() {
		this.gateways.forEach(TcpOutboundGateway::stop);
		this.context.close();
	}

	@EnableIntegration
	static class Infrastructure {

	}

	/** The gateway replies on the calling thread. */
	private static final class Reply implements MessageChannel {

		private byte[] payload = {};

		@Override
		public boolean send(Message<?> message, long timeout) {
			this.payload = (byte[]) message.getPayload();
			return true;
		}

	}

}
