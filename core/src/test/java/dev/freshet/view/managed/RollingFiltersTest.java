package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views with a filter on the clock stay exact as time passes, with no refresh. */
class RollingFiltersTest {
    private final FrozenClock clock = new FrozenClock("2025-03-31T23:00:00Z");
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"), clock);
        db.execute(
                "CREATE TABLE sales (id UInt32, ts DateTime, day Date DEFAULT toDate(ts), shop UInt8, cents UInt32) ORDER BY id",
                "INSERT INTO sales (id, ts, shop, cents) SELECT number, toDateTime('2025-02-20 00:30:00') + number * 5400, number % 7, number % 101 FROM numbers(700)",
                "CREATE TABLE shops (shop UInt8, city String) ORDER BY shop",
                "INSERT INTO shops SELECT number, toString(number % 3) FROM numbers(9)");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"day >= today() - 3", "day = yesterday()", "ts >= today()", "ts < toStartOfDay(now())"})
    void theDayBeginsInTheViewsOwnZone(String condition) {
        String query = "SELECT count() FROM sales WHERE %s SETTINGS session_timezone = 'Pacific/Kiritimati'"
                .formatted(condition);
        db.stoppedView("v", "AS " + query);
        for (int hours = 0; hours < 24; hours += 8) {
            assertThat(db.rows("SELECT * FROM v")).isEqualTo(db.rows(query + ", view_read_mode = 'live'"));
            clock.advance(Duration.ofHours(8));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT day, sum(cents) FROM sales WHERE day >= today() - 29 GROUP BY day",
                "SELECT shop, count(), avg(cents), max(cents), uniqExact(cents), median(cents), argMin(id, ts) FROM sales WHERE day >= today() - 29 GROUP BY shop",
                "SELECT count(), min(ts) FROM sales WHERE day = yesterday()",
                "SELECT id FROM sales WHERE ts BETWEEN now() - INTERVAL 1 DAY AND now() AND cents > 3",
                "SELECT shop, sum(cents) AS total FROM sales WHERE ts >= today() - 6 GROUP BY shop ORDER BY total DESC, shop LIMIT 3",
                "SELECT city, sum(cents) FROM sales JOIN shops USING shop WHERE toDate(ts) > today() - 7 GROUP BY city",
                "SELECT shop, count(id) FROM shops LEFT JOIN (SELECT * FROM sales WHERE day = today() AND cents < 90) AS s USING shop WHERE id % 2 = 0 GROUP BY shop",
                "SELECT id FROM sales WHERE cents > (SELECT avg(cents) FROM sales WHERE day = today())"
            })
    void midnightNeedsNoRefresh(String query) {
        db.stoppedView("v", "AS " + query);
        db.stoppedView("above", "AS SELECT count() FROM v");
        List<String> evening = db.rows("SELECT * FROM v ORDER BY ALL");
        db.assertEqualsQuery("v", query);

        clock.advance(Duration.ofHours(2));

        assertThat(db.readPath("v")).startsWith("Fresh");
        assertThat(db.rows("SELECT * FROM v ORDER BY ALL")).isNotEqualTo(evening);
        db.assertEqualsQuery("v", query);

        db.execute("DELETE FROM sales WHERE id % 5 = 0", "UPDATE sales SET cents = 7 WHERE id % 9 = 0");
        clock.advance(Duration.ofHours(23));

        assertThat(db.readPath("v")).startsWith("Hybrid");
        db.assertEqualsQuery("v", query);
        db.assertEqualsQuery("above", "SELECT count() FROM v");
        clock.advance(Duration.ofSeconds(1));
        assertThat(db.refresh("v")).startsWith("Incremental");
        db.assertEqualsQuery("v", query);
    }

    @ParameterizedTest
    @ValueSource(strings = {"day >= today() - 29", "ts >= today() - 29"})
    void theHiddenKeyIsTheDay(String filter) {
        db.stoppedView("v", "AS SELECT sum(cents) FROM sales WHERE " + filter);

        assertThat(db.value("SELECT stored_rows FROM system.materialized_views"))
                .isEqualTo(db.value("SELECT uniqExact(day) FROM sales"));
    }
}
