package dev.tcppool.benchmarks.servers;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;

import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

import dev.tcppool.benchmarks.harness.Settings;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway certificate for loopback, which both ends use and trust.
 */
public final class SelfSigned {

	/** The key of the {@link Settings} that holds the key store's path. */
	public static final String SETTING = "keystore";

	/** Guards nothing. */
	public static final String PASSWORD = "benchmark";

	private SelfSigned() {
	}

	public static Path create() throws IOException {
		Path directory = Files.createTempDirectory("tcp-pool-benchmark");
		Path keyStore = directory.resolve("keys.p12");
		directory.toFile().deleteOnExit();
		keyStore.toFile().deleteOnExit();
		Process keytool = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
				"-genkeypair", "-keyalg", "EC", "-dname", "CN=benchmark", "-ext", "san=ip:" + Settings.HOST,
				"-keystore", keyStore.toString(), "-storepass", PASSWORD)
			.redirectErrorStream(true)
			.start();
		String output = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
		if (keytool.onExit().join().exitValue() != 0) {
			throw new IOException("keytool failed: " + output);
		}
		return keyStore;
	}

	public static @Nullable SSLContext context(Settings settings) throws IOException, GeneralSecurityException {
		String keyStore = settings.values().get(SETTING);
		return (keyStore != null) ? context(Path.of(keyStore)) : null;
	}

	static SSLContext context(Path keyStore) throws IOException, GeneralSecurityException {
		KeyStore store = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
		KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
		keys.init(store, PASSWORD.toCharArray());
		TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
		trust.init(store);
		SSLContext context = SSLContext.getInstance("TLS");
		context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
		return context;
	}

}
