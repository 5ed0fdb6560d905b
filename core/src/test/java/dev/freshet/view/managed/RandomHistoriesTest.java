package dev.freshet.view.managed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.RandomChanges;
import dev.freshet.testing.TestDatabase;
import dev.freshet.testing.ViewShape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever happens to a table, its views equal their queries. Reads are forced to be Hybrid and refreshes Incremental. For
 * a longer search, run with {@code -Dfreshet.histories=100}.
 */
class RandomHistoriesTest {
    private static final Map<String, String> FORCED =
            Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental");
    private static final int STEPS = 12;

    /** What the test knows of a view's storage, which decides the paths that it must take. */
    private enum Storage {
        CURRENT("Fresh", "NoChange"),
        BEHIND("Hybrid", "Incremental"),
        CUT("Live", "Full");

        final String read;
        final String refresh;

        Storage(String read, String refresh) {
            this.read = read;
            this.refresh = refresh;
        }
    }

    @TempDir
    Path folder;

    private TestDatabase db;
    private final Map<ViewShape, Storage> views = new LinkedHashMap<>();
    private final Set<String> pathsTaken = new HashSet<>();
    private final List<String> history = new ArrayList<>();

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("freshet.histories", 2));
    }

    @BeforeEach
    void open() {
        db = new TestDatabase(folder, FORCED);
        db.execute(RandomChanges.CREATE_TABLE);
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyShapeEqualsItsQuery(long seed) {
        Random random = new Random(seed);
        RandomChanges changes = new RandomChanges(seed);
        change(changes.insert(30));
        create(ViewShape.INCREMENTAL);

        List<Runnable> upkeep = List.of(
                () -> {
                    change(changes.insert(1));
                    run("TRUNCATE TABLE t");
                    views.replaceAll((view, storage) -> Storage.CUT);
                    checkAll();
                    change(changes.insert(20));
                },
                () -> {
                    change("DELETE FROM t WHERE 1");
                    checkAll();
                    refreshSome(random);
                    change(changes.insert(20));
                },
                () -> run("OPTIMIZE TABLE t FINAL"),
                () -> views.keySet().forEach(view -> run("OPTIMIZE TABLE " + view.name())),
                () -> {
                    history.add("-- restart");
                    db.restart();
                });
        List<Runnable> steps = new ArrayList<>(upkeep);
        steps.addAll(Collections.nCopies(STEPS - upkeep.size(), () -> {}));
        Collections.shuffle(steps, random);
        for (Runnable step : steps) {
            for (int i = random.nextInt(3); i >= 0; i--) {
                change(changes.next());
            }
            step.run();
            checkAll();
            refreshSome(random);
        }
        finish(changes.insert(5), "DELETE FROM t WHERE id % 2 = 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SummingMergeTree", "ReplacingMergeTree"})
    void soDoViewsOnATableThatMerges(String engine) {
        db.execute("DROP TABLE t", RandomChanges.CREATE_TABLE.replace("MergeTree", engine), "SYSTEM STOP MERGES t");
        Random random = new Random(1);
        RandomChanges changes = new RandomChanges(engine.length());
        change(changes.insert(30));
        create(List.of(
                new ViewShape("stored", "SELECT shop, count(), sum(price), max(qty) FROM t GROUP BY shop"),
                new ViewShape("merged", "SELECT * FROM t FINAL"),
                new ViewShape("totals", "SELECT city, count(), sum(price), min(weight) FROM t FINAL GROUP BY city")));
        for (int step = 0; step < STEPS; step++) {
            change(changes.next());
            change(random.nextInt(3) == 0 ? "OPTIMIZE TABLE t FINAL" : changes.insert(4));
            checkAll();
            refreshSome(random);
        }
        finish(changes.insert(5), "DELETE FROM t WHERE id % 2 = 0");
    }

    /** Past 10,000 stored groups a read joins to find the touched ones, and past 5,000 stale ones it gives up their ranges. */
    @Test
    void soDoViewsWithVeryManyGroups() {
        change("""
                INSERT INTO t (id, ts, floor, qty, price, weight)
                SELECT intDiv(number, 2), toDateTime('2025-03-01 00:00:00') + number * 30, nullIf(number % 3, 2), number % 11,
                    number % 7, number % 5 + 1
                FROM numbers(44000)""");
        create(List.of(
                new ViewShape("sums", "SELECT id, floor, count(), sum(price) FROM t GROUP BY id, floor"),
                new ViewShape(
                        "peaks", "SELECT toStartOfMinute(ts) AS minute, max(qty), sum(weight) FROM t GROUP BY minute"),
                new ViewShape("buyers", "SELECT floor, uniqExact(id) FROM t GROUP BY floor")));
        Random random = new Random(1);
        RandomChanges changes = new RandomChanges(1);
        for (String statement : List.of(
                changes.insert(20),
                "DELETE FROM t WHERE id % 500 = 3",
                "UPDATE t SET floor = NULL, ts = ts + 60 WHERE id % 70 = 1",
                "DELETE FROM t WHERE qty > 8")) {
            change(statement);
            checkAll();
            refreshSome(random);
        }
        finish(changes.insert(5), "DELETE FROM t WHERE id < 10");
    }

    private void create(List<ViewShape> shapes) {
        for (ViewShape view : shapes) {
            db.stoppedView(view.name(), view.definition());
            views.put(view, Storage.CURRENT);
        }
    }

    private void run(String statement) {
        history.add(statement);
        db.execute(statement);
    }

    /** A statement that matches no row is no change. Any other leaves rows of a new version, or fewer rows. */
    private void change(String statement) {
        String stamp = "SELECT pending_rows FROM system.materialized_views ORDER BY view LIMIT 1";
        List<String> before = db.rows(stamp);
        run(statement);
        if (!db.rows(stamp).equals(before)) {
            views.replaceAll((view, storage) -> storage == Storage.CUT ? storage : Storage.BEHIND);
        }
    }

    private void checkAll() {
        views.keySet().forEach(this::check);
    }

    private void check(ViewShape view) {
        Storage storage = views.get(view);
        // EXPLAIN costs as much as a read, so it is asked once for each path.
        if (pathsTaken.add(view.name() + " " + storage.read)) {
            assertThat(db.readPath(view.name())).as(() -> story(view)).startsWith(storage.read);
        }
        assertThat(sorted("SELECT * FROM " + view.name())).as(() -> story(view)).isEqualTo(sorted(view.query()));
    }

    private List<String> sorted(String query) {
        return db.rows(query).stream().sorted().toList();
    }

    private void refreshSome(Random random) {
        views.keySet().stream().filter(view -> random.nextInt(3) == 0).toList().forEach(this::refresh);
    }

    private void refresh(ViewShape view) {
        history.add("REFRESH MATERIALIZED VIEW " + view.name());
        Storage storage = views.put(view, Storage.CURRENT);
        assertThat(db.refresh(view.name())).as(() -> story(view)).startsWith(storage.refresh);
        pathsTaken.add(view.name() + " " + storage.refresh);
    }

    /** Ends with an insert and a delete that each view has to read and then apply, whatever the history left out. */
    private void finish(String insert, String delete) {
        List<ViewShape> all = List.copyOf(views.keySet());
        all.stream().filter(view -> views.get(view) == Storage.CUT).forEach(this::refresh);
        change(insert);
        change(delete);
        for (ViewShape view : all) {
            check(view);
            refresh(view);
            check(view);
            assertThat(pathsTaken)
                    .contains(view.name() + " Hybrid", view.name() + " Incremental", view.name() + " Fresh");
        }
    }

    private String story(ViewShape view) {
        return "%s after:\n%s\n".formatted(view.query(), String.join(";\n", history));
    }
}
