package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Result;
import dev.freshet.Session;
import dev.freshet.testing.RandomChanges;
import dev.freshet.testing.TestDatabase;
import dev.freshet.testing.ViewShape;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views stay exact beside other writers, refreshes and DDL. */
class ConcurrentViewsTest {
    private static final String TOTALS =
            "SELECT shop, count() AS n, sum(qty) AS total, max(id) AS last FROM t GROUP BY shop";

    @TempDir
    Path folder;

    private TestDatabase db;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    @BeforeEach
    void open() {
        db = new TestDatabase(folder, Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
        db.execute(RandomChanges.CREATE_TABLE);
    }

    @AfterEach
    void close() {
        threads.shutdownNow();
        db.close();
    }

    /** Runs each of the main jobs once, and repeats the others until those are done. Each has a session of its own. */
    private void together(List<Consumer<Session>> main, List<Consumer<Session>> repeated) {
        CompletableFuture<Void> done = start(main);
        CompletableFuture<Void> others = start(repeated.stream()
                .<Consumer<Session>>map(job -> session -> {
                    do {
                        job.accept(session);
                    } while (!done.isDone());
                })
                .toList());
        CompletableFuture.allOf(done, others).orTimeout(5, TimeUnit.MINUTES).join();
    }

    private CompletableFuture<Void> start(List<Consumer<Session>> jobs) {
        return CompletableFuture.allOf(jobs.stream()
                .map(job -> CompletableFuture.runAsync(
                        () -> {
                            try (Session session = db.newSession()) {
                                job.accept(session);
                            }
                        },
                        threads))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** One statement, and so one snapshot, reads both the view and its table. */
    private static void assertExact(Session session, String view, String query) {
        Map<String, List<String>> sides = session.execute(
                        "SELECT 1, * FROM %s UNION ALL SELECT 2, * FROM (%s)".formatted(view, query))
                .toString()
                .lines()
                .sorted()
                .collect(Collectors.groupingBy(
                        row -> row.substring(0, 1), Collectors.mapping(row -> row.substring(2), Collectors.toList())));
        assertThat(sides.get("1")).as(query).isEqualTo(sides.get("2"));
    }

    private static Consumer<Session> writer(long seed) {
        return session -> {
            RandomChanges changes = new RandomChanges(seed);
            for (int i = 0; i < 30; i++) {
                session.execute(changes.next());
            }
        };
    }

    @Test
    void readersSeeExactViewsBesideWritersAndRefreshes() {
        List<ViewShape> views = ViewShape.INCREMENTAL.stream()
                .filter(view -> Set.of("projection", "exact_sums", "extremes", "distinct_counts")
                        .contains(view.name()))
                .toList();
        db.execute(new RandomChanges(0).insert(40));
        for (ViewShape view : views) {
            db.execute(
                    "CREATE MATERIALIZED VIEW %s SETTINGS target_lag = 0 AS %s".formatted(view.name(), view.query()),
                    "REFRESH MATERIALIZED VIEW " + view.name());
        }
        Consumer<Session> reader = session -> views.forEach(view -> assertExact(session, view.name(), view.query()));
        Consumer<Session> refresher =
                session -> views.forEach(view -> session.execute("REFRESH MATERIALIZED VIEW " + view.name()));

        together(List.of(writer(1), writer(2), writer(3)), List.of(reader, reader, refresher, refresher));

        together(List.of(refresher.andThen(reader)), List.of());
        assertThat(db.rows("SELECT exception FROM system.view_refresh_log WHERE exception != ''"))
                .isEmpty();
        assertThat(db.value("SELECT uniqExact(view) FROM system.view_refresh_log WHERE strategy = 'Incremental'"))
                .isEqualTo(BigInteger.valueOf(views.size()));
    }

    @Test
    void soTheyDoWhileTablesAreEmptiedAndRewritten() {
        db.execute("CREATE MATERIALIZED VIEW v SETTINGS target_lag = 0 AS " + TOTALS);

        together(
                List.of(writer(4), writer(5)),
                List.of(
                        session -> assertExact(session, "v", TOTALS),
                        session -> Stream.of("OPTIMIZE TABLE t", "OPTIMIZE TABLE t", "TRUNCATE TABLE t")
                                .forEach(session::execute),
                        session -> Stream.of(
                                        "REFRESH MATERIALIZED VIEW v",
                                        "OPTIMIZE TABLE v",
                                        "REFRESH MATERIALIZED VIEW v FULL")
                                .forEach(session::execute)));

        assertThat(db.rows("SELECT exception FROM system.view_refresh_log WHERE exception != ''"))
                .isEmpty();
    }

    @Test
    void aWriterSeesItsOwnRowsAndNoneIsLost() {
        int inserts = 25;
        List<String> shops = List.of("a", "b", "c");
        db.execute("CREATE MATERIALIZED VIEW v SETTINGS target_lag = 0 AS " + TOTALS);

        together(
                shops.stream()
                        .<Consumer<Session>>map(shop -> session -> {
                            for (int i = 1; i <= inserts; i++) {
                                session.execute(
                                        "INSERT INTO t (id, shop, qty) VALUES (%d, '%s', 2)".formatted(i, shop));
                                assertThat(session.execute("SELECT n, last FROM v WHERE shop = '%s'".formatted(shop)))
                                        .hasToString(i + "\t" + i + "\n");
                            }
                        })
                        .toList(),
                List.of(session -> session.execute("REFRESH MATERIALIZED VIEW v")));

        db.restart();
        assertThat(db.rows("SELECT * FROM v ORDER BY shop"))
                .containsExactly("a\t25\t50\t25", "b\t25\t50\t25", "c\t25\t50\t25");
    }

    /** Each view is the table's only one, so a writer that began before its CREATE keeps no removed rows for it. */
    @Test
    void aViewCreatedBesideWritersHasNoGapAndNoOverlap() {
        RandomChanges first = new RandomChanges(6);
        RandomChanges second = new RandomChanges(7);

        together(
                List.of(session -> {
                    for (int i = 0; i < 12; i++) {
                        session.execute("CREATE MATERIALIZED VIEW v AS " + TOTALS);
                        assertExact(session, "v", TOTALS);
                        session.execute("REFRESH MATERIALIZED VIEW v");
                        assertExact(session, "v", TOTALS);
                        session.execute("REFRESH MATERIALIZED VIEW v");
                        assertExact(session, "v", TOTALS);
                        session.execute("DROP VIEW v");
                    }
                }),
                List.of(session -> session.execute(first.insert(5)), session -> session.execute(second.next())));
    }

    /** The count in system.tables comes from the catalog, and the other from the rows. */
    @Test
    void aSnapshotPairsTheCatalogWithTheRowsOfTheSameCommit() {
        Consumer<Session> writer = session ->
                IntStream.range(0, 60).forEach(i -> session.execute("INSERT INTO t (id) VALUES (" + i + ")"));
        Consumer<Session> reader = session -> {
            Result counts =
                    session.execute("SELECT total_rows, (SELECT count() FROM t) FROM system.tables WHERE name = 't'");
            assertThat(counts.get(0, 0)).isEqualTo(counts.get(0, 1));
        };

        together(List.of(writer, writer), List.of(reader, reader, reader));
    }
}
