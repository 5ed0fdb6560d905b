package dev.freshet.iceberg;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.iceberg.OtherEngine.Row;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Managed views over a table that another engine writes. */
class SourceTest extends LakeFixture {
    private static final Map<String, String> VIEWS = new TreeMap<>(Map.of(
            "totals", "SELECT k, count() AS n, sum(v) AS total, max(v) AS most FROM %s GROUP BY k",
            "picked", "SELECT k, v FROM %s WHERE id %% 3 > 0",
            "joined",
                    "SELECT name, count() AS n, sum(v) AS total FROM %s AS t LEFT JOIN names ON t.k = names.k GROUP BY name",
            "ranked", "SELECT id, sum(v) OVER (PARTITION BY k ORDER BY id) AS running FROM %s"));

    private OtherEngine other;
    private long ids;

    private void start(int formatVersion) {
        other = new OtherEngine(lake("t")).create(formatVersion);
        execute("""
                SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental';
                CREATE TABLE t ENGINE = IcebergLocal('t');
                CREATE TABLE names ORDER BY k AS SELECT toInt32(number) AS k, toString(number % 2) AS name FROM numbers(3)""");
    }

    private void view(String name) {
        execute("CREATE MATERIALIZED VIEW %s AS %s; SYSTEM STOP VIEW %1$s; REFRESH MATERIALIZED VIEW %1$s"
                .formatted(name, VIEWS.get(name).formatted("t")));
    }

    private List<Row> newRows(int count) {
        return Stream.generate(() -> new Row(++ids, (int) (ids % 5), ids % 7 == 0 ? null : ids % 4))
                .limit(count)
                .toList();
    }

    /** Against the rows that the writer remembers, which never pass through the connector. */
    private void assertExact(String view) {
        String model = other.rows().stream()
                .map(row -> ", " + row)
                .collect(joining(
                        "",
                        "(SELECT * FROM values('id Int64, k Int32, v Nullable(Int64)', (0, 0, 0)",
                        ") WHERE id > 0)"));
        assertThat(rows("SELECT * FROM " + view))
                .as(view)
                .containsExactlyInAnyOrderElementsOf(rows(VIEWS.get(view).formatted(model)));
    }

    private void assertFollows(String readPath, String strategy) {
        assertThat(readPath("totals")).isEqualTo(readPath);
        assertExact("totals");
        assertThat(refresh("totals")).as(logged("totals", "reason")).isEqualTo(strategy);
        assertThat(readPath("totals")).isEqualTo("Fresh");
        assertExact("totals");
    }

    @Test
    void eachKindOfCommitHasItsReadAndItsRefresh() throws IOException {
        start(2);
        view("totals");
        other.append(newRows(20));
        assertFollows("Hybrid", "Incremental");
        other.mergeOnRead(row -> row.id() < 4);
        assertFollows("Hybrid", "Incremental");
        other.upsert(1, newRows(5));
        assertFollows("Hybrid", "Incremental");
        other.compact();
        assertFollows("Fresh", "NoChange");
        other.expire();
        restart();
        execute("SET view_read_mode = 'hybrid', view_refresh_mode = 'incremental'");
        assertFollows("Fresh", "NoChange");
        other.copyOnWrite(row -> row.id() == 9);
        assertFollows("Hybrid", "Incremental");
        other.append(newRows(2));
        other.expire();
        assertFollows("Live", "Full");
        assertThat(logged("totals", "reason")).contains("expiry of snapshots");

        other.table()
                .newDelete()
                .deleteFromRowFilter(org.apache.iceberg.expressions.Expressions.alwaysTrue())
                .commit();
        assertThat(refresh("totals")).isEqualTo("Incremental");
        assertThat(rows("SELECT * FROM totals")).isEmpty();
        other.rollBack();
        assertFollows("Live", "Full");
    }

    @Test
    void anAppendIsFollowedWithoutTheOldFiles() throws IOException {
        start(2);
        other.append(newRows(20));
        view("totals");
        other.compact();
        try (Stream<Path> files = Files.list(lake("t"))) {
            files.filter(Files::isRegularFile).forEach(WorkFiles::delete);
        }
        other.append(newRows(3));

        assertFollows("Hybrid", "Incremental");
        assertThat(logged("totals", "read_rows")).isEqualTo("3");
        assertThat(rows("SELECT sum(v) FROM t SETTINGS view_read_mode = 'hybrid'"))
                .isEqualTo(rows("SELECT sum(total) FROM totals"));
    }

    @Test
    void theBackgroundKeepsUp() {
        start(2);
        execute(
                "CREATE MATERIALIZED VIEW v SETTINGS target_lag = 0.1 AS SELECT count() AS n FROM t; REFRESH MATERIALIZED VIEW v");
        other.append(newRows(4));

        await(() -> rows("SELECT n FROM v SETTINGS view_read_mode = 'stored'").equals(List.of("4")));
    }

    @Test
    void aStreamOnTheViewGetsEachChangeOnce() {
        start(2);
        view("picked");
        execute("CREATE STREAM s ON VIEW picked APPEND_ONLY = false; CREATE TABLE seen (k Int32) ORDER BY k");
        other.append(newRows(3));

        execute("INSERT INTO seen SELECT k FROM s; INSERT INTO seen SELECT k FROM s");

        assertThat(rows("SELECT k FROM seen ORDER BY k")).containsExactly("1", "2");
    }

    @ParameterizedTest
    @CsvSource({"1, 2", "2, 2", "3, 3"})
    void randomHistoriesLeaveEveryViewExact(long seed, int formatVersion) throws IOException {
        Random random = new Random(seed);
        start(formatVersion);
        other.append(newRows(12));
        VIEWS.keySet().forEach(this::view);
        for (int step = 0; step < 14; step++) {
            int divisor = 3 + random.nextInt(5);
            int rest = random.nextInt(divisor);
            switch (other.rows().size() < 5 ? 0 : random.nextInt(8)) {
                case 0, 1 -> other.append(newRows(6));
                case 2 -> other.mergeOnRead(row -> row.id() % divisor == rest);
                case 3 -> other.copyOnWrite(row -> row.id() % divisor == rest);
                case 4 -> other.upsert(rest, newRows(5));
                case 5 -> other.dropOldestFile();
                case 6 -> other.compact();
                default -> execute("INSERT INTO names VALUES (%d, 'more')".formatted(rest));
            }
            for (String view : VIEWS.keySet()) {
                if (random.nextBoolean()) {
                    assertThat(refresh(view)).as(logged(view, "reason")).isNotEqualTo("Full");
                }
                assertExact(view);
            }
        }
    }

    @Test
    void aSnapshotThatKeepsItsIdAndLosesRowsIsNoticed() throws IOException {
        start(2);
        other.append(newRows(6));
        view("totals");
        other.rewriteHistory(row -> row.id() == 2);
        assertFollows("Live", "Full");
        other.rewriteHistory(row -> row.id() == 3);
        other.append(newRows(2));
        restart();
        assertFollows("Live", "Full");
    }

    @Test
    void aTagKeepsASnapshotButNotTheWayFromIt() {
        start(2);
        other.append(newRows(6));
        view("totals");
        other.table()
                .manageSnapshots()
                .createTag("kept", other.table().currentSnapshot().snapshotId())
                .commit();
        other.append(newRows(1));
        other.append(newRows(1));
        assertExact("totals");
        other.expire();
        assertFollows("Live", "Full");
    }

    @Test
    void aCompactionRepeatsNoRowInAStream() {
        start(2);
        other.append(newRows(3));
        view("picked");
        view("totals");
        assertThat(failure("CREATE STREAM s ON VIEW picked APPEND_ONLY = true"))
                .contains("append-only stream cannot follow");
        execute(
                "CREATE STREAM s ON VIEW picked APPEND_ONLY = false; CREATE STREAM groups ON VIEW totals APPEND_ONLY = true");
        other.compact();
        assertThat(rows("SELECT * FROM s")).isEmpty();
        other.append(newRows(1));
        assertThat(rows("SELECT sum(if(`change$action` = 'INSERT', 1, -1)) FROM s"))
                .containsExactly("1");
        assertThat(rows("SELECT k FROM groups")).containsExactly("4");
    }

    @Test
    void onlyAViewOfSingleRowsNeedsTheFilesFromBeforeACompaction() {
        start(2);
        other.append(newRows(6));
        view("totals");
        view("picked");
        other.compact();
        other.expire();
        other.append(newRows(2));
        assertThat(readPath("picked")).isEqualTo("Live");
        assertThat(refresh("picked")).isEqualTo("Full");
        assertThat(readPath("picked")).isEqualTo("Fresh");
        assertExact("picked");
        assertFollows("Hybrid", "Incremental");
    }
}
