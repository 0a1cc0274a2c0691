package dev.tcppool.server;

import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

import javax.net.ssl.SSLSession;

import org.jspecify.annotations.Nullable;

import dev.tcppool.ConnectionLostException;
import dev.tcppool.ConversionException;
import dev.tcppool.PoolExhaustedException;

/**
 * One client's connection to a server. It is thread-safe, and may be kept.
 */
public interface TcpSession {

	/**
	 * Tells this session from all others, also those of other servers and processes.
	 * @return a random id
	 */
	String id();

	/**
	 * Tells who the client is.
	 * @return its real address, behind a trusted proxy too
	 */
	InetSocketAddress remoteAddress();

	InetSocketAddress localAddress();

	/**
	 * Gives what TLS has agreed, such as the client's certificate.
	 * @return null without TLS
	 */
	@Nullable SSLSession tls();

	/**
	 * Gives a place for the application's own state, such as a login.
	 * @return a concurrent map, which takes no null
	 */
	Map<String, Object> attributes();

	/**
	 * Sends one frame, and never blocks. From this session's handler, the frame is a part
	 * of the reply: it leaves after the earlier replies, and before what the handler
	 * returns. If such a frame is refused, the request fails. From anywhere else it is
	 * sent unasked.
	 * @param message a {@code byte[]}, which must not be changed afterwards, a
	 * {@code String} or an object; converted as the handler's replies are
	 * @return done when the system has taken the frame, which does not show that the
	 * client has it. It fails with a {@link PoolExhaustedException} if too much is
	 * unread, a {@link ConnectionLostException} if the session has ended, or a
	 * {@link ConversionException}. Cancelling it does not recall the frame
	 */
	CompletableFuture<Void> send(Object message);

	/**
	 * Ends the session, after what was already sent and the replies in progress. Requests
	 * that have not started are counted and logged, but not handled. It does not wait.
	 */
	void close();

}
