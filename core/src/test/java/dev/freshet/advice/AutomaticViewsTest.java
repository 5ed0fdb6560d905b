package dev.freshet.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.StoredFolders;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AutomaticViewsTest {
    private static final String QUERY = "SELECT kind, sum(price) FROM shop.sales WHERE buyer = 1 GROUP BY kind";
    private static final String OTHER = "SELECT count() FROM shop.copy WHERE shop = 1";

    private final FrozenClock clock = new FrozenClock(Sales.NOW);

    @TempDir
    Path folder;

    private TestDatabase db;

    private void open(String... more) {
        Map<String, String> settings = new HashMap<>(Map.of("automatic_views", "1", "automatic_view_interval", "0"));
        for (int i = 0; i < more.length; i += 2) {
            settings.put(more[i], more[i + 1]);
        }
        db = new TestDatabase(folder.resolve("db"), settings, clock);
    }

    private void load(String... settings) {
        open(settings);
        db.execute("CREATE DATABASE shop", "USE shop");
        Sales.load(db);
        db.execute("USE default");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private List<String> views() {
        return db.rows("SELECT view FROM system.materialized_views WHERE database = '.temporary.automatic'");
    }

    private void askUntilServed(String query) {
        try (Session session = db.newSession()) {
            TestDatabase.await("a view for " + query, () -> {
                session.execute(query);
                return Sales.isAnsweredFromAView(session, query);
            });
        }
    }

    @Test
    void aViewIsKnownAfterARestartAndGoesWhenUnread() {
        load();
        db.execute("CREATE MATERIALIZED VIEW automatic_own AS SELECT max(id) FROM shop.sales");
        askUntilServed(QUERY);
        List<String> made = views();

        db.restart();
        assertThat(views()).hasSize(1).isEqualTo(made);
        askUntilServed(QUERY);

        clock.advance(Duration.ofDays(8));
        TestDatabase.await("the drop", () -> views().isEmpty());
        // A later round has made another view, and has not brought the first one back.
        clock.advance(Duration.ofSeconds(1));
        askUntilServed("SELECT count() FROM shop.sales WHERE shop = 1");
        assertThat(views()).hasSize(1).doesNotContainAnyElementsOf(made);
        assertThat(db.rows("SHOW TABLES")).containsExactly("automatic_own");
    }

    @Test
    void aViewThatAnEarlierBuildMadeIsKnown() throws IOException {
        StoredFolders.unpack("format-2-automatic", Files.createDirectory(folder.resolve("db")));
        open();
        assertThat(db.rows("EXPLAIN SELECT count() FROM sales WHERE shop = 2").get(0))
                .startsWith("View automatic_sales_by_shop_");
        db.execute("DROP TABLE sales");
        assertThat(views()).isEmpty();
    }

    @Test
    void theViewsGoWhenTheSettingIsOff() {
        load();
        askUntilServed(QUERY);
        db.close();
        open("automatic_views", "0");
        TestDatabase.await("the drop", () -> views().isEmpty());
        assertThat(db.rows(QUERY)).hasSize(3);
    }

    @Test
    void aViewThatOutgrowsTheBudgetGoesAndStaysAway() {
        load("max_automatic_view_rows", "100");
        askUntilServed(QUERY);
        db.execute("INSERT INTO shop.sales (id, buyer) SELECT 70000 + number, 100 + number FROM numbers(200)");
        db.execute("REFRESH MATERIALIZED VIEW `.temporary.automatic`." + views().get(0));
        TestDatabase.await("the drop", () -> views().isEmpty());

        db.execute(
                "DELETE FROM shop.sales WHERE id >= 70000",
                "CREATE TABLE shop.copy ORDER BY id AS SELECT * FROM shop.sales");
        IntStream.range(0, 20).forEach(i -> db.execute(QUERY));
        askUntilServed(OTHER);
        assertThat(views()).singleElement().asString().startsWith("automatic_copy_");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DROP TABLE shop.sales",
                "DROP DATABASE shop",
                "DETACH TABLE shop.sales",
                "RENAME DATABASE shop TO store",
                "EXCHANGE TABLES shop.sales AND shop.shops",
                "CREATE OR REPLACE TABLE shop.sales (x UInt8) ORDER BY x",
                "ALTER TABLE shop.sales DROP COLUMN price",
                "ALTER TABLE shop.sales MODIFY COLUMN price String"
            })
    void aViewGivesWayToDdl(String statement) {
        load();
        askUntilServed(QUERY);
        db.execute(statement);
        assertThat(views()).isEmpty();
    }

    @Test
    void aViewFollowsRenames() {
        load();
        askUntilServed(QUERY);
        List<String> made = views();
        List<String> rows = db.rows(QUERY);

        db.execute("ALTER TABLE shop.sales RENAME COLUMN buyer TO customer", "RENAME TABLE shop.sales TO shop.old");

        String renamed = QUERY.replace("buyer", "customer").replace("sales", "old");
        askUntilServed(renamed);
        assertThat(db.rows(renamed)).containsExactlyInAnyOrderElementsOf(rows);
        assertThat(views()).containsAll(made);
    }

    @Test
    void aViewOutlastsDdlThatDoesNotHarmIt() {
        load();
        askUntilServed(QUERY);
        db.execute("CREATE USER ann", "ALTER TABLE shop.sales DROP COLUMN note", "TRUNCATE TABLE shop.sales");
        assertThatThrownBy(() -> db.login("ann", "").execute("DROP TABLE shop.sales"))
                .hasMessageContaining("ACCESS_DENIED");
        assertThat(views()).hasSize(1);
        assertThat(db.rows(QUERY)).isEmpty();
    }

    @Test
    void noGrantReachesAView() {
        load();
        askUntilServed(QUERY);
        String view = "`.temporary.automatic`." + views().get(0);
        db.execute(
                "CREATE USER ann",
                "GRANT SELECT, SHOW ON *.* TO ann",
                "CREATE ROW POLICY one ON shop.sales USING kind = 'new' TO ann");
        Session ann = db.login("ann", "");

        assertThat(ann.execute(QUERY).rows()).hasSize(1);
        assertThatThrownBy(() -> ann.execute("SELECT * FROM " + view)).hasMessageContaining("ACCESS_DENIED");
        assertThatThrownBy(() -> ann.execute("SHOW CREATE VIEW " + view)).hasMessageContaining("ACCESS_DENIED");
        for (String table : List.of(
                "tables",
                "columns",
                "materialized_views",
                "view_dependencies",
                "view_events",
                "view_refresh_log",
                "arrangements",
                "view_advice")) {
            assertThat(ann.execute("SELECT * FROM system." + table).toString())
                    .as(table)
                    .doesNotContain("automatic_");
        }
    }

    @Test
    void nobodyPutsAnythingBesideTheViews() {
        load();
        askUntilServed(QUERY);

        for (String statement : List.of(
                "CREATE TABLE `.temporary.automatic`.own (x UInt8) ORDER BY x",
                "CREATE MATERIALIZED VIEW `.temporary.automatic`.own AS SELECT count() FROM shop.shops",
                "RENAME TABLE shop.shops TO `.temporary.automatic`.own")) {
            assertThat(db.failure(statement)).hasMessageContaining("Only the server");
        }
    }

    @Test
    void aBackupLeavesTheViewsOut() {
        load("user_files_path", folder.toString());
        askUntilServed(QUERY);
        List<String> before = db.rows(QUERY + " ORDER BY kind");
        db.execute("BACKUP ALL TO File('copy')");
        try (TestDatabase other =
                new TestDatabase(folder.resolve("other"), Map.of("user_files_path", folder.toString()))) {
            other.execute("RESTORE ALL FROM File('copy')");
            assertThat(other.rows(QUERY + " ORDER BY kind")).isEqualTo(before);
            assertThat(other.rows("SELECT view FROM system.materialized_views")).isEmpty();
        }
    }
}
