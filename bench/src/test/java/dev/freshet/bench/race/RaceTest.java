package dev.freshet.bench.race;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.bench.harness.Database;
import dev.freshet.bench.harness.Sales;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RaceTest {
    private final List<String> queries = new ArrayList<>();

    @Test
    void noDatabaseGetsAQueryTwice() {
        Race race = new Race(database("a", "Hybrid", "1\n"), database("b", "", "1\n"));

        for (LaggingRead read : LaggingRead.values()) {
            read.run(race, new Sales(10_000));
        }

        assertThat(queries).isNotEmpty().doesNotHaveDuplicates();
    }

    @Test
    void answersThatDifferEndTheRace() {
        Race race = new Race(database("a", "Fresh", "1\n2\n"), database("b", "", "1\n3\n"));

        assertThatThrownBy(() -> FreshRead.run(race)).hasMessageContainingAll("differ", "row 2: 2", "row 2: 3");
    }

    @Test
    void anotherKindOfReadEndsTheRace() {
        Race race = new Race(database("a", "Freshet reads Live", "1\n"), database("b", "", "1\n"));

        assertThatThrownBy(() -> FreshRead.run(race)).hasMessageContaining("read is not Fresh");
    }

    private Database database(String name, String plan, String answer) {
        return sql -> {
            if (sql.startsWith("SELECT")) {
                queries.add(name + ": " + sql);
            }
            return sql.startsWith("EXPLAIN") ? plan : answer;
        };
    }
}
