package dev.tcppool.autoconfigure;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

import org.junit.jupiter.api.Test;

import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

import dev.tcppool.server.TcpHandler;
import dev.tcppool.server.TcpServer;
import dev.tcppool.test.StubTcpSession;
import dev.tcppool.testing.Client;

import static dev.tcppool.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * Runs the manual's examples of sessions.
 */
class SessionDocsTests {

	private final Accounts accounts = new Accounts();

	@Test
	void aClientIsGreetedLogsInHearsNewsAndIsLoggedOut() {
		Contexts.from()
			.properties("tcp-pool.server.port=0", "tcp-pool.server.address=127.0.0.1")
			.runner()
			.withConfiguration(AutoConfigurations.of(TcpServerAutoConfiguration.class))
			.withBean(Accounts.class, () -> this.accounts)
			.withUserConfiguration(Bank.class)
			.run((context) -> {
				TcpServer server = context.getBean(TcpServer.class);
				try (Client ann = new Client(server.port()); Client stranger = new Client(server.port())) {
					assertThat(ann.send("ann-token", "statement").receive(5)).containsExactly("READY", "OK", "ann +10",
							"ann -3", "END");
					assertThat(stranger.send("guess", "statement").receiveAll()).containsExactly("READY", "DENIED");
					server.sessions().forEach((session) -> session.send("CLOSING AT 18:00"));
					assertThat(ann.receive()).isEqualTo("CLOSING AT 18:00");
				}
				await().until(() -> this.accounts.loggedOut.size() == 2);
			});
	}

	@Test
	void theStubPlaysAClient() throws Exception {
		TcpHandler statements = new Bank().statements(this.accounts);
		StubTcpSession session = new StubTcpSession(statements).open();
		assertThat(session.sent()).containsExactly("READY");
		assertThat(session.request("wrong token")).isEqualTo("DENIED");
		assertThat(session.isClosed()).isTrue();
		assertThat(this.accounts.loggedOut).containsExactly(session.id());
	}

	static class Accounts {

		private final List<String> loggedOut = new CopyOnWriteArrayList<>();

		String logIn(String token, String session) {
			return token.equals("ann-token") ? "ann" : null;
		}

		List<String> entries(String user) {
			return List.of(user + " +10", user + " -3");
		}

		void logOut(String session) {
			this.loggedOut.add(session);
		}

	}

	@Configuration(proxyBeanMethods = false)
	static class Bank {

		@Bean
		TcpHandler statements(Accounts accounts) {
			return TcpHandler.text((session, request) -> {
				if (session.attributes().get("user") instanceof String user) {
					accounts.entries(user).forEach(session::send);
					return "END";
				}
				String user = accounts.logIn(request, session.id());
				if (user == null) {
					session.close();
					return "DENIED";
				}
				session.attributes().put("user", user);
				return "OK";
			}).onOpen((session) -> session.send("READY")).onClose((session) -> accounts.logOut(session.id()));
		}

	}

}
