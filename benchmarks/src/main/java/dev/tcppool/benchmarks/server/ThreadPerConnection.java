package dev.tcppool.benchmarks.server;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.UnaryOperator;

/**
 * The classic blocking server, tuned to flush only when it has run out of requests.
 */
final class ThreadPerConnection {

	private static final int BUFFER = 64 * 1024;

	private ThreadPerConnection() {
	}

	static int listen(UnaryOperator<byte[]> handler) throws IOException {
		ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
		new Thread(() -> {
			try (listener) {
				while (true) {
					Socket socket = listener.accept();
					new Thread(() -> serve(socket, handler)).start();
				}
			}
			catch (IOException ex) {
				throw new UncheckedIOException(ex);
			}
		}).start();
		return listener.getLocalPort();
	}

	private static void serve(Socket socket, UnaryOperator<byte[]> handler) {
		try (socket) {
			socket.setTcpNoDelay(true);
			Input buffer = new Input(socket.getInputStream());
			DataInputStream in = new DataInputStream(buffer);
			DataOutputStream out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), BUFFER));
			while (true) {
				byte[] request = new byte[in.readInt()];
				in.readFully(request);
				byte[] reply = handler.apply(request);
				out.writeInt(reply.length);
				out.write(reply);
				if (buffer.isEmpty()) {
					out.flush();
				}
			}
		}
		catch (IOException ex) {
			// The client has gone.
		}
	}

	/**
	 * Tells whether it is empty without the system call that available() makes.
	 */
	private static final class Input extends BufferedInputStream {

		Input(InputStream in) {
			super(in, BUFFER);
		}

		boolean isEmpty() {
			return this.pos == this.count;
		}

	}

}
