package dev.tcppool.internal.connection;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

import org.jspecify.annotations.Nullable;

import dev.tcppool.internal.support.Printable;

/**
 * One connection's replies of several frames, until the last frame of each. They belong
 * to the matcher's entries and not to calls, so a late reply is whole too.
 */
final class PartialReplies {

	private final Predicate<byte[]> lastFrame;

	private final int maxSize;

	private final Map<Object, Reply> open = new HashMap<>();

	private @Nullable List<byte[]> finished;

	/** The memory that the open replies take. */
	long held;

	/** Counts the replies that were finished. */
	long count;

	PartialReplies(Predicate<byte[]> lastFrame, int maxSize) {
		this.lastFrame = lastFrame;
		this.maxSize = maxSize;
	}

	boolean isLast(byte[] frame) {
		try {
			return this.lastFrame.test(frame);
		}
		catch (RuntimeException | StackOverflowError ex) {
			throw Printable.threw("the test of reply.last-frame", ex);
		}
	}

	/**
	 * Adds a frame to an entry's reply. After the last, {@link #replyEndingIn} has them.
	 * @throws IllegalArgumentException past a limit
	 */
	void add(Object entry, byte[] frame, boolean last) {
		Reply reply = this.open.computeIfAbsent(entry, (key) -> new Reply());
		reply.frames.add(frame);
		reply.size += frame.length;
		this.held += frame.length + InputBudget.FRAME_OVERHEAD;
		if (reply.size > this.maxSize || reply.cost() > (long) this.maxSize + InputBudget.FRAMES_ALLOWANCE) {
			throw new IllegalArgumentException(
					"the " + reply.frames.size() + " frames of one reply together exceed framing.max-frame-size of "
							+ this.maxSize + ". Raise it, or check reply.last-frame");
		}
		if (last) {
			this.open.remove(entry);
			this.held -= reply.cost();
			this.finished = reply.frames;
			this.count++;
		}
		else if (this.held > this.maxSize + Math.max(InputBudget.FRAMES_ALLOWANCE, InputBudget.LIMIT)) {
			// They are mixed on one connection, so a pause would let none of them finish.
			throw new IllegalArgumentException(this.open.size() + " unfinished replies together take " + this.held
					+ " bytes. Lower pool.max-in-flight, or check reply.last-frame");
		}
	}

	/**
	 * Gives the frames of the reply that this one has just finished, or else itself.
	 */
	Object replyEndingIn(byte[] frame) {
		List<byte[]> frames = this.finished;
		this.finished = null;
		return (frames != null) ? frames : frame;
	}

	/**
	 * Words for the end of a timeout's message, or none.
	 */
	String progress(Object entry) {
		Reply reply = this.open.get(entry);
		return (reply != null) ? ": it has " + Printable.count(reply.frames.size(), "frame")
				+ " so far, and none matched reply.last-frame" : "";
	}

	void clear() {
		this.open.clear();
		this.held = 0;
	}

	private static final class Reply {

		final List<byte[]> frames = new ArrayList<>();

		long size;

		long cost() {
			return this.size + (long) this.frames.size() * InputBudget.FRAME_OVERHEAD;
		}

	}

}
