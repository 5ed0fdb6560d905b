package dev.freshet.engine.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.context.Cancellation;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An engine that was given up may hold wrong values in memory, so the next must never share its instance. */
class ReopeningTest {
    private static final int READERS = 8;

    @TempDir
    Path folder;

    private Engine open() {
        return new Engine(folder.resolve("data.duckdb"), folder.resolve("spill"), 1L << 30);
    }

    @Test
    void noConnectionOutlivesTheCloseHoweverManyAreBeingOpened() throws InterruptedException {
        for (int round = 0; round < 20; round++) {
            Engine engine = open();
            // It lasts as long as the instance, so a second one of that name would fail.
            engine.execute("ATTACH ':memory:' AS marker");
            CountDownLatch busy = new CountDownLatch(READERS);
            List<CompletableFuture<ErrorCode>> readers = Stream.generate(() ->
                            CompletableFuture.supplyAsync(() -> read(engine, busy), work -> new Thread(work).start()))
                    .limit(READERS)
                    .toList();
            busy.await();

            engine.giveUp();
            engine.close();

            assertThat(readers).map(CompletableFuture::join).containsOnly(ErrorCode.ABORTED);
        }
    }

    private static ErrorCode read(Engine engine, CountDownLatch busy) {
        while (true) {
            try (Transaction transaction = engine.begin(new Cancellation())) {
                transaction.execute("SELECT 1");
                engine.execute("SELECT 1");
            } catch (QueryException failure) {
                return failure.code();
            } finally {
                busy.countDown();
            }
        }
    }

    @Test
    void anInstanceThatLivesOnIsRefusedUntilItEnds() {
        try (Engine earlier = open()) {
            earlier.execute("ATTACH ':memory:' AS marker");

            assertThatThrownBy(this::open).hasMessageEndingWith("(ABORTED)");
        }
        try (Engine later = open()) {
            later.execute("ATTACH ':memory:' AS marker");
        }
    }

    @Test
    void aConnectionOnWhichAStatementFailedServesNoOther() {
        try (Engine engine = open()) {
            try (Transaction first = engine.begin(new Cancellation())) {
                first.execute("CREATE TEMPORARY TABLE claimed (n INTEGER)");
                first.commit();
            }
            try (Transaction failing = engine.begin(new Cancellation())) {
                assertThatThrownBy(() -> failing.execute("CREATE TEMPORARY TABLE claimed (n INTEGER)"))
                        .cause()
                        .hasMessageContaining("already exists");
            }

            try (Transaction next = engine.begin(new Cancellation())) {
                next.execute("CREATE TEMPORARY TABLE claimed (n INTEGER)");
            }
        }
    }
}
