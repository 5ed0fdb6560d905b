package dev.freshet.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Exact aggregates give the same results when their values do not fit in memory. */
class LargeAggregatesTest {
    private static String answer(String limit, String query) {
        try (Freshet freshet = Freshet.temporary(Map.of("max_server_memory_usage", limit));
                Session session = freshet.session()) {
            return session.execute(query).toString();
        }
    }

    @Test
    void quantilesSpill() {
        String query = """
                SELECT number % 2 AS k, quantiles(0, 0.37, 1)(v), quantileExactIf(0.29)(toDateTime(number), number < 200), medianIf(v, k = 1), count()
                FROM (SELECT number, sqrt(number * 7919 % 1000003) AS v FROM numbers(1500000)) GROUP BY k ORDER BY k""";

        assertThat(answer("120000000", query))
                .isEqualTo(answer("4000000000", query))
                .contains("750000");
    }
}
