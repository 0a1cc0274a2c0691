package dev.tcppool.sample;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.logging.Level;
import java.util.stream.Stream;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

import static dev.tcppool.sample.RunningSample.await;
import static org.assertj.core.api.Assertions.assertThat;

@Tag("installed")
class PageInChromiumTests {

	private RunningSample sample;

	private ChromeDriver browser;

	@BeforeEach
	void openThePage() {
		ChromeOptions options = new ChromeOptions().setBinary(onPath("chromium", "chromium-browser", "google-chrome"))
			.addArguments("--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
					"--disable-background-networking", "--disable-component-update", "--disable-sync",
					"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
					"--window-size=1240,1020");
		if ("root".equals(System.getProperty("user.name"))) {
			options.addArguments("--no-sandbox");
		}
		this.sample = new RunningSample();
		this.browser = new ChromeDriver(
				new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(), options);
		this.browser.get(this.sample.url("/"));
		awaitColumn(".state", "UP", "UP", "UP");
	}

	@AfterEach
	void close() {
		if (this.browser != null) {
			this.browser.quit();
		}
		if (this.sample != null) {
			this.sample.close();
		}
	}

	@Test
	void theButtonsSteerTheFleetAndThePageFollows() throws IOException {
		click("#add button");
		awaitColumn(".state", "UP", "UP", "UP", "UP");

		click("tr[data-id='2'] [data-action=slow]");
		await().until(() -> number("tr[data-id='2'] .latency") > 80 && number("tr[data-id='2'] .percent") < 15);

		click("tr[data-id='3'] [data-action=kill]");
		awaitColumn(".condition", "healthy", "slow", "killed", "healthy");
		awaitColumn("tr[data-id='3'] .state", "DOWN");
		awaitColumn("tr[data-id='3'] .percent", "0%");
		assertThat(texts("#shares polygon")).hasSize(4);
		assertThat(texts("#latencies path[d*='L']")).isNotEmpty();
		Files.write(Path.of("target/sample.png"), this.browser.getScreenshotAs(OutputType.BYTES));

		click("tr[data-id='3'] [data-action=heal]");
		click("tr[data-id='2'] [data-action=remove]");
		awaitColumn(".state", "UP", "UP", "UP");

		click("#strategies [value=failover]");
		awaitColumn("#strategies [aria-pressed=true]", "failover");
		await().untilAsserted(() -> assertThat(texts(".percent")).containsExactlyInAnyOrder("100%", "0%", "0%"));

		assertThat(texts("#failed")).containsExactly("0");
		assertThat(this.browser.manage().logs().get(LogType.BROWSER))
			.noneMatch((entry) -> entry.getLevel().intValue() >= Level.WARNING.intValue());
		assertThat(strings("return performance.getEntriesByType('resource').map((entry) => entry.name)")).isNotEmpty()
			.allMatch((url) -> url.startsWith(this.sample.url("/")));
	}

	@Test
	void markupInARegisteredNameIsShownAsText() {
		String name = "\"><img src=x onerror=document.title=1><b>&amp;</b>";
		this.browser.findElement(By.id("name")).sendKeys(name);
		click("#add button");
		awaitColumn("tr[data-id='4'] .name", name);
		assertThat(texts("img, b")).isEmpty();
		assertThat(this.browser.getTitle()).isEqualTo("tcp-pool sample");
	}

	private void click(String selector) {
		this.browser.findElement(By.cssSelector(selector)).click();
	}

	private void awaitColumn(String selector, String... expected) {
		await().untilAsserted(() -> assertThat(texts(selector)).containsExactly(expected));
	}

	private double number(String selector) {
		String digits = texts(selector).get(0).replaceAll("[^\\d.]", "");
		return digits.isEmpty() ? Double.NaN : Double.parseDouble(digits);
	}

	/** Reads in one script, because the page redraws between two requests. */
	private List<String> texts(String selector) {
		return strings("return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector);
	}

	private List<String> strings(String script, Object... arguments) {
		return ((List<?>) this.browser.executeScript(script, arguments)).stream().map(String::valueOf).toList();
	}

	private static File onPath(String... names) {
		return Stream.of(System.getenv("PATH").split(File.pathSeparator))
			.flatMap((directory) -> Stream.of(names).map((name) -> new File(directory, name)))
			.filter(File::canExecute)
			.findFirst()
			.orElseThrow(() -> new IllegalStateException("Install one of " + Arrays.toString(names) + " on the PATH"));
	}

}
