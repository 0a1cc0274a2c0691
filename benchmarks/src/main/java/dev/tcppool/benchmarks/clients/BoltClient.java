package dev.tcppool.benchmarks.clients;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

import com.alipay.remoting.Connection;
import com.alipay.remoting.InvokeCallback;
import com.alipay.remoting.ProtocolCode;
import com.alipay.remoting.ProtocolManager;
import com.alipay.remoting.config.BoltGenericOption;
import com.alipay.remoting.exception.RemotingException;
import com.alipay.remoting.rpc.RpcClient;
import com.alipay.remoting.rpc.protocol.RpcProtocol;
import dev.tcppool.benchmarks.harness.Client;
import dev.tcppool.benchmarks.harness.Settings;
import dev.tcppool.benchmarks.servers.BoltServer;
import org.jspecify.annotations.Nullable;

import org.springframework.core.task.support.ExecutorServiceAdapter;

/**
 * SOFABolt on one connection per instance, with flushes consolidated and replies handled
 * on its I/O threads.
 */
public final class BoltClient implements Client {

	private final RpcClient client;

	private final Connection[] connections;

	public BoltClient(Settings settings) throws RemotingException {
		BoltServer.configureJvm();
		this.client = new RpcClient();
		this.client.option(BoltGenericOption.NETTY_FLUSH_CONSOLIDATION, true);
		this.client.startup();
		ProtocolManager.getProtocol(ProtocolCode.fromBytes(RpcProtocol.PROTOCOL_CODE))
			.getCommandHandler()
			.registerDefaultExecutor(new ExecutorServiceAdapter(Runnable::run));
		this.connections = new Connection[settings.ports().size()];
		for (int i = 0; i < this.connections.length; i++) {
			this.connections[i] = this.client.createStandaloneConnection(Settings.HOST, settings.ports().get(i),
					Settings.TIMEOUT_MILLIS);
		}
	}

	@Override
	public byte[] call(byte[] request) throws RemotingException, InterruptedException {
		return (byte[]) this.client.invokeSync(Spread.any(this.connections), request, Settings.TIMEOUT_MILLIS);
	}

	@Override
	public CompletableFuture<byte[]> callAsync(byte[] request) {
		Reply reply = new Reply();
		try {
			this.client.invokeWithCallback(Spread.any(this.connections), request, reply, Settings.TIMEOUT_MILLIS);
		}
		catch (RemotingException ex) {
			reply.onException(ex);
		}
		return reply;
	}

	@Override
	public void close() {
		Arrays.stream(this.connections).forEach(this.client::closeStandaloneConnection);
		this.client.shutdown();
	}

	private static final class Reply extends CompletableFuture<byte[]> implements InvokeCallback {

		@Override
		public void onResponse(Object reply) {
			complete((byte[]) reply);
		}

		@Override
		public void onException(Throwable cause) {
			completeExceptionally(cause);
		}

		@Override
		public @Nullable Executor getExecutor() {
			return null;
		}

	}

}
