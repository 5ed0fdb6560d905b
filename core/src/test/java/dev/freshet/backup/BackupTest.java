package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.BACKUP_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.BACKUP_DAMAGED;
import static dev.freshet.error.ErrorCode.BACKUP_NOT_FOUND;
import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_DATABASE;
import static dev.freshet.error.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupTest {
    private static final String TOTALS = "SELECT shop, sum(cents) AS total FROM shop.orders GROUP BY shop";

    @TempDir
    Path folder;

    private TestDatabase db;

    private TestDatabase open(String name) {
        return new TestDatabase(
                folder.resolve(name),
                Map.of("user_files_path", folder.resolve("files").toString()));
    }

    @BeforeEach
    void fill() {
        db = open("original");
        db.execute(
                "CREATE DATABASE shop",
                "CREATE TABLE shop.orders (id UInt32, shop Enum8('a' = 1, 'b' = 2), cents Int128, tags Map(String, Array(Nullable(Date)))) ORDER BY id SETTINGS non_replicated_deduplication_window = 5",
                "CREATE STREAM shop.changes ON TABLE shop.orders APPEND_ONLY = false",
                "INSERT INTO shop.orders SETTINGS insert_deduplication_token = 'first' SELECT number, if(number % 2, 'a', 'b'), 10, map('k', [NULL, toDate(number)]) FROM numbers(1000)",
                "CREATE MATERIALIZED VIEW shop.copy REFRESH EVERY 1 YEAR APPEND INCREMENTAL ENGINE = MergeTree ORDER BY id AS SELECT id FROM shop.orders",
                "SYSTEM WAIT VIEW shop.copy",
                "SELECT count() FROM shop.changes WITH CONSUME",
                "CREATE ROLE reader",
                "GRANT SELECT ON shop.* TO reader",
                "CREATE USER ann IDENTIFIED BY 'secret'",
                "GRANT reader TO ann");
        db.stoppedView("shop.totals", "AS " + TOTALS);
        db.execute(
                "DELETE FROM shop.orders WHERE id = 1",
                "INSERT INTO shop.orders (id, shop, cents) VALUES (1000, 'b', 5)");
        assertThat(db.rows("BACKUP ALL TO File('nightly/one')").get(0)).endsWith("\tBACKUP_CREATED");
    }

    @AfterEach
    void close() {
        db.close();
    }

    private static void assertAsBackedUp(TestDatabase restored) {
        assertThat(restored.readPath("shop.totals")).startsWith("Hybrid");
        assertThat(restored.rows("SELECT * FROM shop.totals ORDER BY shop")).containsExactly("a\t4990", "b\t5005");
        assertThat(restored.rows("SELECT tags FROM shop.orders WHERE id = 2"))
                .containsExactly("{'k':[NULL,'1970-01-03']}");
        assertThat(restored.rows("SELECT change$action, id FROM shop.changes"))
                .containsExactly("DELETE\t1", "INSERT\t1000");
        assertThat(restored.login("ann", "secret").execute("SELECT count() FROM shop.copy"))
                .hasToString("1000\n");
    }

    @Test
    void anotherDatabaseGoesOnFromTheMomentOfTheBackup() {
        db.execute("TRUNCATE TABLE shop.orders");
        try (TestDatabase other = open("other")) {
            assertThat(other.rows("RESTORE ALL FROM File('nightly/one')").get(0))
                    .endsWith("\tRESTORED");
            assertAsBackedUp(other);
            other.restart();
            assertAsBackedUp(other);

            other.execute(
                    "INSERT INTO shop.orders (id) SETTINGS insert_deduplication_token = 'first' VALUES (7)",
                    "CREATE TABLE shop.later ORDER BY n AS SELECT 1 AS n",
                    "REFRESH MATERIALIZED VIEW shop.copy");

            assertThat(other.rows("SELECT count(), uniqExact(id) FROM shop.copy"))
                    .containsExactly("1001\t1001");
            other.execute("REFRESH MATERIALIZED VIEW shop.totals");
            assertThat(other.rows(
                            "SELECT strategy FROM system.view_refresh_log WHERE view = 'totals' ORDER BY start_time"))
                    .startsWith("Full")
                    .endsWith("Incremental");
            other.assertEqualsQuery("shop.totals", TOTALS);
        }
    }

    @Test
    void theSameDatabaseForgetsWhatCameAfterTheBackup() {
        for (int round = 0; round < 2; round++) {
            db.execute("INSERT INTO shop.orders (id, shop, cents) VALUES (2000, 'a', %d)".formatted(round));
            db.assertEqualsQuery("shop.totals", TOTALS);
            db.execute("DROP DATABASE shop", "REVOKE reader FROM ann", "RESTORE ALL FROM File('nightly/one')");
            assertAsBackedUp(db);
        }
    }

    @Test
    void aBackupIsADatabaseOfItsOwn() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("files/nightly/one"))) {
            assertThat(files.map(file -> file.getFileName().toString()))
                    .containsExactlyInAnyOrder("data.duckdb", "data.duckdb.manifest", "format_version");
        }
        try (TestDatabase copy = open("files/nightly/one")) {
            assertAsBackedUp(copy);
            copy.execute("CREATE TABLE later ORDER BY n AS SELECT 1 AS n");
        }
        db.execute("RESTORE TABLE later FROM File('nightly/one')");
        assertThat(db.rows("SELECT n FROM later")).containsExactly("1");
    }

    @Test
    void whatWouldLoseOrRevealDataIsRefused() {
        assertThat(db.failure("BACKUP ALL TO File('nightly/one')").code()).isEqualTo(BACKUP_ALREADY_EXISTS);
        assertThat(db.failure("BACKUP ALL TO File('../outside')").code()).isEqualTo(DATABASE_ACCESS_DENIED);
        assertThat(db.failure("BACKUP ALL TO File('one.zip')").code()).isEqualTo(NOT_IMPLEMENTED);

        assertThat(db.failure("RESTORE ALL FROM File('nightly/two')").code()).isEqualTo(BACKUP_NOT_FOUND);
        assertThat(db.failure("RESTORE ALL FROM File('nightly/one')").code()).isEqualTo(CANNOT_RESTORE_DATABASE);
        assertThat(db.failure("SELECT * FROM file('nightly/one/d*', LineAsString)")
                        .code())
                .isEqualTo(DATABASE_ACCESS_DENIED);
        db.execute("GRANT BACKUP, FILE, CREATE, INSERT ON *.* TO ann");
        assertThatThrownBy(() -> db.login("ann", "secret").execute("RESTORE ALL FROM File('nightly/one')"))
                .hasMessageEndingWith("(ACCESS_DENIED)");
    }

    @Test
    void theTargetKeepsItsPasswordAndNoStrangerTakesASavedUsersPlace() {
        try (TestDatabase other = open("other")) {
            other.execute("CREATE USER bob", "ALTER USER default IDENTIFIED BY 'guard'");
            assertThat(other.failure("RESTORE ALL FROM File('nightly/one')")).hasMessageContaining("`bob`");

            other.execute("DROP USER bob", "RESTORE ALL FROM File('nightly/one')");

            assertThat(other.login("default", "guard").execute("SELECT count() FROM shop.orders"))
                    .hasToString("1000\n");
        }
    }

    @Test
    void aRoleThatWasDroppedDoesNotComeBackAsOneOfTheBackups() {
        try (TestDatabase other = open("other")) {
            other.execute(
                    IntStream.range(0, 40).mapToObj(i -> "r" + i).collect(joining(", ", "CREATE ROLE ", "")),
                    "CREATE USER guest");
            IntStream.range(0, 40).forEach(i -> other.execute("GRANT r" + i + " TO guest", "DROP ROLE r" + i));

            other.execute("RESTORE ALL FROM File('nightly/one')");

            assertThat(other.rows("SHOW GRANTS FOR guest")).isEmpty();
        }
    }

    @Test
    void aBackupThatHasAPasswordBringsItsTokens() {
        db.execute("ALTER USER default IDENTIFIED BY 'guard'");
        String token = db.rows("CREATE TOKEN").get(0).split("\t", -1)[0];
        db.execute("BACKUP ALL TO File('guarded')");
        try (TestDatabase other = open("other")) {
            other.execute("ALTER USER default IDENTIFIED BY 'guard'", "RESTORE ALL FROM File('guarded')");

            assertThat(other.login("default", token).execute("SELECT count() FROM shop.orders"))
                    .hasToString("1000\n");
        }
    }

    @Test
    void aBackupThatWasCutShortRestoresNothing() throws IOException {
        try (FileChannel file =
                FileChannel.open(folder.resolve("files/nightly/one/data.duckdb"), StandardOpenOption.WRITE)) {
            file.truncate(file.size() / 2);
        }
        try (TestDatabase other = open("other")) {
            assertThat(other.failure("RESTORE ALL FROM File('nightly/one')").code())
                    .isEqualTo(BACKUP_DAMAGED);
            assertThat(other.rows("SHOW DATABASES")).doesNotContain("shop");
        }
    }

    @Test
    void temporaryTablesStayOutOfABackup() throws Exception {
        db.execute(
                "CREATE TEMPORARY TABLE scratchpad (note String)",
                "INSERT INTO scratchpad VALUES ('unshared')",
                "BACKUP ALL TO File('two')");

        assertThat(new String(Files.readAllBytes(folder.resolve("files/two/data.duckdb")), StandardCharsets.ISO_8859_1)
                        .matches("(?s).*(scratchpad|unshared).*"))
                .isFalse();
        try (TestDatabase restored = open("restored")) {
            restored.execute("RESTORE ALL FROM File('two')");
            assertAsBackedUp(restored);
        }
    }

    @Test
    void aUserWhoIsNewerThanTheBackupKeepsTheirLimits() {
        db.execute(
                "CREATE USER bob SETTINGS join_use_nulls = 1 CONST",
                "GRANT reader TO bob",
                "CREATE ROW POLICY few ON shop.orders USING id = 2 TO bob",
                "CREATE SETTINGS PROFILE small SETTINGS max_result_rows = 9 TO bob",
                "CREATE FUNCTION twice AS x -> x * 2",
                "DROP DATABASE shop",
                "RESTORE ALL FROM File('nightly/one')");

        assertThat(
                        db.login("bob", "")
                                .execute(
                                        "SELECT twice(count()), getSetting('max_result_rows'), toUInt8(getSetting('join_use_nulls')) FROM shop.orders"))
                .hasToString("2\t9\t1\n");
    }

    @Test
    void aPolicyThatARestoreWouldLoseIsNamed() {
        try (TestDatabase other = open("other")) {
            other.execute("CREATE ROW POLICY few ON shop.orders USING id = 2 TO ALL");

            assertThat(other.failure("RESTORE ALL FROM File('nightly/one')"))
                    .hasMessageContaining("row policy few ON shop.orders");
        }
    }
}
