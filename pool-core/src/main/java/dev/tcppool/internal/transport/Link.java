package dev.tcppool.internal.transport;

import java.nio.ByteBuffer;

import javax.net.ssl.SSLSession;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * A connection as a stream of bytes. Used on its reactor only. No method calls the
 * listener before it returns, apart from {@link Listener#writable()}.
 */
public interface Link {

	/**
	 * Whether the link is open and its outbound buffer has room.
	 * @return false from the moment that the link is known to be broken
	 */
	boolean isWritable();

	/**
	 * Takes bytes, which leave with the next {@link #flush()} at the latest.
	 * @param bytes which the link releases
	 * @param whenSent run once the kernel has all of them, perhaps inside {@code flush};
	 * never if the link closes first
	 */
	void write(ByteBuf bytes, @Nullable Runnable whenSent);

	void flush();

	/**
	 * Gives the kernel what it takes at once, which may always be nothing. The listener
	 * hears nothing before this returns.
	 * @param bytes which follow all that was written; left with the rest as readable
	 */
	default void offer(ByteBuf bytes) {
	}

	/**
	 * Gives the TLS session, for any thread.
	 * @return null without TLS, and until the link has opened
	 */
	default @Nullable SSLSession tls() {
		return null;
	}

	/**
	 * Counts the bytes of a TLS record that has not arrived whole.
	 */
	default int undecrypted() {
		return 0;
	}

	/**
	 * Tells the peer, behind all that was written, that no more will come.
	 */
	void shutdownOutput();

	/**
	 * Stops or resumes reading, on a link that has opened. While it is paused, the
	 * listener hears neither {@code read} nor {@code closed}, unless {@link #close()} is
	 * called. Afterwards it gets all that the peer sent, and only then {@code closed}.
	 * @param paused false to resume
	 */
	void pauseReading(boolean paused);

	/**
	 * Starts TLS behind all that was flushed, on a link that was dialled for that. The
	 * listener then hears {@code opened} again, or {@code closed}.
	 */
	default void startTls() {
		throw new UnsupportedOperationException("Only a dialled link can start TLS");
	}

	/**
	 * Says that this link counts as a failed dial, so that the host's other addresses go
	 * first next time.
	 */
	void avoidAddress();

	/**
	 * Closes the link, or gives up opening it. What the kernel does not have yet is lost.
	 */
	void close();

	/**
	 * A link's events.
	 */
	interface Listener {

		/**
		 * TCP is up. TLS may still follow.
		 */
		void connected();

		/**
		 * The link can carry data.
		 */
		void opened();

		/**
		 * Bytes arrived.
		 * @param bytes valid until this returns
		 */
		void read(ByteBuffer bytes);

		/**
		 * Bytes arrived in spite of a pause, and take memory until they are read.
		 */
		default void held(int bytes) {
		}

		void writable();

		/**
		 * The last event, which comes exactly once.
		 * @param cause null if either side closed in good order
		 */
		void closed(@Nullable Throwable cause);

	}

}
