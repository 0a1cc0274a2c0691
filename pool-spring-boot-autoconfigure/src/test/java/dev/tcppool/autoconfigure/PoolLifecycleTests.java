package dev.tcppool.autoconfigure;

import java.security.KeyStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

import javax.net.ssl.SSLContext;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleKey;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslStoreBundle;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.cloud.client.discovery.DiscoveryClient;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.event.EventListener;

import dev.tcppool.PoolClosedException;
import dev.tcppool.PooledTcpTemplate;
import dev.tcppool.TcpInstanceEvent;
import dev.tcppool.TcpPools;
import dev.tcppool.testing.Authority;
import dev.tcppool.testing.Peer;
import dev.tcppool.testing.Script;
import dev.tcppool.testing.ScriptedServer;

import static dev.tcppool.Waiting.PATIENCE;
import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

class PoolLifecycleTests {

	@AutoClose
	private final ScriptedServer echo = ScriptedServer.start(Script.echo());

	private final Contexts settings = Contexts.from().orders("timeout=60s; addresses=" + this.echo.address());

	@Test
	void anotherBeanCanCallWhileItIsCreatedAndWhileItStops() {
		Contexts.from()
			.orders("timeout=60s")
			.runner()
			.withBean(EarlyAndLateCaller.class)
			.withBean(DiscoveryClient.class, () -> Contexts.registry((id) -> List.of(this.echo)))
			.run((context) -> assertThat(context).hasNotFailed());
		assertThat(this.echo.received()).containsExactly("created", "stopping");
		await().until(() -> this.echo.open() == 0);
	}

	@Test
	void listenersHearOfInstancesThatJoinedBeforeTheyExisted() {
		this.settings.runner().withBean(EarlyAndLateCaller.class).withBean(Listener.class).run((context) -> {
			List<TcpInstanceEvent> heard = context.getBean(Listener.class).heard;
			await().until(() -> !heard.isEmpty());
			assertThat(heard).extracting(TcpInstanceEvent::type).containsExactly(TcpInstanceEvent.Type.JOINED);
		});
	}

	@Test
	void poolsSurvivePauseAndRestart() {
		this.settings.runner().run((context) -> {
			PooledTcpTemplate template = context.getBean(PooledTcpTemplate.class);
			assertThat(template.sendAndReceive("before")).isEqualTo("before");
			context.pause();
			await().until(() -> this.echo.open() == 0);
			assertThatExceptionOfType(PoolClosedException.class).isThrownBy(() -> template.sendAndReceive("paused"));
			context.restart();
			assertThat(template.sendAndReceive("after")).isEqualTo("after");
		});
	}

	@Test
	void poolsDrainAtTheSameTime() {
		try (ScriptedServer held = ScriptedServer.start(Script.silent())) {
			Contexts.from()
				.yaml("tcp-pool: { services: { a: , b: }, defaults: { timeout: 5m, drain-timeout: 5m, addresses: '"
						+ held.address() + "' } }")
				.runner()
				.run((context) -> {
					TcpPools pools = context.getBean(TcpPools.class);
					List<CompletableFuture<String>> replies = List.of(pools.get("a").sendAndReceiveAsync("?"),
							pools.get("b").sendAndReceiveAsync("?"));
					await().until(() -> held.received().size() == 2);
					CompletableFuture<Void> stopped = CompletableFuture.runAsync(context::stop);
					await().until(() -> !pools.pool("a").snapshot().running() && !pools.pool("b").snapshot().running());
					assertThat(stopped).isNotDone();
					for (Peer peer : held.peers()) {
						if (!peer.received().isEmpty()) {
							peer.write("done");
						}
					}
					assertThat(stopped).succeedsWithin(PATIENCE);
					replies.forEach((reply) -> assertThat(reply).succeedsWithin(PATIENCE).isEqualTo("done"));
				});
		}
	}

	@Test
	void lazyInitialisationNeitherHoldsBackPoolsNorHidesMistakes() {
		lazily(this.settings).run((context) -> await().until(() -> this.echo.open() == 1));
		assertThat(Contexts.report(lazily(this.settings.orders("pool.max-per-instance=0"))))
			.contains("pool.max-per-instance must");
	}

	@Test
	void newConnectionsFollowAReloadedBundleThroughOneHandler() throws Exception {
		Authority authority = new Authority("ours");
		SSLContext serverContext = authority.trustedBy(authority.issue("bank.test"));
		AtomicInteger handlers = new AtomicInteger();
		DefaultSslBundleRegistry bundles = new DefaultSslBundleRegistry("bank", bundle(authority, "old")) {

			@Override
			public void addBundleUpdateHandler(String name, Consumer<SslBundle> handler) {
				handlers.incrementAndGet();
				super.addBundleUpdateHandler(name, handler);
			}

		};
		try (ScriptedServer server = ScriptedServer.start((peer) -> {
			String client = peer.startTls(serverContext, true).getPeerPrincipal().getName();
			Script.replying((request) -> client).run(peer);
		})) {
			Contexts.from()
				.properties("tcp-pool.defaults.ssl.bundle=bank", "tcp-pool.defaults.ssl.peer-name=bank.test")
				.orders("addresses=" + server.address())
				.runner()
				.withBean(SslBundles.class, () -> bundles)
				.run((context) -> {
					assertThat(Contexts.call(context, "orders")).isEqualTo("CN=old");
					bundles.updateBundle("bank", bundle(authority, "new"));
					TcpPools pools = context.getBean(TcpPools.class);
					pools.pool("orders").reconnect(server.address());
					await().until(() -> Contexts.call(context, "orders").equals("CN=new"));
					pools.create("late", (pool) -> pool.addresses(server.address()));
					assertThat(Contexts.call(context, "late")).isEqualTo("CN=new");
					assertThat(handlers).hasValue(1);
				});
		}
	}

	private static SslBundle bundle(Authority authority, String client) throws Exception {
		KeyStore trust = KeyStore.getInstance("PKCS12");
		trust.load(null, null);
		trust.setCertificateEntry("root", authority.root().getCertificate());
		return SslBundle.of(SslStoreBundle.of(authority.issue(client).toKeyStore("key".toCharArray()), "key", trust),
				SslBundleKey.of("key"));
	}

	private static ApplicationContextRunner lazily(Contexts settings) {
		return settings.runner()
			.withInitializer(
					(context) -> context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor()));
	}

	static class Listener {

		private final List<TcpInstanceEvent> heard = new CopyOnWriteArrayList<>();

		@EventListener
		void on(TcpInstanceEvent event) {
			this.heard.add(event);
		}

	}

	static class EarlyAndLateCaller implements SmartLifecycle {

		private final TcpPools pools;

		private boolean running;

		EarlyAndLateCaller(TcpPools pools) {
			this.pools = pools;
			pools.get("orders").sendAndReceive("created");
		}

		@Override
		public void start() {
			this.running = true;
		}

		@Override
		public void stop() {
			this.pools.get("orders").sendAndReceive("stopping");
			this.running = false;
		}

		@Override
		public boolean isRunning() {
			return this.running;
		}

		@Override
		public int getPhase() {
			return 0;
		}

	}

}
