package dev.freshet.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What dictionaries, projections and users' functions do beyond ClickHouse: they follow their sources, and survive a restart. */
class DictionariesTest {
    private static final String BY_NAME =
            "SELECT dictGet('names', 'name', shop) AS name, sum(amount) AS total FROM sales GROUP BY name";

    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE shops ORDER BY id AS SELECT number AS id, toString(number % 3) AS name FROM numbers(100)",
                "CREATE TABLE sales ORDER BY shop AS SELECT number % 110 AS shop, number AS amount FROM numbers(20000)",
                "CREATE DICTIONARY names (id UInt64, name String DEFAULT '?') PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE shops)) LAYOUT(HASHED()) LIFETIME(300)");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void aManagedViewFollowsTheSourceOfItsDictionary() {
        db.execute("SET view_refresh_mode = 'incremental'");
        db.stoppedView("totals", "AS " + BY_NAME);

        for (String change : List.of(
                "UPDATE shops SET name = 'new' WHERE id = 4",
                "INSERT INTO shops VALUES (105, 'late')",
                "DELETE FROM shops WHERE id = 7",
                "INSERT INTO sales VALUES (105, 1)")) {
            db.execute(change);
            db.assertEqualsQuery("totals", BY_NAME);
            // On a busy machine the timing of earlier runs may favour a rebuild.
            assertThat(db.refresh("totals")).as(change).matches("(?!Full).*|.*by past runs.*");
            db.assertEqualsQuery("totals", BY_NAME);
        }
        db.restart();
        db.execute("UPDATE shops SET name = 'last' WHERE id = 5");
        assertThat(db.rows("SELECT name FROM totals ORDER BY name"))
                .containsExactly("0", "1", "2", "?", "last", "late", "new");
    }

    @Test
    void aViewFollowsADictionaryThatIsReplaced() {
        db.stoppedView("totals", "AS " + BY_NAME);
        db.execute(
                "CREATE OR REPLACE DICTIONARY names (id UInt64, name String DEFAULT '!') PRIMARY KEY id SOURCE(CLICKHOUSE(QUERY 'SELECT id, name FROM shops WHERE id = 1')) LAYOUT(FLAT()) LIFETIME(0)");

        assertThat(db.rows("SELECT name FROM totals ORDER BY name")).containsExactly("!", "1");
    }

    @Test
    void aSourceElsewhereIsRefusedByName() {
        assertThat(
                        db.failure(
                                "CREATE DICTIONARY far (id UInt64, name String) PRIMARY KEY id SOURCE(FILE(PATH 'a.csv' FORMAT 'CSV')) LAYOUT(FLAT()) LIFETIME(0)"))
                .hasMessageContaining("FILE")
                .hasMessageEndingWith("(NOT_IMPLEMENTED)");
    }

    @Test
    void aProjectionAnswersQueriesThroughChangesOfItsTable() {
        String query = "SELECT shop, sum(amount) FROM sales GROUP BY shop";
        db.execute(
                "ALTER TABLE sales ADD PROJECTION by_shop (SELECT shop, sum(amount) GROUP BY shop)",
                "ALTER TABLE sales MATERIALIZE PROJECTION by_shop");
        TestDatabase.await(
                "the projection", () -> db.rows("EXPLAIN " + query).toString().contains("by_shop"));

        db.execute(
                "DELETE FROM sales WHERE shop > 0",
                "ALTER TABLE sales ADD COLUMN note String",
                "RENAME TABLE sales TO sold");
        db.restart();

        assertThat(db.rows(query.replace("sales", "sold"))).containsExactly("0\t1811810");
        db.execute("DROP TABLE sold");
        assertThat(db.rows("SELECT count() FROM system.materialized_views")).containsExactly("0");
    }

    @Test
    void aViewKeepsTheFunctionThatItWasCreatedWith() {
        db.execute(
                "CREATE FUNCTION taxed AS x -> x * 2",
                "CREATE MATERIALIZED VIEW most AS SELECT max(taxed(amount)) AS n FROM sales",
                "CREATE OR REPLACE FUNCTION taxed AS x -> x * 3");
        db.restart();

        assertThat(db.rows("SELECT n, taxed(1) FROM most")).containsExactly("39998\t3");
    }
}
