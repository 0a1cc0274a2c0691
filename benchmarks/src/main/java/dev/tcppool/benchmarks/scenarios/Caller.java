package dev.tcppool.benchmarks.scenarios;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstance;
import dev.tcppool.TcpPoolException;
import org.jspecify.annotations.Nullable;

/**
 * A client under open-loop load. It never blocks the schedule.
 */
@FunctionalInterface
interface Caller {

	CompletableFuture<Answer> call(byte[] request, long due);

	static Caller of(PooledTcpTemplate template) {
		return (request, due) -> template.exchangeAsync(request, byte[].class).handle((reply, failure) -> {
			if (failure == null) {
				return new Answer(port(reply.instance()), reply.body(), null);
			}
			Throwable cause = (failure instanceof CompletionException) ? failure.getCause() : failure;
			int port = (cause instanceof TcpPoolException ex && ex.mayHaveBeenProcessed()) ? port(ex.instance()) : 0;
			return new Answer(port, null, String.valueOf(cause));
		});
	}

	private static int port(@Nullable String address) {
		return (address != null) ? TcpInstance.of(address).port() : 0;
	}

	/**
	 * A reply or a failure.
	 *
	 * @param port the instance that the call was last written to, or 0
	 * @param reply the payload
	 * @param failure what went wrong
	 */
	@SuppressWarnings("ArrayRecordComponent")
	record Answer(int port, byte @Nullable [] reply, @Nullable String failure) {
	}

}
