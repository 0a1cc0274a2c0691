package dev.tcppool.benchmarks.servers;

import java.util.stream.Collectors;
import java.util.stream.Stream;

import com.alipay.remoting.BizContext;
import com.alipay.remoting.CustomSerializerManager;
import com.alipay.remoting.DefaultCustomSerializer;
import com.alipay.remoting.InvokeContext;
import com.alipay.remoting.config.BoltGenericOption;
import com.alipay.remoting.rpc.RequestCommand;
import com.alipay.remoting.rpc.ResponseCommand;
import com.alipay.remoting.rpc.RpcServer;
import com.alipay.remoting.rpc.protocol.RpcRequestCommand;
import com.alipay.remoting.rpc.protocol.RpcResponseCommand;
import com.alipay.remoting.rpc.protocol.SyncUserProcessor;
import dev.tcppool.benchmarks.harness.Child;
import dev.tcppool.benchmarks.harness.Settings;

/**
 * SOFABolt's own server as an echo: it answers on its I/O threads, consolidates flushes
 * and skips Hessian.
 */
public final class BoltServer {

	private BoltServer() {
	}

	public static void main(String[] args) {
		configureJvm();
		Child.serve(
				Stream.generate(BoltServer::listen).limit(Integer.parseInt(args[0])).collect(Collectors.joining(",")),
				(line) -> line);
	}

	/**
	 * Sets what SOFABolt keeps in static state, on either end.
	 */
	public static void configureJvm() {
		// Or it writes log files into the home directory.
		System.setProperty("sofa.middleware.log.disable", "true");
		if (CustomSerializerManager.getCustomSerializer(byte[].class.getName()) == null) {
			CustomSerializerManager.registerCustomSerializer(byte[].class.getName(), new RawBytes());
		}
	}

	private static String listen() {
		RpcServer server = new RpcServer(Settings.HOST, 0);
		server.option(BoltGenericOption.NETTY_FLUSH_CONSOLIDATION, true);
		server.registerUserProcessor(new Echo());
		server.startup();
		return Integer.toString(server.port());
	}

	private static final class Echo extends SyncUserProcessor<byte[]> {

		@Override
		public Object handleRequest(BizContext context, byte[] request) {
			return request;
		}

		@Override
		public String interest() {
			return byte[].class.getName();
		}

		@Override
		public boolean processInIOThread() {
			return true;
		}

	}

	private static final class RawBytes extends DefaultCustomSerializer {

		@Override
		public <T extends RequestCommand> boolean serializeContent(T request, InvokeContext context) {
			request.setContent((byte[]) ((RpcRequestCommand) request).getRequestObject());
			return true;
		}

		@Override
		public <T extends RequestCommand> boolean deserializeContent(T request) {
			((RpcRequestCommand) request).setRequestObject(request.getContent());
			return true;
		}

		@Override
		public <T extends ResponseCommand> boolean serializeContent(T response) {
			response.setContent((byte[]) ((RpcResponseCommand) response).getResponseObject());
			return true;
		}

		@Override
		public <T extends ResponseCommand> boolean deserializeContent(T response, InvokeContext context) {
			((RpcResponseCommand) response).setResponseObject(response.getContent());
			return true;
		}

	}

}
