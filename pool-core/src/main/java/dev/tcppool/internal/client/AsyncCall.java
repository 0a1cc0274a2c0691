package dev.tcppool.internal.client;

import java.lang.reflect.Type;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

import dev.tcppool.CallOptions;
import dev.tcppool.internal.callback.CallbackGate;
import dev.tcppool.internal.callback.Completion;
import dev.tcppool.internal.dispatch.Call;
import dev.tcppool.internal.dispatch.Rejection;
import dev.tcppool.internal.transport.Reactor;

/**
 * A call that completes a future. It is its own task for the callback executor, where the
 * reply is also converted.
 */
class AsyncCall extends Call implements Completion, CallFuture.Cancellable {

	private final Engine engine;

	private final CallFuture<?> future;

	private final Type replyType;

	private final boolean withInstance;

	/** What {@link #finish} was given. */
	private @Nullable Object result;

	/**
	 * A plain flag is enough: the payload is ours, a caller who cancels learns nothing
	 * about the write, and the future itself decides who completes it.
	 */
	private volatile boolean givenUp;

	AsyncCall(Engine engine, Form form, Type replyType, CallOptions options, long timeout, long spent,
			CallFuture<?> future) {
		super((form != Form.SEND) ? Kind.REQUEST : Kind.SEND, options, startTime(engine.resources.reactor(), spent),
				timeout);
		this.engine = engine;
		this.future = future;
		this.replyType = replyType;
		this.withInstance = form == Form.EXCHANGE;
		future.attach(this, (engine.fixed.callbacks == null) ? new CallbackGate() : null);
	}

	/**
	 * A call that is made on the reactor is taken as soon as its caller returns, and that
	 * turn reads the clock anyway.
	 */
	private static long startTime(Reactor reactor, long spent) {
		return (spent == 0 && reactor.inReactor()) ? WHEN_TAKEN : reactor.nanoTime() - spent;
	}

	@Override
	public void giveUp() {
		this.givenUp = true;
		this.engine.givenUp(this);
	}

	@Override
	public void beforeCompletion() {
		if (this.givenUp || failureIn(this.result) != null) {
			this.engine.beforeTelling(this);
		}
	}

	@Override
	public boolean isGivenUp() {
		return this.givenUp;
	}

	@Override
	public boolean beginWrite() {
		return !this.givenUp;
	}

	@Override
	protected boolean finish(Object result) {
		this.result = result;
		return !this.givenUp;
	}

	@Override
	protected void deliver() {
		this.engine.complete(this);
	}

	@Override
	public String service() {
		return this.engine.loop().name;
	}

	@Override
	public @Nullable CallbackGate gate() {
		return this.future.gate();
	}

	@Override
	public boolean isHarmless() {
		CallbackGate gate = gate();
		return gate != null && this.future.getNumberOfDependents() <= gate.known();
	}

	@Override
	public void run() {
		Throwable failure = failureIn(this.result);
		if (failure != null) {
			if (!this.future.fail(failure) && this.result instanceof Rejection rejection) {
				cameLate(rejection.reply());
			}
			return;
		}
		Object reply = Objects.requireNonNull(this.result);
		Object value;
		try {
			Form form = this.withInstance ? Form.EXCHANGE : Form.REPLY;
			value = (this.kind != Kind.SEND)
					? form.result(this.engine.messages().converter, reply, this.replyType, address()) : null;
		}
		catch (Throwable ex) {
			this.future.fail(ex);
			return;
		}
		if (!this.future.succeed(value) && this.kind != Kind.SEND) {
			cameLate(reply);
		}
	}

	/**
	 * Passes on a reply whose future was cancelled while this task waited.
	 */
	private void cameLate(Object reply) {
		this.engine.loop().notifier.lateReply(reply, address());
	}

}
