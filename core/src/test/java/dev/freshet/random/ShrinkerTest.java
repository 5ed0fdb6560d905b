package dev.freshet.random;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShrinkerTest {
    @Test
    void keepsOnlyWhatTheFailureNeeds() {
        Scenario scenario = Scenario.generate(1, new Tally());

        Failure small = Shrinker.shrink(scenario, pretendTrial(scenario).get(0), ShrinkerTest::pretendTrial);

        assertThat(small.script()).hasSize(2);
        assertThat(small.script().get(0)).startsWith("INSERT INTO a VALUES (").doesNotContain("), (");
        assertThat(small.script().get(1)).matches("CREATE MATERIALIZED VIEW v1 AS SELECT \\* FROM \\w AS q( FINAL)?");
    }

    /** Fails as long as a row goes into one table and the first view is made. */
    private static List<Failure> pretendTrial(Scenario scenario) {
        List<String> script = scenario.steps().stream()
                .map(step -> step.action() == Step.Action.CREATE
                        ? ((Named) step.subject()).create()
                        : step.subject().sql())
                .toList();
        boolean fails = Stream.of("INSERT INTO a VALUES", "CREATE MATERIALIZED VIEW v1 ")
                .allMatch(needed -> script.stream().anyMatch(statement -> statement.startsWith(needed)));
        return fails ? List.of(new Failure(Failure.Symptom.WRONG_READ, "v1", "", script)) : List.of();
    }
}
