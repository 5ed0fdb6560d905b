package dev.freshet.backup;

import static dev.freshet.error.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.SYNTAX_ERROR;
import static dev.freshet.error.ErrorCode.UNACCEPTABLE_URL;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BackupRightsTest extends BackupTestBase {
    @BeforeEach
    void addUser() {
        db.execute(
                "CREATE TABLE d.secret ORDER BY () AS SELECT 'confidential' AS word",
                "CREATE USER ann IDENTIFIED BY 'secret'",
                "GRANT BACKUP, FILE, S3 ON *.* TO ann",
                "GRANT SELECT ON d.t TO ann",
                "GRANT CREATE, INSERT, SELECT ON own.* TO ann");
    }

    private void asAnn(String statement) {
        try (Session ann = db.login("ann", "secret")) {
            ann.execute(statement);
        }
    }

    private void assertDenied(String statement, String words) {
        assertThatThrownBy(() -> asAnn(statement)).hasMessageContaining(words).hasMessageEndingWith("(ACCESS_DENIED)");
    }

    @Test
    void aPartialBackupHasNothingOfOthers() throws IOException {
        db.execute("BACKUP ALL TO File('all')");
        asAnn("BACKUP TABLE d.t TO File('mine') SETTINGS base_backup = File('all')");
        asAnn("BACKUP TABLE d.t TO File('alone')");
        for (String name : List.of("mine", "alone")) {
            assertThat(Files.readString(files().resolve(name + "/data.duckdb.part"), StandardCharsets.ISO_8859_1)
                            .matches("(?s).*(confidential|secret|account/).*"))
                    .isFalse();
            assertFails("RESTORE TABLE d.secret AS copy FROM File('" + name + "')", UNKNOWN_TABLE, "in the backup");
            assertFails(
                    "SELECT * FROM file('" + name + "/data.duckdb.part', LineAsString)",
                    DATABASE_ACCESS_DENIED,
                    "backup");
        }
    }

    @Test
    void whatTheUserCannotReadGoesNeitherInNorOut() {
        db.execute("BACKUP ALL TO File('all')");
        assertDenied("BACKUP TABLE d.secret TO File('b')", "SELECT ON d.secret");
        assertDenied("BACKUP DATABASE d TO File('b')", "SELECT ON d.*");
        assertDenied("RESTORE TABLE d.secret AS own.t FROM File('all')", "SELECT ON d.secret");
        assertDenied("RESTORE DATABASE d AS own FROM File('all')", "SELECT ON d.*");
        assertDenied("RESTORE TABLE d.t AS elsewhere FROM File('all')", "CREATE TABLE");
        assertDenied("RESTORE TABLE d.t FROM File('all') SETTINGS allow_non_empty_tables = 1", "INSERT");
        asAnn("RESTORE DATABASE d AS own EXCEPT TABLES secret FROM File('all')");
        assertRows("SELECT count() FROM own.t", "3");

        db.execute("CREATE ROW POLICY few ON d.t USING k = 1 TO ann", "BACKUP ALL TO File('guarded')");
        assertDenied("BACKUP TABLE d.t TO File('b')", "row policy");
        assertDenied("RESTORE TABLE d.t AS own.u FROM File('all')", "row policy");
        db.execute("DROP ROW POLICY few ON d.t");
        assertDenied("RESTORE TABLE d.t AS own.u FROM File('guarded')", "DROP ROW POLICY");
        assertThat(warnings("RESTORE TABLE d.t AS own.u FROM File('guarded')"))
                .singleElement()
                .asString()
                .contains("no row policy");

        db.execute("REVOKE SELECT(v) ON d.t FROM ann");
        assertDenied("BACKUP TABLE d.t TO File('b')", "SELECT");
        assertDenied("RESTORE TABLE d.t AS own.w FROM File('all')", "SELECT");
    }

    @Test
    void nobodyPlantsAViewWithAnothersRights() {
        db.execute("CREATE DATABASE own", "CREATE VIEW own.v AS SELECT * FROM d.secret");
        asAnn("CREATE VIEW own.mine AS SELECT * FROM d.t");
        asAnn("BACKUP DATABASE own TO File('b')");
        assertDenied("RESTORE TABLE own.v AS own.w FROM File('b')", "SET DEFINER");
        asAnn("RESTORE TABLE own.mine AS own.again FROM File('b')");
        assertThat(db.rows("SHOW CREATE own.again").toString()).contains("DEFINER = ann");
    }

    @Test
    void bucketsNeedMoreAndTheirSecretsStayOutOfTheLog() {
        db.close();
        db = new TestDatabase(
                folder.resolve("original"),
                Map.of("user_files_path", files().toString(), "allowed_hosts", "localhost:18399"));
        String bucket = "S3('http://127.0.0.1:18398/bucket/b', 'key', 'hush-hush')";
        assertDenied("BACKUP ALL TO " + bucket, "ALL");
        assertDenied("RESTORE TABLE d.t AS own.t FROM " + bucket, "ALL");
        assertDenied("BACKUP TABLE d.t TO File('b') SETTINGS base_backup = " + bucket, "ALL");
        assertFails("BACKUP TABLE d.t TO " + bucket, UNACCEPTABLE_URL, "127.0.0.1");
        assertFails("BACKUP TABLE d.t TO " + bucket.replace("key',", "key'"), SYNTAX_ERROR, "");
        db.execute("REVOKE S3 ON *.* FROM ann");
        assertDenied("BACKUP TABLE d.t TO " + bucket, "S3");
        assertThat(db.rows("SELECT query, exception FROM system.query_log").toString())
                .contains("BACKUP TABLE d.t TO S3(")
                .doesNotContain("hush");
    }
}
