package dev.tcppool.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

import org.jspecify.annotations.Nullable;

import dev.tcppool.TcpPoolException;
import dev.tcppool.transport.IoThreads;

/**
 * A future that ends its call when the application completes it, as {@code cancel} and
 * {@code orTimeout} do, and that refuses to block an I/O thread.
 *
 * @param <T> the result's type
 */
final class CallFuture<T extends @Nullable Object> extends CompletableFuture<T> {

	/** Null for a dependent stage, and once the call has ended. */
	private @Nullable AsyncCall<?> call;

	CallFuture(@Nullable AsyncCall<?> call) {
		this.call = call;
	}

	boolean succeed(@Nullable T value) {
		this.call = null;
		return super.complete(value);
	}

	void fail(Throwable failure) {
		this.call = null;
		super.completeExceptionally(failure);
	}

	@Override
	public boolean cancel(boolean mayInterruptIfRunning) {
		giveUp();
		return super.cancel(mayInterruptIfRunning);
	}

	@Override
	public boolean complete(@Nullable T value) {
		giveUp();
		return super.complete(value);
	}

	@Override
	public boolean completeExceptionally(Throwable failure) {
		giveUp();
		return super.completeExceptionally(failure);
	}

	@Override
	public T join() {
		checkMayWait();
		return super.join();
	}

	@Override
	public T get() throws InterruptedException, ExecutionException {
		checkMayWait();
		return super.get();
	}

	@Override
	public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
		checkMayWait();
		return super.get(timeout, unit);
	}

	@Override
	public <U> CompletableFuture<U> newIncompleteFuture() {
		return new CallFuture<>(null);
	}

	private void giveUp() {
		AsyncCall<?> call = this.call;
		if (call != null) {
			call.giveUp();
		}
	}

	private void checkMayWait() {
		if (!isDone() && IoThreads.isCurrent()) {
			throw new TcpPoolException("Waiting for a future " + Errors.ON_IO_THREAD, true, null, null);
		}
	}

}
