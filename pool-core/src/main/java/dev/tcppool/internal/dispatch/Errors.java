package dev.tcppool.internal.dispatch;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import dev.tcppool.TcpPoolException;
import dev.tcppool.internal.cluster.Cluster;
import dev.tcppool.internal.cluster.Instance;
import dev.tcppool.internal.cluster.Selection;
import dev.tcppool.internal.cluster.Selections;
import dev.tcppool.internal.connection.BorrowedConnection;
import dev.tcppool.internal.connection.CloseReason;
import dev.tcppool.internal.connection.FailureType;
import dev.tcppool.internal.connection.Request;
import dev.tcppool.internal.loop.Loop;
import dev.tcppool.internal.support.CallConverter;
import dev.tcppool.internal.support.Metadata;
import dev.tcppool.internal.support.Printable;

/**
 * Words the failures of calls. Callers' threads use it too; the counts that they read
 * without synchronisation are only for the message.
 */
public final class Errors {

	static final String STOPPED = "was refused: the pool is stopped";

	private static final String RATE = "waiting for its turn under pacing.max-per-second";

	private static final int EXAMPLES = 5;

	private final Loop loop;

	private final Cluster cluster;

	private final Selections selections;

	private final WaitQueue queue;

	public Errors(Loop loop, Cluster cluster, Selections selections, WaitQueue queue) {
		this.loop = loop;
		this.cluster = cluster;
		this.selections = selections;
		this.queue = queue;
	}

	/**
	 * Why the latest dial that could have served a call failed. For the reactor.
	 */
	@Nullable Throwable lastDialCause(Call call) {
		String address = call.options.instance();
		Instance instance = (address != null) ? this.cluster.find(address) : this.cluster.lastFailedDial();
		CloseReason reason = (instance != null && call.matches(instance)) ? instance.dialFailure() : null;
		return (reason != null) ? reason.cause() : null;
	}

	/**
	 * Says how far a call has got, written or not. For the reactor.
	 */
	String phase(Call call) {
		Request.Place place = call.place();
		BorrowedConnection borrowed = call.borrowed();
		if (place == null && (borrowed == null || call.instance == null)) {
			return waitingFor(call);
		}
		if (borrowed != null && borrowed.awaitsSlot()) {
			return "in execute, " + RATE;
		}
		String progress = (place != null) ? place.progress(call) : "";
		return switch (call.kind) {
			case REQUEST -> "waiting for the reply" + progress;
			case SEND -> "writing";
			case EXECUTE -> "in execute" + progress;
		};
	}

	/**
	 * Says why a call has not been written. For the reactor.
	 */
	String waitingFor(Call call) {
		if (!this.cluster.feed.hasAnswered()) {
			return "waiting for the first list of instances";
		}
		String unusable = whyNoInstance(call);
		if (unusable != null) {
			return "waiting for a usable instance: " + unusable;
		}
		if (call.pausing) {
			return "pausing before a retry (retry.backoff)";
		}
		// One that waits for its own instance has already had its turn under the rate.
		boolean hadTurn = call.lane != null && call.lane.need.instance() != null;
		if (this.loop.rate.isHolding() && !(hadTurn && metGap(call))) {
			return RATE;
		}
		if (metGap(call)) {
			return "waiting for its turn under pacing.min-gap";
		}
		if (call.kind == Request.Kind.SEND
				&& this.cluster.listed().stream().anyMatch((instance) -> instance.connections.sends.isChangingOver())) {
			return "waiting for the server to close the connection that carried the messages before it";
		}
		return (call.lane != null && call.lane.need.forId())
				? "waiting for an earlier request with the same id to be answered" : "waiting for a connection";
	}

	private boolean metGap(Call call) {
		String address = call.options.instance();
		return this.loop.live().minGap > 0
				&& ((address != null) ? Stream.ofNullable(this.cluster.find(address)) : this.cluster.listed().stream())
					.anyMatch(
							(instance) -> instance.connections.serving() > 0 && instance.quiet.wasOnAfter(call.start));
	}

	/**
	 * Says why nothing that a call may use is usable. For the reactor.
	 * @return null if something is, or may be in a moment
	 */
	@Nullable String whyNoInstance(Call call) {
		String known = (this.loop.fixed.listen != null) ? "connected" : "listed";
		String address = call.options.instance();
		String with = Metadata.with(call.options.metadata());
		if (address != null) {
			Instance instance = this.cluster.find(address);
			if (instance == null || !call.matches(instance)) {
				return Printable.text(address) + " is not " + known + with + ((instance == null) ? someListed() : "");
			}
			return instance.isWorthWaitingFor() ? null : instance.describe();
		}
		Selection selection = this.selections.of(call.options.metadata());
		if (selection.isWorthWaitingFor) {
			return null;
		}
		List<Instance> listed = selection.listed;
		List<String> states = listed.stream()
			.limit(EXAMPLES)
			.map((each) -> each.address() + " is " + each.state())
			.toList();
		return listed.isEmpty() ? "none is " + known + with : (with.isEmpty() ? "" : "of those" + with + ", ")
				+ String.join(", ", states) + ((listed.size() > states.size()) ? " and so on" : "");
	}

	/**
	 * Shows how the list spells addresses. Names of peers stay out, as they are other
	 * people's logins.
	 */
	private String someListed() {
		List<Instance> listed = this.cluster.listed();
		if (listed.isEmpty() || this.loop.fixed.listen != null) {
			return "";
		}
		return listed.stream()
			.limit(EXAMPLES)
			.map(Instance::address)
			.collect(Collectors.joining(", ", " (the list has ", (listed.size() > EXAMPLES) ? " and so on)" : ")"));
	}

	public TcpPoolException of(FailureType type, Call call, String what, @Nullable Throwable cause) {
		StringBuilder text = new StringBuilder(CallConverter.callTo(this.loop.name)).append(what).append('.');
		Instance instance = call.instance;
		if (instance != null) {
			Stream<String> tried = Stream.concat(call.tried.stream(), Stream.of(instance)).map(Instance::address);
			text.append(tried.distinct().collect(Collectors.joining(", ", " Tried: ", ".")));
		}
		text.append(call.mayHaveBeenProcessed() ? " It may have been processed." : " It was not processed.");

		text.append(" Pool: ")
			.append(this.cluster.usableCount())
			.append(" of ")
			.append(Printable.count(this.cluster.listed().size(), "instance"));
		text.append(" usable, ").append(Printable.count(this.cluster.scaler.connections(), "connection")).append(" (");
		text.append(this.cluster.scaler.opening()).append(" opening), ").append(this.loop.stats.inFlight);
		text.append(" in flight, ").append(this.queue.size()).append(" waiting.");
		String named = call.options.instance();
		Instance dialled = this.cluster.lastFailedDial();
		CloseReason reason = (dialled != null) ? dialled.dialFailure() : null;
		if (dialled != null && reason != null && (named == null || named.equals(dialled.address()))) {
			text.append(" Last connect failure: " + dialled.address() + ": " + reason.text() + ".");
		}
		String listProblem = this.cluster.feed.lastProblem();
		if (listProblem != null) {
			text.append(" Discovery: ").append(listProblem).append('.');
		}
		String address = (instance != null) ? instance.address() : named;
		return type.make(text.toString(), call.mayHaveBeenProcessed(), address, cause);
	}

}
