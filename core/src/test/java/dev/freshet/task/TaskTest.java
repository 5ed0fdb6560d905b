package dev.freshet.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TaskTest {
    private static final Duration DELAY = Duration.ofMillis(1);

    private final Tasks tasks = new Tasks();
    private final AtomicInteger runs = new AtomicInteger();

    @AfterEach
    void close() {
        tasks.close();
    }

    @Test
    void aTaskRunsAtTheStartAndThenOnlyWhenItIsWoken() {
        Task sleeper = tasks.add("Sleeping", DELAY, runs::incrementAndGet);
        AtomicInteger ticks = new AtomicInteger();
        Task other = tasks.add("Ticking", DELAY, ticks::incrementAndGet);
        tasks.start();
        TestDatabase.await("the first run", () -> runs.get() == 1);

        TestDatabase.await("many runs of another task", () -> {
            other.wake();
            return ticks.get() > 10;
        });
        assertThat(runs).hasValue(1);

        sleeper.wake();
        TestDatabase.await("the second run", () -> runs.get() == 2);
    }

    @Test
    void aStepThatFailsIsTriedAgainUnasked() {
        tasks.add("Failing on purpose", DELAY, () -> {
            if (runs.incrementAndGet() < 3) {
                throw new IllegalStateException("not yet");
            }
        });
        tasks.start();

        TestDatabase.await("the third attempt", () -> runs.get() == 3);
    }

    @Test
    void anObjectHasOneJobAtATimeAndClosingWaitsForIt() {
        Semaphore gate = new Semaphore(0);
        Task task = tasks.add("Working", DELAY, () -> {});
        tasks.onClose(gate::release);
        tasks.start();
        Runnable job = () -> {
            gate.acquireUninterruptibly();
            runs.incrementAndGet();
        };

        task.startJob(1, "one", Duration.ZERO, job);
        task.startJob(1, "one", Duration.ZERO, job);
        assertThat(task.hasJob(1)).isTrue();
        tasks.close();

        assertThat(runs).hasValue(1);
        assertThat(task.hasJob(1)).isFalse();
    }
}
