package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.freshet.access.AllowedHosts;
import dev.freshet.iceberg.client.IcebergAddress;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.storage.folder.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Refreshable views that write to an Iceberg table. */
class TargetTest extends LakeFixture {
    private static final String HISTORY = """
            SELECT operation, summary['added-records'], summary['total-records'], summary['clickhouse.refresh-cursor'] != ''
            FROM system.iceberg_history WHERE table = 'target' ORDER BY made_current_at""";

    private OtherEngine other;

    @BeforeEach
    void createTables() {
        other = new OtherEngine(lake("target")).create(2);
        execute("""
                SET allow_insert_into_iceberg = 1;
                CREATE TABLE source (id Int64) ORDER BY id; INSERT INTO source SELECT number FROM numbers(4);
                CREATE TABLE target ENGINE = IcebergLocal('target', 'Parquet')""");
    }

    private void view(String name, String mode, String query) {
        execute("CREATE MATERIALIZED VIEW %s REFRESH EVERY 10 YEAR SETTINGS refresh_retries = 0 %s TO target EMPTY %s"
                .formatted(name, mode, query));
    }

    private void copy() {
        view("copy", "APPEND INCREMENTAL", "AS SELECT id FROM source");
        refresh("copy");
    }

    private String ids() {
        return rows("SELECT arraySort(groupArray(id)) FROM target").get(0);
    }

    /** Leaves the database as a crash between the commit to the target and its own would. */
    private void forgetting(String script) throws IOException {
        close();
        Path kept = Files.createDirectories(folder.resolve("kept"));
        try (Stream<Path> files = Files.list(folder.resolve("db"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.copy(file, kept.resolve(file.getFileName()));
            }
        }
        open();
        execute(script);
        close();
        Folders.delete(folder.resolve("db"));
        Files.move(kept, folder.resolve("db"));
        open();
    }

    @Test
    void fourRowsAndThenThree() {
        copy();
        restart();
        execute("INSERT INTO source VALUES (4), (5), (6); SYSTEM REFRESH VIEW copy; SYSTEM WAIT VIEW copy");
        assertThat(refresh("copy")).isEqualTo("NoChange");

        assertThat(rows(HISTORY)).containsExactly("APPEND\t4\t4\t1", "APPEND\t3\t7\t1");
        assertThat(rows("SELECT parent_id FROM system.iceberg_history ORDER BY made_current_at LIMIT 1"))
                .containsExactly("18446744073709551615");
        assertThat(ids()).isEqualTo("[0,1,2,3,4,5,6]");
        assertThat(failure("CREATE MATERIALIZED VIEW another REFRESH EVERY 1 DAY APPEND TO target AS SELECT 1 AS id"))
                .contains("allow_insert_into_iceberg");
    }

    @Test
    void aCursorMovesWithoutRows() {
        view("large", "APPEND INCREMENTAL", "AS SELECT id FROM source WHERE id > 9");
        view("none", "APPEND", "AS SELECT id FROM source WHERE id > 99");
        Stream.of("large", "large", "none").forEach(this::refresh);

        assertThat(rows(HISTORY)).containsExactly("APPEND\t\t0\t1");
    }

    @Test
    void aCommitThatTheDatabaseNeverLearntOfIsNotRepeated() throws IOException {
        copy();
        view("count", "APPEND", "AS SELECT 100 + count() AS id FROM source");
        execute("REFRESH MATERIALIZED VIEW count; INSERT INTO source VALUES (4)");

        forgetting("REFRESH MATERIALIZED VIEW copy; REFRESH MATERIALIZED VIEW count");
        execute("INSERT INTO source VALUES (5); REFRESH MATERIALIZED VIEW copy; REFRESH MATERIALIZED VIEW count");

        assertThat(ids()).isEqualTo("[0,1,2,3,4,5,104,105]");
    }

    @Test
    void aTargetThatIsAheadOfTheSourceIsNoticed() throws IOException {
        copy();

        forgetting("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");

        assertThat(failure("REFRESH MATERIALIZED VIEW copy")).contains("that this database lacks");
    }

    @Test
    void aFailedCommitIsMadeGoodByTheNextRun() throws IOException {
        copy();
        execute("INSERT INTO source VALUES (4)");
        Files.move(lake("target/data"), lake("aside"));
        Files.createFile(lake("target/data"));

        assertThat(failure("REFRESH MATERIALIZED VIEW copy")).contains("target/data");
        Files.delete(lake("target/data"));
        Files.move(lake("aside"), lake("target/data"));
        refresh("copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,4]");
    }

    @Test
    void otherWritersAndViewsHideNoCursor() {
        copy();
        view("second", "APPEND INCREMENTAL", "AS SELECT id + 10 AS id FROM source");
        refresh("second");
        other.append(List.of(new OtherEngine.Row(99, 0, null)));
        other.compact();
        execute("INSERT INTO source VALUES (4)");
        Stream.of("copy", "second").forEach(this::refresh);

        assertThat(ids()).isEqualTo("[0,1,2,3,4,10,11,12,13,14,99]");
    }

    @Test
    void aNewSourceStartsFromZero() {
        copy();
        execute("DROP TABLE source; CREATE TABLE source (id Int64) ORDER BY id; INSERT INTO source VALUES (7)");
        refresh("copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,7]");
    }

    @Test
    void rowsThatARollbackTookComeAgain() {
        copy();
        execute("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");
        other.rollBack();
        refresh("copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,4]");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "detach attach rollback",
                "detach rollback attach",
                "rollback detach attach",
                "detach rollback run attach",
                "detach attach detach attach rollback",
                "detach attach run detach attach rollback",
                "detach attach run detach attach rollback rollback",
                "detach attach rollback run detach attach"
            })
    void attachedRowsComeAgainOnlyIfARollbackTookThem(String steps) {
        copy();
        execute("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");
        Stream.of(steps.split(" ", -1)).forEach(step -> {
            switch (step) {
                case "rollback" -> other.rollBack();
                case "run" -> refresh("copy");
                default -> execute("ALTER TABLE source " + step + " PARTITION tuple()");
            }
        });
        restart();
        refresh("copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,4]");
    }

    @Test
    void attachedRowsOfACommitThatTheDatabaseNeverLearntOfAreNotRepeated() throws IOException {
        copy();
        execute("INSERT INTO source VALUES (4)");
        forgetting("REFRESH MATERIALIZED VIEW copy");
        execute("ALTER TABLE source DETACH PARTITION tuple(); ALTER TABLE source ATTACH PARTITION tuple()");
        refresh("copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,4]");
    }

    @Test
    void expiryNeverStartsItOver() {
        copy();
        other.append(List.of(new OtherEngine.Row(98, 0, null)));
        other.expire();
        execute("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");
        assertThat(ids()).isEqualTo("[0,1,2,3,4,98]");

        other.append(List.of(new OtherEngine.Row(99, 0, null)));
        other.expire();
        other.table().properties().keySet().stream()
                .filter(key -> key.startsWith("freshet."))
                .forEach(key -> other.table().updateProperties().remove(key).commit());
        assertThat(failure("REFRESH MATERIALIZED VIEW copy")).contains("cursor of default.copy is gone");
    }

    @Test
    void aRunLosesToOneThatMovedTheCursorFirst() {
        try (IcebergClient client =
                new ApacheIceberg().connect(Path::of, folder, () -> Long.MAX_VALUE, AllowedHosts.parse("*"))) {
            IcebergAddress address = new IcebergAddress(
                    IcebergAddress.Home.ICEBERG_LOCAL, List.of(lake("target").toString()), Map.of());
            LoadedTable lake = (LoadedTable) client.open(address);
            Home home = new FolderHome(
                    address, new Storages(Path::of, folder, () -> Long.MAX_VALUE, AllowedHosts.parse("*")));
            StagedFiles files = new StagedFiles(address, home, home.load().current(), lake::describe, List.of());
            List<Integer> seen = new ArrayList<>();

            assertThatThrownBy(() -> files.commit(false, Map.of(), Map.of("a", "b"), ancestors -> {
                        seen.add(ancestors.size());
                        if (seen.size() == 1) {
                            other.append(List.of(new OtherEngine.Row(1, 0, null)));
                        }
                        return ancestors.isEmpty();
                    }))
                    .hasMessageContaining("cursor has moved");
            assertThat(seen).startsWith(0).endsWith(1);
            assertThat(other.table().snapshots()).hasSize(1);
        }
    }

    @Test
    void aReplacingViewOverwritesUnlessNothingChangedOrAGateFails() {
        view("whole", "", "EXPECT (count() < 6, max(id) < 50) AS SELECT id FROM source");
        assertThat(refresh("whole")).isEqualTo("Full");
        assertThat(refresh("whole")).isEqualTo("NoChange");
        other.append(List.of(new OtherEngine.Row(99, 0, null)));
        assertThat(refresh("whole")).isEqualTo("Full");
        execute("DELETE FROM source WHERE id = 0; REFRESH MATERIALIZED VIEW whole");
        assertThat(ids()).isEqualTo("[1,2,3]");
        assertThat(rows("CHECK VIEW whole").get(0)).startsWith("1\t3\t3");

        execute("INSERT INTO source VALUES (50)");
        assertThat(failure("REFRESH MATERIALIZED VIEW whole")).contains("max(id) < 50");
        assertThat(rows("SELECT count() FROM whole")).containsExactly("3");
    }

    @Test
    void aRefreshableViewReadsTheLatestSnapshot() {
        execute(
                "CREATE MATERIALIZED VIEW n REFRESH EVERY 10 YEAR ENGINE = Memory EMPTY AS SELECT count() AS n FROM target");
        refresh("n");
        assertThat(refresh("n")).isEqualTo("NoChange");
        other.append(List.of(new OtherEngine.Row(1, 0, null)));
        refresh("n");

        assertThat(rows("SELECT * FROM n")).containsExactly("1");
    }

    @Test
    void aHistoryThatWasWrittenAnewWithoutCursorsNeverStartsItOver() throws IOException {
        copy();
        other.append(List.of(new OtherEngine.Row(98, 0, 0L), new OtherEngine.Row(99, 0, 0L)));
        other.rewriteHistory(row -> row.id() == 99);
        restart();
        execute("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");
        assertThat(ids()).isEqualTo("[0,1,2,3,4,98]");
    }

    @Test
    void rowsThatARollbackTookComeAgainAfterAnExpiryToo() {
        copy();
        other.append(List.of(new OtherEngine.Row(99, 0, 0L)));
        other.expire();
        execute(
                "INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy; INSERT INTO source VALUES (5); REFRESH MATERIALIZED VIEW copy");
        other.rollBack();
        other.rollBack();
        refresh("copy");
        assertThat(ids()).isEqualTo("[0,1,2,3,4,5,99]");
    }

    @Test
    void theGatesOfAnIdleRunSeeNoRows() {
        view("gated", "APPEND INCREMENTAL", "EXPECT (count() < 5) AS SELECT id FROM source");
        execute("REFRESH MATERIALIZED VIEW gated; INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW gated");
        assertThat(refresh("gated")).isEqualTo("NoChange");
    }

    private void recreateTarget(int formatVersion) throws IOException {
        execute("DROP TABLE target");
        Folders.delete(lake("target"));
        other = new OtherEngine(lake("target")).create(formatVersion);
        execute("CREATE TABLE target ENGINE = IcebergLocal('target')");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void anExpiryThatClearsTheParentNeverStartsItOver(int formatVersion) throws IOException {
        recreateTarget(formatVersion);
        copy();
        other.append(List.of(new OtherEngine.Row(99, 0, null)));
        other.expire();
        other.edit(json -> ((ObjectNode) json.get("snapshots").get(0)).remove("parent-snapshot-id"));
        execute("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,4,99]");
    }

    @ParameterizedTest
    @CsvSource({"1, false", "1, true", "2, false", "2, true"})
    void aTableThatWasReplacedByItsOwnRowsGetsNoneAgain(int formatVersion, boolean expires) throws IOException {
        recreateTarget(formatVersion);
        copy();
        // REPLACE TABLE .. AS SELECT drops the main branch, and then appends to nothing.
        other.edit(json -> json.put("current-snapshot-id", -1).remove(List.of("refs", "snapshot-log")));
        other.append(IntStream.range(0, 4)
                .mapToObj(id -> new OtherEngine.Row(id, 0, null))
                .toList());
        if (expires) {
            other.expire();
        }
        execute("INSERT INTO source VALUES (4); REFRESH MATERIALIZED VIEW copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,4]");
    }

    @Test
    void aRollbackToBeforeTheFirstRunStartsItOverEvenOnceThatRunHasExpired() {
        other.append(List.of(new OtherEngine.Row(99, 0, null)));
        copy();
        other.rollBack();
        other.expire();
        refresh("copy");

        assertThat(ids()).isEqualTo("[0,1,2,3,99]");
    }
}
