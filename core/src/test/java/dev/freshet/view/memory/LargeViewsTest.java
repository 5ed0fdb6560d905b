package dev.freshet.view.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views and tables that are too large for a statement to load. The background brings them into memory, as far as the budget allows. */
class LargeViewsTest {
    private static final Map<String, String> VIEWS = Map.of(
            "cube", "SELECT at % 4000 AS slot, kind, count() AS n, sum(price) AS total FROM sales GROUP BY slot, kind",
            "by_zone",
                    "SELECT zone, count() AS n, sum(price) AS total FROM sales JOIN buyers USING buyer GROUP BY zone",
            "by_buyer", "SELECT buyer, sum(price) AS spent, max(price) AS most FROM sales GROUP BY buyer");

    private static final String BYTES = "SELECT sum(bytes) FROM system.arrangements";

    @TempDir
    Path folder;

    private final Random random = new Random(1);

    private TestDatabase open(Map<String, String> settings) {
        TestDatabase db = new TestDatabase(folder, settings);
        db.execute(
                "CREATE TABLE sales ORDER BY at AS SELECT number AS at, number * 7919 % 30011 AS buyer, concat('k', toString(number % 7)) AS kind, toDecimal64(number * 31 % 997, 2) AS price FROM numbers(320000)",
                "CREATE TABLE buyers ORDER BY buyer AS SELECT number AS buyer, toString(number % 9) AS zone FROM numbers(30011)");
        VIEWS.forEach((name, query) -> db.stoppedView(name, "AS " + query));
        return db;
    }

    /** The sales that a buyer loses include the dearest, which makes a group be computed again. */
    private void change(TestDatabase db) {
        db.execute(
                "UPDATE sales SET price = 1 WHERE buyer = " + random.nextInt(30011),
                "UPDATE buyers SET zone = 'moved' WHERE buyer = " + random.nextInt(30011),
                "INSERT INTO sales VALUES (%d, %d, 'new', 5)".formatted(random.nextInt(9999), random.nextInt(30011)));
    }

    private static void assertRight(TestDatabase db) {
        VIEWS.keySet().forEach(view -> {
            String query = "SELECT * FROM " + view + " ORDER BY ALL";
            assertThat(db.rows(query)).as(view).isEqualTo(db.rows(query + " SETTINGS view_read_mode = 'live'"));
        });
    }

    private static boolean areInMemory(TestDatabase db) {
        return VIEWS.keySet().stream().map(view -> db.engine("SELECT * FROM " + view)).toList().stream()
                .allMatch("memory"::equals);
    }

    private void warmUp(TestDatabase db) {
        change(db);
        TestDatabase.await("the views to be in memory", () -> areInMemory(db));
    }

    @Test
    void theyFollowScatteredChangesAndRefreshFromMemory() {
        try (TestDatabase db = open(Map.of())) {
            warmUp(db);
            assertThat(db.rows("SELECT views, keys FROM system.arrangements WHERE table = 'sales'"))
                    .singleElement()
                    .asString()
                    .contains("default.by_zone", "default.by_buyer", "['buyer']");

            for (int round = 0; round < 3; round++) {
                change(db);
                long before = db.events("MemoryQuery");
                assertRight(db);
                assertThat(db.events("MemoryQuery")).isEqualTo(before + VIEWS.size());
            }
            for (String view : VIEWS.keySet()) {
                assertThat(db.rows("EXPLAIN REFRESH " + view)).contains("Engine: memory");
                assertThat(db.refresh(view)).startsWith("Incremental");
            }

            db.restart();
            assertThat(db.rows("SELECT count() FROM system.arrangements")).containsExactly("0");
            assertRight(db);
        }
    }

    @Test
    void aRefreshDoesNotRebuildWhatReadersHaveInMemory() {
        try (TestDatabase db = open(Map.of())) {
            warmUp(db);
            // Each change is small enough for memory to follow, and together they cost more than a rebuild.
            for (int round = 0; round < 12; round++) {
                db.execute("UPDATE sales SET price = price + 1 WHERE buyer % 25 = " + round);
                TestDatabase.await("memory", () -> "memory".equals(db.engine("SELECT max(spent) FROM by_buyer")));
            }
            assertThat(db.rows("EXPLAIN REFRESH by_buyer").get(0)).contains("Incremental");
            db.execute("SYSTEM DROP ARRANGEMENTS");
            assertThat(db.rows("EXPLAIN REFRESH by_buyer").get(0)).contains("a rebuild is cheaper");
        }
    }

    @Test
    void aQueryOnTheTableIsAnsweredThereToo() {
        try (TestDatabase db = open(Map.of())) {
            warmUp(db);
            String query = "SELECT kind, sumIf(price, at % 4000 < 9), count() FROM sales GROUP BY kind ORDER BY kind";

            assertThat(db.engine(query)).isEqualTo("memory");
            assertThat(db.rows(query)).isEqualTo(db.rows(query + " SETTINGS enable_materialized_view_rewrite = 0"));
        }
    }

    @Test
    void aBudgetThatIsTooSmallIsKeptAndCostsOnlyTime() {
        long budget = 1_500_000;
        try (TestDatabase db = open(Map.of("max_view_memory_usage", Long.toString(budget)))) {
            for (int round = 0; round < 5; round++) {
                change(db);
                assertRight(db);
                assertThat(((Number) db.value(BYTES)).longValue()).isLessThanOrEqualTo(budget);
                db.refresh(round % 2 == 0 ? "by_zone" : "by_buyer");
            }
            assertThat(areInMemory(db)).isFalse();
        }
    }

    @Test
    void whatIsDroppedLeavesMemory() {
        try (TestDatabase db = open(Map.of())) {
            warmUp(db);

            db.execute("DROP VIEW by_zone", "DROP TABLE buyers");
            assertThat(db.rows("SELECT DISTINCT table FROM system.arrangements"))
                    .containsExactlyInAnyOrder("sales", "cube", "by_buyer");
        }
    }

    @Test
    void aUserSeesOnlyTheArrangementsOfWhatTheyMayRead() {
        try (TestDatabase db = open(Map.of())) {
            warmUp(db);
            db.execute("CREATE USER ann IDENTIFIED WITH no_password", "GRANT SELECT ON cube TO ann");

            try (Session ann = db.login("ann", "")) {
                assertThat(ann.execute("SELECT DISTINCT table FROM system.arrangements"))
                        .hasToString("cube\n");
            }
        }
    }
}
