package dev.freshet.view.lasting;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.RandomChanges;
import dev.freshet.testing.StreamReplica;
import dev.freshet.testing.TestDatabase;
import dev.freshet.testing.ViewShape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories with expiry, new queries, renames and partial restores. The model is another database without views or a TTL, which
 * keeps every row. For a longer search, run with {@code -Dfreshet.histories=100}.
 */
class LongLivesTest {
    private static final int ROUNDS = 2;

    @TempDir
    Path folder;

    private TestDatabase db;
    private TestDatabase model;
    private Random random;
    private RandomChanges changes;
    private final List<String> history = new ArrayList<>();

    /** What a restore brings back. Queries are written as for the model, where nothing is renamed. */
    private record Moment(String database, String table, String column, Map<String, String> queries) {}

    private Moment now = new Moment("d0", "t", "qty", Map.of());
    private final List<Moment> backups = new ArrayList<>();
    private StreamReplica replica;
    private int names;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("freshet.histories", 2));
    }

    @BeforeEach
    void open() {
        db = new TestDatabase(
                folder.resolve("db"), Map.of("view_read_mode", "hybrid", "view_refresh_mode", "incremental"));
        model = new TestDatabase(folder.resolve("model"));
        model.execute(
                RandomChanges.CREATE_TABLE,
                "CREATE TABLE expired AS t",
                "CREATE DATABASE every",
                "CREATE VIEW every.t AS SELECT * FROM default.t UNION ALL SELECT * FROM default.expired");
    }

    @AfterEach
    void close() {
        db.close();
        model.close();
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyViewEqualsItsQueryOnTheModel(long seed) {
        random = new Random(seed);
        changes = new RandomChanges(seed);
        run("CREATE DATABASE d0", "USE d0", RandomChanges.CREATE_TABLE);
        change(changes.insert(30));
        Map<String, String> queries = new TreeMap<>();
        for (ViewShape shape : ViewShape.INCREMENTAL) {
            boolean keeps = shape.query().matches("(?s).*(GROUP BY|DISTINCT|count\\().*");
            queries.put((keeps ? "kept_" : "live_") + shape.name(), shape.query());
        }
        queries.forEach((name, query) -> run("CREATE MATERIALIZED VIEW %s SETTINGS keep_expired_rows = %s AS %s"
                .formatted(name, name.startsWith("kept"), query)));
        run("CREATE MATERIALIZED VIEW above AS SELECT count(), max(total) FROM kept_thresholds", "SYSTEM STOP VIEWS");
        now = new Moment("d0", "t", "qty", queries);
        startStream();
        backUp();
        List<Runnable> kinds = List.of(
                this::expire,
                this::expire,
                this::modify,
                this::modify,
                this::renameTable,
                this::renameColumn,
                this::importRows,
                this::backUp,
                this::restoreDatabase,
                this::restoreTable,
                this::restart);
        for (int round = 0; round < ROUNDS; round++) {
            List<Runnable> steps = new ArrayList<>(kinds);
            Collections.shuffle(steps, random);
            for (Runnable step : steps) {
                change(random.nextBoolean() ? changes.next() : changes.insert(6));
                step.run();
                check(3);
            }
        }
        check(1);
    }

    private void run(String... statements) {
        history.addAll(List.of(statements));
        db.execute(statements);
    }

    private String renamed(String sql) {
        return sql.replaceAll("\\bt\\b", now.table).replaceAll("\\bqty\\b", now.column);
    }

    private void change(String statement) {
        model.execute(statement);
        run(renamed(statement));
    }

    private void expire() {
        String due = "id % 3 = " + random.nextInt(3);
        model.execute("INSERT INTO expired SELECT * FROM t WHERE " + due, "DELETE FROM t WHERE " + due);
        // The TTL goes again, or the background would apply it unknown to the model.
        run(renamed("ALTER TABLE t MODIFY TTL ts + 1 DELETE WHERE " + due), renamed("ALTER TABLE t REMOVE TTL"));
    }

    private void importRows() {
        String insert = changes.insert(4);
        model.execute(insert.replace("INTO t", "INTO expired"));
        run(renamed(insert.replace("VALUES", "SETTINGS insert_as_expired = 1 VALUES")));
    }

    private void modify() {
        Map<String, String> queries = new TreeMap<>(now.queries);
        queries.put(
                "kept_thresholds",
                queries.get("kept_thresholds").replaceFirst("total > -?\\d+", "total > " + (random.nextInt(12) - 3)));
        queries.put(
                "live_projection",
                ViewShape.INCREMENTAL
                        .get(random.nextInt(ViewShape.INCREMENTAL.size()))
                        .query());
        for (String view : List.of("kept_thresholds", "live_projection")) {
            run("ALTER MATERIALIZED VIEW %s MODIFY QUERY %s".formatted(view, renamed(queries.get(view))));
        }
        now = new Moment(now.database, now.table, now.column, queries);
    }

    private void renameTable() {
        String name = "t" + ++names;
        run("RENAME TABLE %s TO %s".formatted(now.table, name));
        now = new Moment(now.database, name, now.column, now.queries);
    }

    private void renameColumn() {
        String name = "qty" + ++names;
        run("ALTER TABLE %s RENAME COLUMN %s TO %s".formatted(now.table, now.column, name));
        now = new Moment(now.database, now.table, name, now.queries);
    }

    private String backup(int number) {
        return "File('%s')".formatted(folder.resolve("backup" + number));
    }

    private void backUp() {
        int number = backups.size();
        run("BACKUP DATABASE %s TO %s%s"
                .formatted(
                        now.database,
                        backup(number),
                        number == 0 ? "" : " SETTINGS base_backup = " + backup(number - 1)));
        List.of("t", "expired")
                .forEach(table -> model.execute("CREATE TABLE %1$s_%2$d CLONE AS %1$s".formatted(table, number)));
        backups.add(now);
    }

    /** The history goes on in the restored database, beside the one that it leaves. */
    private void restoreDatabase() {
        int number = random.nextInt(backups.size());
        Moment saved = backups.get(number);
        now = new Moment("d" + ++names, saved.table, saved.column, saved.queries);
        run(
                "RESTORE DATABASE %s AS %s FROM %s".formatted(saved.database, now.database, backup(number)),
                "USE " + now.database,
                "SYSTEM STOP VIEWS");
        for (String table : List.of("t", "expired")) {
            model.execute(
                    "TRUNCATE TABLE " + table, "INSERT INTO %1$s SELECT * FROM %1$s_%2$d".formatted(table, number));
        }
        startStream();
    }

    private void restoreTable() {
        int number = random.nextInt(backups.size());
        Moment saved = backups.get(number);
        run("RESTORE TABLE %s.%s AS %s.copy FROM %s"
                .formatted(saved.database, saved.table, now.database, backup(number)));
        assertThat(db.rows("SELECT * FROM copy"))
                .as(this::story)
                .containsExactlyInAnyOrderElementsOf(model.rows("SELECT * FROM t_" + number));
        run("DROP TABLE copy");
    }

    private void restart() {
        history.add("-- restart");
        db.restart();
        run("USE " + now.database);
    }

    private void startStream() {
        run("CREATE OR REPLACE STREAM changes ON VIEW kept_thresholds APPEND_ONLY = false");
        replica = new StreamReplica(
                statement -> {
                    try (Session session = db.newSession()) {
                        session.use(now.database);
                        return session.execute(statement);
                    }
                },
                "changes",
                "kept_thresholds");
    }

    /** Looks at about one view in so many. */
    private void check(int oneIn) {
        assertThat(db.rows(renamed("SELECT count(), sum(qty) FROM t")))
                .as(this::story)
                .isEqualTo(model.rows("SELECT count(), sum(qty) FROM t"));
        now.queries.forEach((view, query) -> {
            if (random.nextInt(oneIn) == 0) {
                check(view, view.startsWith("kept") ? query.replace("FROM t", "FROM every.t") : query);
            }
        });
        check(
                "above",
                "SELECT count(), max(total) FROM (%s)"
                        .formatted(now.queries.get("kept_thresholds").replace("FROM t", "FROM every.t")));
        if (random.nextInt(oneIn) == 0) {
            replica.assertFollows("kept_thresholds", Set.of("id", "total"), this::story);
        }
    }

    private void check(String view, String query) {
        if (random.nextBoolean()) {
            run("REFRESH MATERIALIZED VIEW " + view + (random.nextInt(4) == 0 ? " FULL" : ""));
        }
        assertThat(db.rows("SELECT * FROM " + view))
                .as(() -> view + " after " + story())
                .containsExactlyInAnyOrderElementsOf(model.rows(query));
    }

    private String story() {
        return String.join(";\n", history);
    }
}
