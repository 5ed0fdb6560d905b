package dev.freshet.access;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.READONLY;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.testing.AccessTestBase;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Users, roles, grants and logins. */
class UsersTest extends AccessTestBase {
    @Test
    void aRevokeCutsOneTableOutOfAWiderGrant() {
        db.execute(
                "GRANT SELECT, INSERT ON * TO ann",
                "REVOKE ALL ON salaries FROM ann",
                "GRANT ALTER ON *.* TO ann WITH GRANT OPTION");
        db.restart();
        Session again = db.login("ann", "");

        assertThat(rows(again, "SELECT count() FROM orders")).containsExactly("3");
        assertThat(denied(again, "SELECT * FROM salaries"))
                .isEqualTo(
                        "ann: Not enough privileges. To execute this query, it's necessary to have the grant SELECT ON default.salaries");
        assertThat(rows(again, "SHOW GRANTS"))
                .containsExactly(
                        "GRANT ALTER ON *.* TO ann",
                        "GRANT SELECT, INSERT ON default.* TO ann",
                        "REVOKE SELECT, INSERT ON default.salaries FROM ann",
                        "GRANT ALTER ON *.* TO ann WITH GRANT OPTION");
    }

    @Test
    void rolesNestAndTakeEffectAtTheNextStatement() {
        db.execute(
                "CREATE ROLE reader, staff",
                "GRANT SELECT ON orders TO reader",
                "GRANT reader TO staff",
                "GRANT staff TO ann, reader");
        assertThat(rows(ann, "SELECT count(), currentUser() FROM orders")).containsExactly("3\tann");

        db.execute("SET DEFAULT ROLE NONE TO ann");
        denied(ann, "SELECT * FROM orders");
        db.execute("SET DEFAULT ROLE staff TO ann");
        ann.execute("SELECT * FROM orders");
        db.execute("DROP ROLE reader", "CREATE ROLE reader", "GRANT SELECT ON orders TO reader");
        denied(ann, "SELECT * FROM orders");
    }

    @Test
    void aGrantOptionCoversOnlyItsOwnPlace() {
        db.execute(
                "CREATE USER bob",
                "GRANT SELECT ON salaries TO bob",
                "GRANT SELECT ON *.* TO ann WITH GRANT OPTION",
                "REVOKE GRANT OPTION FOR SELECT ON salaries FROM ann");

        ann.execute("GRANT SELECT ON orders TO bob");
        denied(ann, "GRANT SELECT ON default.* TO bob");
        denied(ann, "REVOKE ALL ON *.* FROM bob");
        denied(ann, "GRANT SELECT ON orders TO bob WITH REPLACE OPTION");
    }

    @Test
    void whatIsNotGrantedIsNotShown() {
        db.execute("CREATE DATABASE hidden", "GRANT SELECT ON orders TO ann");
        db.stoppedView("by_shop", "AS SELECT shop, count() AS n FROM orders GROUP BY shop");
        db.execute(
                "CREATE MATERIALIZED VIEW timed REFRESH EVERY 1 DAY SETTINGS watermark_column = 'name' ENGINE = Memory AS SELECT name FROM salaries",
                "SYSTEM WAIT VIEW timed");

        assertThat(rows(ann, "SHOW TABLES")).containsExactly("orders");
        assertThat(rows(ann, "SHOW DATABASES")).containsExactly("default", "system");
        for (String table : db.rows(
                "SELECT name FROM system.tables WHERE database = 'system' AND name NOT IN ('numbers', 'numbers_mt', 'zeros', 'zeros_mt', 'functions')")) {
            String seen;
            try {
                seen = ann.execute("SELECT * FROM system." + table).toString();
            } catch (QueryException refused) {
                assertThat(refused.code()).isEqualTo(ACCESS_DENIED);
                continue;
            }
            assertThat(seen).as(table).doesNotContain("salaries", "hidden", "by_shop", "timed", "hush");
        }
        assertThat(
                        rows(
                                ann,
                                "SELECT count() FROM system.tables WHERE NOT throwIf(name = 'salaries') AND database = 'default'"))
                .containsExactly("1");
        assertThat(ann.execute(
                                "EXPLAIN SELECT shop, count() FROM orders GROUP BY shop SETTINGS view_read_mode = 'hybrid'")
                        .toString())
                .contains("[HIDDEN]")
                .doesNotContain("by_shop");
        assertThat(denied(ann, "SELECT * FROM missing")).contains("default.missing");
    }

    @Test
    void explainTellsNothingOfTheRowsThatAViewLeavesOut() {
        db.execute(
                "CREATE TABLE notes (id UInt32, word String, open Bool) ORDER BY id",
                "INSERT INTO notes SELECT number, if(number = 50, 'hush', 'plain'), number != 50 FROM numbers(100)");
        db.stoppedView("all_notes", "AS SELECT * FROM notes");
        db.execute("CREATE VIEW open_notes AS SELECT word FROM all_notes WHERE open");
        db.execute("GRANT SELECT ON open_notes TO ann");
        String guess = "EXPLAIN SELECT if(word = '%s', hex(word), '') FROM open_notes";

        assertThat(rows(ann, guess.formatted("hush"))).isEqualTo(rows(ann, guess.formatted("other")));
    }

    @Test
    void aSecretIsNeverShownOrStored(@TempDir Path folder) throws IOException {
        try (TestDatabase other = new TestDatabase(folder)) {
            other.execute(
                    "CREATE USER bob IDENTIFIED WITH plaintext_password BY 'hunter2' VALID UNTIL '2999-01-01 03:00:00 +03:00' HOST LOCAL");
            String errors = Stream.of(
                            "ALTER USER bob IDENTIFIED BY hunter2",
                            "ALTER USER bob IDENTIFIED 'hunter2'",
                            "CREATE USER x IDENTIFED BY 'hunter2'",
                            "ALTER USER bob 'hunter2'",
                            "DROP TOKEN 'hunter2'")
                    .map(sql -> other.failure(sql).getMessage())
                    .collect(joining());

            assertThat(other.rows("SHOW CREATE USER bob"))
                    .containsExactly(
                            "CREATE USER bob IDENTIFIED WITH sha256_password VALID UNTIL \\'2999-01-01 00:00:00\\' HOST LOCAL");
            assertThat(errors + other.rows("SELECT * FROM system.query_log") + other.rows("SELECT * FROM system.users"))
                    .contains("[HIDDEN]")
                    .doesNotContain("hunter2");
            other.restart();
            other.login("bob", "hunter2").execute("SELECT 1");
        }
        assertThat(Files.readString(folder.resolve("data.duckdb"), StandardCharsets.ISO_8859_1))
                .doesNotContain("hunter2");
    }

    @Test
    void aLoginNeedsTheRightSecretFromTheRightHost() throws UnknownHostException {
        InetAddress office = InetAddress.getByAddress(new byte[] {10, 1, 2, 3});
        InetAddress elsewhere = InetAddress.getByAddress(new byte[] {10, 2, 2, 3});
        String hash = "fe5002e3a1ba48a982f7c31fec72065d1b451547ce2290a766ba477bfec32182";
        db.execute("CREATE USER bob IDENTIFIED WITH sha256_hash BY '%s' SALT 'salt' HOST IP '10.1.0.0/16'"
                .formatted(hash));

        db.login("bob", "pw", office).execute("SELECT 1");
        fails(AUTHENTICATION_FAILED, () -> db.login("bob", "pw", elsewhere));
        fails(AUTHENTICATION_FAILED, () -> db.login("bob", "other", office));
        fails(AUTHENTICATION_FAILED, () -> db.login("default", "", office));
        fails(AUTHENTICATION_FAILED, () -> db.login("default", "made up"));
    }

    @Test
    void guessingIsCutOffForAMinute() {
        IntStream.range(0, 20)
                .forEach(i -> fails(AUTHENTICATION_FAILED, () -> db.login("ann", "the same stale token")));
        db.login("ann", "");

        IntStream.range(0, 4).forEach(i -> fails(AUTHENTICATION_FAILED, () -> db.login("ann", "guess " + i)));

        assertThat(fails(AUTHENTICATION_FAILED, () -> db.login("ann", ""))).contains("max_failed_logins");
        clock.advance(Duration.ofMinutes(1));
        db.login("ann", "");
    }

    @Test
    void aDroppedUsersSessionEndsEvenIfTheNameComesBack() {
        db.execute("DROP USER ann", "CREATE USER ann");

        fails(AUTHENTICATION_FAILED, () -> ann.execute("SELECT 1"));
    }

    @Test
    void theOwnerCanUndoAReadonlyOnDefault() {
        db.execute("ALTER USER default SETTINGS readonly = 1");
        fails(READONLY, () -> db.login("default", "").execute("TRUNCATE orders"));

        db.execute("ALTER USER default SETTINGS readonly = 0");

        db.login("default", "").execute("TRUNCATE orders");
        assertThat(db.rows("SELECT count() FROM orders")).containsExactly("0");
    }

    @Test
    void aReadOnlyUserCannotSwitchThatOff() {
        db.execute(
                "GRANT ALL ON *.* TO ann",
                "CREATE DATABASE home",
                "ALTER USER ann DEFAULT DATABASE home SETTINGS readonly = 1");
        Session again = db.login("ann", "");

        assertThat(rows(again, "SELECT currentDatabase()")).containsExactly("home");
        fails(READONLY, () -> again.execute("SET readonly = 0"));
        fails(READONLY, () -> again.execute("TRUNCATE TABLE default.orders SETTINGS readonly = 0"));
        fails(READONLY, () -> ann.execute("TRUNCATE TABLE orders"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            ACCESS_ENTITY_ALREADY_EXISTS | CREATE ROLE ann
            ACCESS_STORAGE_READONLY      | DROP USER default
            ACCESS_STORAGE_READONLY      | REVOKE SELECT ON orders FROM default
            ACCESS_STORAGE_READONLY      | CREATE USER OR REPLACE default
            UNKNOWN_USER                 | DROP USER ann, nobody
            UNKNOWN_ROLE                 | GRANT SELECT ON orders TO nobody
            INVALID_GRANT                | GRANT CREATE TOKEN ON default.* TO ann
            NOT_IMPLEMENTED              | CREATE USER bob IDENTIFIED WITH ldap SERVER 'x'
            BAD_ARGUMENTS                | ALTER USER ann HOST IP 'example.org'
            BAD_ARGUMENTS                | ALTER USER ann ADD IDENTIFIED BY 'x'
            UNKNOWN_SETTING              | ALTER USER ann SETTINGS nonsense = 1
            """)
    void aBadStatementChangesNothing(ErrorCode code, String statement) {
        fails(code, () -> db.execute(statement));

        assertThat(rows(ann, "SHOW CREATE USER ann")).containsExactly("CREATE USER ann IDENTIFIED WITH no_password");
    }
}
