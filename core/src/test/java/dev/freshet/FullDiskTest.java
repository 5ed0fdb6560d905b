package dev.freshet;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** On a small disk in memory, where the tests may mount one. */
@EnabledOnOs(OS.LINUX)
class FullDiskTest {
    private static final String INSERT = "INSERT INTO t SELECT rand64() FROM numbers(%d)";

    private static boolean run(String... command) throws IOException, InterruptedException {
        return new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start()
                        .waitFor()
                == 0;
    }

    @Test
    void theDatabaseGoesOnOnceThereIsRoom(@TempDir Path disk) throws IOException, InterruptedException {
        Assumptions.assumeTrue(run("mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk.toString()));
        try (TestDatabase db = new TestDatabase(disk.resolve("db"))) {
            db.execute("CREATE TABLE t (x UInt64) ORDER BY tuple()", INSERT.formatted(1_000_000));
            db.stoppedView("v", "AS SELECT count() AS n FROM t");

            assertThat(db.failure(INSERT.formatted(30_000_000)).code()).isEqualTo(NOT_ENOUGH_SPACE);
            db.execute(INSERT.formatted(1));

            run("dd", "if=/dev/zero", "of=" + disk.resolve("stranger"), "bs=64k");
            assertThat(db.failure(INSERT.formatted(30_000_000)).code()).isEqualTo(NOT_ENOUGH_SPACE);
            assertThat(db.rows("SELECT n FROM v")).containsExactly("1000001");

            Files.delete(disk.resolve("stranger"));
            db.execute(INSERT.formatted(1));
            db.restart();
            assertThat(db.rows("SELECT n FROM v")).containsExactly("1000002");
        } finally {
            run("umount", "--lazy", disk.toString());
        }
    }
}
