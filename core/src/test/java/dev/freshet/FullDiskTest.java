package dev.freshet;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.access.Login;
import dev.freshet.context.Cancellation;
import dev.freshet.plan.Plan;
import dev.freshet.session.Instance;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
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

    @Test
    void aDroppedTableGivesWayToNewRows(@TempDir Path disk) throws IOException, InterruptedException {
        Assumptions.assumeTrue(run("mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk.toString()));
        try (TestDatabase db = new TestDatabase(disk.resolve("db"))) {
            String create = "CREATE TABLE t (x UInt64) ORDER BY tuple()";
            db.execute(create, INSERT.formatted(7_000_000), "DROP TABLE t", create);
            assertThat(db.rows("SELECT table FROM system.dropped_tables")).containsExactly("t");

            assertThat(db.failure(INSERT.formatted(30_000_000)).code()).isEqualTo(NOT_ENOUGH_SPACE);
            TestDatabase.await(
                    "the purge",
                    () -> db.rows("SELECT table FROM system.dropped_tables").isEmpty());
            db.execute(INSERT.formatted(7_000_000));

            assertThat(db.rows("SELECT count() FROM t")).containsExactly("7000000");
        } finally {
            run("umount", "--lazy", disk.toString());
        }
    }

    @Test
    void aCommitThatCannotBeLoggedDisturbsNoReader(@TempDir Path disk) throws IOException, InterruptedException {
        Assumptions.assumeTrue(run("mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk.toString()));
        try (Instance instance = Instance.open(disk.resolve("db"), Map.of(), Clock.systemUTC());
                Session session = new Session(instance, Login.OWNER)) {
            session.execute("CREATE TABLE t ORDER BY x AS SELECT number AS x FROM numbers(10000)");
            try (Snapshot reader = instance.store().read(new Cancellation());
                    Write write = instance.store().write(schema -> List.of(), new Cancellation())) {
                Plan.Scan rows = write.schema().tables().get(0).scan();
                write.transaction().insert(rows, rows);
                run("dd", "if=/dev/zero", "of=" + disk.resolve("stranger"), "bs=64k");

                assertThatThrownBy(write::commit).hasMessageEndingWith("(NOT_ENOUGH_SPACE)");

                assertThat(reader.transaction().hasTable("journal")).isTrue();
            }
            Files.delete(disk.resolve("stranger"));
            session.execute("INSERT INTO t VALUES (5000)");
            assertThat(session.execute("SELECT sum(x) FROM t")).hasToString("50000000\n");
        } finally {
            run("umount", "--lazy", disk.toString());
        }
    }
}
