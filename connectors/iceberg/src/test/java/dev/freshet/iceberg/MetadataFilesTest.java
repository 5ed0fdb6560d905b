package dev.freshet.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which metadata file of a folder counts, and what becomes of the others. */
class MetadataFilesTest extends LakeFixture {
    private Path metadata(String name) {
        return lake("t/metadata/" + name + ".metadata.json");
    }

    @BeforeEach
    void createTable() {
        execute(
                "SET allow_insert_into_iceberg = 1; CREATE TABLE t (n Int64) ENGINE = IcebergLocal('t'); INSERT INTO t VALUES (1)");
    }

    @Test
    void aFolderWithTwoLinesOfMetadataIsRefused() throws IOException {
        execute("INSERT INTO t VALUES (2)");
        Files.move(metadata("v3"), lake("aside"));
        execute("INSERT INTO t VALUES (3)");
        Files.move(lake("aside"), metadata("00000-of-a-catalog"));

        assertThat(failure("SELECT * FROM t")).contains("two lines of metadata", "IcebergREST");
    }

    private void keepShortLog() {
        new OtherEngine(lake("t"))
                .table()
                .updateProperties()
                .set("write.metadata.previous-versions-max", "1")
                .commit();
    }

    @Test
    void aForkThatIsOlderThanTheLogIsRefused() throws IOException {
        keepShortLog();
        execute("INSERT INTO t VALUES (2)");
        Files.move(metadata("v4"), lake("aside"));
        execute("INSERT INTO t VALUES (3); INSERT INTO t VALUES (4); INSERT INTO t VALUES (5)");
        Files.move(lake("aside"), metadata("00000-of-a-catalog"));

        assertThat(failure("SELECT * FROM t")).contains("two lines of metadata");
        assertThat(failure("INSERT INTO t VALUES (6)")).contains("two lines of metadata");
    }

    @Test
    void aPredecessorThatIsOlderThanTheLogIsNoFork() throws IOException {
        keepShortLog();
        execute("INSERT INTO t VALUES (2)");
        Files.copy(metadata("v4"), lake("aside"));
        execute("INSERT INTO t VALUES (3); INSERT INTO t VALUES (4); INSERT INTO t VALUES (5)");
        Files.move(lake("aside"), metadata("00000-of-a-catalog"));

        assertThat(rows("SELECT sum(n) FROM t")).containsExactly("15");
    }

    @Test
    void oldFilesAreEmptiedAndKeepTheirNames() {
        new OtherEngine(lake("t"))
                .table()
                .updateProperties()
                .set("write.metadata.previous-versions-max", "2")
                .commit();
        execute("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)");

        assertThat(List.of(metadata("v1"), metadata("v2")))
                .allSatisfy(file -> assertThat(file).isEmptyFile());
        assertThat(metadata("v3")).isNotEmptyFile();
        assertThat(rows("SELECT sum(n) FROM t")).containsExactly("6");
    }
}
