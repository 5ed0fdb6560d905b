package dev.freshet.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.access.Definer;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.sql.tree.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlotsTest {
    private static final Instant CREATED = Instant.parse("2026-12-25T10:24:24Z");

    private static RefreshClause clause(String schedule) {
        String sql = "CREATE MATERIALIZED VIEW v REFRESH " + schedule + " ENGINE = Memory AS SELECT 1";
        return ((Statement.CreateMaterializedView) Parser.command(sql).statement()).refresh();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            EVERY 90 MINUTE                              | 2026-12-25T10:30:00Z
            EVERY 7 HOUR                                 | 2026-12-25T16:00:00Z
            EVERY 9 DAY                                  | 2026-12-27T00:00:00Z
            EVERY 2 WEEK OFFSET 5 DAY 15 HOUR 10 MINUTE  | 2027-01-02T15:10:00Z
            EVERY 5 MONTH                                | 2027-02-01T00:00:00Z
            EVERY 1 QUARTER                              | 2027-01-01T00:00:00Z
            EVERY 1 YEAR OFFSET 11 MONTH 25 DAY          | 2026-12-26T00:00:00Z
            AFTER 1 MONTH 1 DAY                          | 2027-01-26T10:24:24Z
            EVERY 1 HOUR                                 | 2026-12-25T11:00:00Z
            """)
    void theNextRun(String schedule, Instant next) {
        RefreshableView view = (RefreshableView) ViewDefinition.of(
                1,
                Parser.command("CREATE MATERIALIZED VIEW v REFRESH " + schedule + " ENGINE = Memory AS SELECT 1")
                        .statement(),
                "default",
                query -> new StoredQuery(
                        query, "default", Map.of(), Definer.DEFAULT, List.of("1"), new TreeSet<>(), Map.of()));

        assertThat(new ScheduledView(view, Timing.skippingFirstRun(CREATED.toEpochMilli())).due())
                .isEqualTo(next.toEpochMilli());
    }

    @Test
    void aMonthKeepsTheDistanceFromItsStart() {
        assertThat(clause("AFTER 1 MONTH").period().after(Instant.parse("2027-01-31T00:00:00Z")))
                .isEqualTo("2027-03-03T00:00:00Z");
    }

    @ParameterizedTest
    @CsvSource({"90 MINUTES, 1 HOUR 30 MINUTE", "9 DAY, 1 WEEK 2 DAY", "1 QUARTER, 3 MONTH", "14 months, 1 YEAR 2 MONTH"
    })
    void spansAreNormalized(String written, String stored) {
        assertThat(clause("AFTER " + written).period()).hasToString(stored);
    }
}
