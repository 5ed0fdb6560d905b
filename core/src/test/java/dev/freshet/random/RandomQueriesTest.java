package dev.freshet.random;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** A seeded slice of the {@link Search}, whose properties make it longer. */
class RandomQueriesTest {
    @Test
    void everyViewAndRewriteEqualsItsQuery() {
        Tally tally = new Tally();

        assertThat(new Search(tally).run()).isEmpty();

        // A search that skips its queries, or never reaches these paths, would pass whatever the product did.
        assertThat(tally.get(Tally.SKIPPED)).isLessThanOrEqualTo(tally.get(Tally.PAIRS) / 10);
        assertThat(tally.get("reads Hybrid")).isPositive();
        assertThat(tally.get("refreshes Incremental")).isPositive();
        for (String memory : List.of("ON", "DROPPED")) {
            assertThat(tally.get("memory " + memory + ", Engine: memory")).isPositive();
            assertThat(tally.get("memory " + memory + ", refreshes from it")).isPositive();
        }
        assertThat(tally.get("memory OFF, Engine: memory") + tally.get("memory OFF, refreshes from it"))
                .isZero();
    }
}
