package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Runs the example as its reader would, and watches its page in headless Chromium. It leaves a screenshot in target. */
class LiveOrdersIT {
    @Test
    void theChartMoves() throws IOException {
        int first = Program.freePort();
        Stream.generate(Program::freePort)
                .limit(2)
                .forEach(port -> assertThat(port - first).isLessThan(3));
        Files.deleteIfExists(Path.of("target/live-orders.log"));
        ChromeDriver browser = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(
                                new File(System.getProperty("freshet.chromedriver", "/usr/bin/chromedriver")))
                        .build(),
                new ChromeOptions()
                        .setBinary(System.getProperty("freshet.chromium", "/usr/bin/chromium"))
                        .addArguments(
                                "--headless",
                                "--no-sandbox",
                                "--disable-dev-shm-usage",
                                "--disable-background-networking"));
        // The checkout's own launcher would build again, under the tests that are running.
        Map<String, String> environment = Map.of(
                "PORT",
                "" + first,
                "FRESHET",
                Path.of("../dist/bin/freshet").toAbsolutePath().toString(),
                "FRESHET_PROGRAM",
                Path.of("../server/target").toAbsolutePath().toString(),
                "FRESHET_CONNECTORS",
                Path.of("../connectors").toAbsolutePath() + "/{}/target/lib");
        try (Program example = new Program("live-orders", List.of("../examples/live-orders/run"), environment)) {
            example.awaitPort(first);
            Database.await("the address", () -> example.endOfLog().contains("Open "));
            browser.get(example.endOfLog().replaceFirst("(?s).*Open (\\S+).*", "$1"));
            Set<String> charts = new HashSet<>();
            Database.await(
                    "the chart to move",
                    () -> charts.add(browser.findElement(By.id("chart")).getText()) && charts.size() > 4);

            assertThat(browser.findElements(By.className("bar"))).hasSize(6);
            assertThat(browser.findElement(By.id("status")).getText()).startsWith("It shows version");
            Files.write(Path.of("target/live-orders.png"), browser.getScreenshotAs(OutputType.BYTES));
            example.stop();
        } finally {
            browser.quit();
        }
    }
}
