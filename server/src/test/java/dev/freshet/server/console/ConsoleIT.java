package dev.freshet.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.server.http.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebDriver;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.support.ui.ExpectedConditions;
import org.openqa.selenium.support.ui.Wait;
import org.openqa.selenium.support.ui.WebDriverWait;

/** Drives the console in headless Chromium, and leaves screenshots in target/screenshots. */
class ConsoleIT {
    private static final String MARKUP = "<img src=x onerror=alert(1)>'\\\\\"";

    private static ChromeDriver browser;
    private static Wait<WebDriver> patience;

    private Freshet database;
    private Session admin;
    private HttpServer server;

    @BeforeAll
    static void startBrowser() {
        ChromeOptions options = new ChromeOptions()
                .setBinary(System.getProperty("freshet.chromium", "/usr/bin/chromium"))
                .addArguments(
                        "--headless",
                        "--no-sandbox",
                        "--disable-dev-shm-usage",
                        "--window-size=1480,960",
                        "--disable-background-networking");
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, Level.ALL.getName()));
        File driver = new File(System.getProperty("freshet.chromedriver", "/usr/bin/chromedriver"));
        browser = new ChromeDriver(
                new ChromeDriverService.Builder().usingDriverExecutable(driver).build(), options);
        patience = new WebDriverWait(browser, Duration.ofMinutes(1), Duration.ofMillis(100))
                .ignoring(StaleElementReferenceException.class);
    }

    @AfterAll
    static void stopBrowser() {
        browser.quit();
    }

    @BeforeEach
    void startServer() {
        database = Freshet.temporary();
        admin = database.session();
        execute("""
                CREATE TABLE orders ORDER BY id AS SELECT number AS id, toDate('2026-03-01') + number % 28 AS day,
                    number % 50 AS buyer, toDecimal64(number * number % 997, 2) AS amount FROM numbers(20000);
                CREATE MATERIALIZED VIEW daily AS SELECT day, count() AS orders, sum(amount) AS revenue FROM orders GROUP BY day;
                REFRESH MATERIALIZED VIEW daily""");
        server = new HttpServer(database, new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    }

    /** Refusals of statements and logins are the only complaints that a page may cause. */
    @AfterEach
    void stopServer() {
        List<LogEntry> complaints = browser.manage().logs().get(LogType.BROWSER).getAll();
        String statements = server.uri() + "?";
        browser.get("about:blank");
        server.close();
        database.close();
        assertThat(complaints)
                .filteredOn(entry -> entry.getLevel().equals(Level.SEVERE))
                .allMatch(entry -> entry.getMessage().contains(statements));
    }

    private void execute(String script) {
        admin.script(script).forEach(Session.Request::fetch);
    }

    private void open() {
        browser.get(server.uri() + "console");
    }

    private static WebElement find(String selector) {
        return patience.until(ExpectedConditions.visibilityOfElementLocated(By.cssSelector(selector)));
    }

    private static void awaitText(String selector, String text) {
        patience.until(ExpectedConditions.textToBePresentInElementLocated(By.cssSelector(selector), text));
    }

    private static void run(String sql) {
        find("#editor").click();
        browser.executeScript("ace.edit('editor').setValue(arguments[0], 1)", sql);
        new Actions(browser)
                .keyDown(Keys.CONTROL)
                .sendKeys(Keys.ENTER)
                .keyUp(Keys.CONTROL)
                .perform();
    }

    private static void choose(String view) {
        find("#to-views").click();
        patience.until(page -> page.findElements(By.cssSelector("#view-list button")).stream()
                .filter(button -> button.getText().startsWith(view + "\n"))
                .findFirst()
                .map(button -> {
                    button.click();
                    return true;
                })
                .orElse(false));
        awaitText("#definition", "CREATE");
    }

    private static void screenshots(String name) throws IOException {
        for (String scheme : List.of("dark", "light")) {
            browser.executeCdpCommand(
                    "Emulation.setEmulatedMedia",
                    Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
            browser.executeAsyncScript("setTimeout(() => requestAnimationFrame(arguments[0]), 300)");
            Path folder = Files.createDirectories(Path.of("target", "screenshots"));
            Files.write(folder.resolve(name + "-" + scheme + ".png"), browser.getScreenshotAs(OutputType.BYTES));
        }
    }

    @Test
    void aQueryGivesATableOrAChart() throws IOException {
        open();
        run(
                "SET max_threads = 2; -- a comment; with a semicolon\nSELECT day, revenue, orders * 100 AS scaled, NULL AS note, 'a;b' AS text\nFROM daily ORDER BY day");

        awaitText("#status", "28 rows");
        assertThat(find("#result tbody tr").getText()).startsWith("2026-03-01 ").endsWith(" 71500 NULL a;b");
        screenshots("table");

        find("#as-chart").click();
        assertThat(find("#result .u-legend").getText()).contains("revenue", "scaled");
        screenshots("line");

        run(
                "SELECT 'buyer ' || toString(buyer) AS who, sum(amount) AS spent, max(id) * 5 AS last FROM orders WHERE buyer < 8 GROUP BY who ORDER BY who");
        awaitText("#result .u-legend", "spent");
        screenshots("bars");
    }

    @Test
    void anErrorIsMarkedWhereItIs() throws IOException {
        open();
        run("SELECT 1;\n\nSELECT day,\n       revenu FROM daily");

        awaitText("#result", "(at line 4, column 8)");
        assertThat(find("#editor .mistake").getRect().width).isPositive();
        screenshots("error");
    }

    @Test
    void aLongResultIsCutAndALongQueryCanBeCancelled() {
        open();
        run("SELECT number FROM system.numbers");
        awaitText("#status", "The first 2,000 rows of a longer result");

        run("SELECT count() FROM numbers(1000000000000) WHERE number % 7 = 9 - number % 2");
        String running = "SELECT 1 FROM system.processes WHERE query LIKE 'SELECT count() FROM numbers%'";
        patience.until(page -> admin.execute(running).size() == 1);
        find("#cancel").click();

        awaitText("#status", "Cancelled");
        patience.until(page -> admin.execute(running).size() == 0);
    }

    @Test
    void aSubscriptionIsRefusedAsItWouldShowNothing() {
        open();
        run("SUBSCRIBE SELECT 1");
        awaitText("#result", "Use freshet client");
    }

    @Test
    void aViewIsRefreshedCheckedAndStoppedFromTheGraph() throws IOException {
        execute("""
                CREATE TABLE buyers ORDER BY id AS SELECT number AS id, ['north', 'south'][number % 2 + 1] AS region FROM numbers(50);
                CREATE TABLE big_orders (id UInt64) ORDER BY id;
                CREATE MATERIALIZED VIEW to_big_orders TO big_orders AS SELECT id FROM orders WHERE amount > 990;
                CREATE MATERIALIZED VIEW by_region SETTINGS target_lag = 3600 AS
                    SELECT region, sum(amount) AS revenue FROM orders JOIN buyers ON buyer = buyers.id GROUP BY region;
                CREATE MATERIALIZED VIEW monthly AS SELECT toStartOfMonth(day) AS month, sum(revenue) AS revenue FROM daily GROUP BY month;
                CREATE MATERIALIZED VIEW report REFRESH EVERY 1 DAY SETTINGS refresh_retries = 0 ENGINE = Memory
                    EXPECT (count() > 2) AS SELECT * FROM by_region;
                REFRESH MATERIALIZED VIEW by_region""");
        execute(
                "INSERT INTO orders SELECT * FROM orders LIMIT 300; REFRESH MATERIALIZED VIEW daily SETTINGS view_refresh_mode = 'incremental';"
                        .repeat(6));
        open();
        choose("daily");
        awaitText("#alerts", "failed_gate report");
        awaitText("#rebuild", "not built yet");
        find("#stop").click();
        awaitText("#detail-state", "stopped");

        execute("INSERT INTO orders VALUES (1, '2026-04-01', 1, 5)");
        awaitText("#detail-state", "1 changed row");
        find("#refresh").click();
        awaitText("#detail-state", "29 stored rows. Reads are Fresh");
        find("#check").click();
        awaitText("#outcome", "It equals its query: 29 rows");
        find("#stop").click();

        awaitText("#detail-state", "current");
        find("#lag-plot canvas");
        find("#refresh-plot canvas");
        assertThat(find("#stages").getText()).contains("Stage 1");
        assertThat(browser.executeScript("return document.getElementById('graph')._cyreg.cy.edges().length"))
                .isEqualTo(7L);
        screenshots("views");
    }

    @Test
    void namesAndValuesStayText() {
        execute("CREATE MATERIALIZED VIEW `%s` AS SELECT count() AS `%s` FROM orders".formatted(MARKUP, MARKUP));
        String shown = MARKUP.replace("\\\\", "\\");
        open();

        run("SELECT name, 1 AS `%s` FROM system.tables WHERE name LIKE '<%%'".formatted(MARKUP));
        awaitText("#result tbody", shown);
        find("#as-chart").click();
        awaitText("#result .u-legend", shown);
        choose(shown);
        find("#refresh").click();

        awaitText("#outcome", "Refreshed");
        assertThat(browser.findElements(By.cssSelector("main img"))).isEmpty();
    }

    @Test
    void thePageHasOnlyTheRightsOfItsLogin() {
        execute("""
                ALTER USER default IDENTIFIED BY 'admin'; CREATE USER `zoë` IDENTIFIED BY 'pässword'; GRANT SELECT ON daily TO `zoë`;
                CREATE VIEW private AS SELECT 1""");
        open();
        find("#login [name=user]").clear();
        find("#login [name=user]").sendKeys("zoë");
        find("#login [name=secret]").sendKeys("päss", Keys.ENTER);
        awaitText("#login-error", "Authentication failed");
        find("#login [name=secret]").sendKeys("word", Keys.ENTER);
        awaitText("#switch-user", "zoë");

        choose("daily");
        find("#refresh").click();

        awaitText("#outcome", "Not enough privileges");
        assertThat(find("#view-list").getText()).doesNotContain("private");
    }

    private static void logIn(String user, String secret) {
        find("#login [name=user]").clear();
        find("#login [name=user]").sendKeys(user);
        find("#login [name=secret]").sendKeys(secret, Keys.ENTER);
        awaitText("#switch-user", user);
    }

    @ParameterizedTest
    @ValueSource(strings = {"#switch-user", "#logout"})
    void nothingOfOneUserReachesTheNext(String button) {
        execute("""
                ALTER USER default IDENTIFIED BY 'admin'; CREATE USER ann IDENTIFIED BY 'reader'; GRANT SELECT ON *.* TO ann;
                CREATE DATABASE shop""");
        open();
        logIn("ann", "reader");
        run("USE shop; SELECT 'ann was here'");
        awaitText("#result", "ann was here");
        run("SELECT max(number % 7) FROM system.numbers; DROP TABLE default.orders -- ann was here");
        String running = "SELECT 1 FROM system.processes WHERE query LIKE 'SELECT max(number%'";
        patience.until(page -> admin.execute(running).size() == 1);

        find(button).click();
        logIn("default", "admin");

        patience.until(page -> admin.execute(running).size() == 0);
        assertThat(browser.executeScript("""
                        const editor = ace.edit('editor');
                        editor.undo();
                        return editor.getValue() + document.body.textContent + JSON.stringify(sessionStorage)""")).asString().doesNotContain("ann was here", "reader", "shop");
        run("SELECT concat(currentDatabase(), toString(count())) FROM orders");
        awaitText("#result tbody", "default20000");
    }

    @Test
    void aLogoutLastsThroughAReloadAndARefusalHidesThePage() {
        execute("CREATE USER ann IDENTIFIED BY 'reader'");
        open();
        find("#logout").click();
        find("#login");
        browser.navigate().refresh();
        logIn("ann", "reader");
        run("SELECT 'ann was here'");
        awaitText("#result", "ann was here");

        execute("DROP USER ann");

        awaitText("#login-error", "Authentication failed");
        assertThat(find("body").getText()).doesNotContain("ann was here");
    }

    private void restartServer() {
        int port = server.uri().getPort();
        server.close();
        server = new HttpServer(database, new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    }

    @Test
    void useAndSetOutliveTheServersSession() {
        execute("CREATE DATABASE shop; CREATE TABLE shop.orders ORDER BY id AS SELECT 1 AS id");
        open();
        run("-- the shop\nuse shop; SET param_n = 41; SELECT 'ready'");
        awaitText("#result", "ready");

        restartServer();
        run("TRUNCATE TABLE orders; SELECT {n:UInt8} + 1 + count() FROM shop.orders");
        awaitText("#result tbody", "42");

        execute("DROP DATABASE shop");
        restartServer();
        run("TRUNCATE TABLE orders");
        awaitText("#result", "Database shop does not exist");
        run("USE default; SELECT {n:UInt8} + count() FROM orders");
        awaitText("#result tbody", "20041");
    }

    @Test
    void rowsThatThePageCannotShowAreNotConsumed() {
        execute("CREATE STREAM s ON TABLE orders; INSERT INTO orders SELECT * FROM orders LIMIT 2500");
        open();

        run("SELECT id FROM s WITH CONSUME");

        awaitText("#result", "max_result_rows");
        assertThat(admin.execute("SELECT count() FROM s")).hasToString("2500\n");
    }
}
