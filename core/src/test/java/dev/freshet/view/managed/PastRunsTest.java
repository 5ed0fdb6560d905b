package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PastRunsTest {
    private final PastRuns runs = PastRuns.ofRefreshes();

    private void record(boolean byChange, double cost, long millis) {
        runs.record(byChange, cost, Duration.ofMillis(millis));
    }

    @Test
    void estimatesDecideUntilBothWaysWereTimed() {
        record(false, 1e6, 100);

        assertThat(runs.choose(1e3, 1e6).prefersChange()).isTrue();
        assertThat(runs.choose(2e6, 1e6).prefersChange()).isFalse();
    }

    @Test
    void aChangeThatProvedSlowGivesWayAndIsTriedAgainLater() {
        record(false, 1e6, 200);
        record(true, 1e3, 300);
        assertThat(runs.choose(1e3, 1e6).prefersChange())
                .as("after one cold run")
                .isTrue();

        record(true, 1e3, 300);
        assertThat(runs.choose(1e3, 1e6)).satisfies(verdict -> {
            assertThat(verdict.prefersChange()).isFalse();
            assertThat(verdict.reason()).endsWith("by past runs, 300 ms against 200 ms");
        });

        IntStream.range(0, 20).forEach(i -> record(false, 1e6, 200));
        assertThat(runs.choose(1e3, 1e6).prefersChange()).isTrue();
    }

    @Test
    void aChangeThatProvedQuickIsTakenAgainstItsEstimate() {
        record(false, 1e6, 5000);
        record(true, 9e5, 400);

        assertThat(runs.choose(2e6, 1e6).prefersChange()).isTrue();
    }

    @Test
    void aBusyMachineDoesNotTurnAReadOfATinyChangeLive() {
        PastRuns reads = PastRuns.ofReads();
        reads.record(false, 2e4, Duration.ofMillis(8));
        reads.record(true, 100, Duration.ofMillis(90));
        reads.record(true, 100, Duration.ofMillis(90));

        assertThat(reads.choose(100, 2e4).prefersChange()).isTrue();
        assertThat(reads.choose(1000, 2e4).prefersChange()).isFalse();
    }

    @Test
    void shortTimesDecideNothing() {
        record(false, 1e3, 5);
        record(true, 10, 30);
        record(true, 10, 30);

        assertThat(runs.choose(10, 1e3).prefersChange()).isTrue();
    }
}
