package dev.freshet.backup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.testing.TestDatabase;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A database with the table {@code d.t}, and others on demand that share its folder of files. */
abstract class BackupTestBase {
    @TempDir
    Path folder;

    TestDatabase db;

    TestDatabase open(String name) {
        return new TestDatabase(folder.resolve(name), Map.of("user_files_path", files().toString()));
    }

    Path files() {
        return folder.resolve("files");
    }

    @BeforeEach
    void create() {
        db = open("original");
        db.execute(
                "CREATE DATABASE d",
                "CREATE TABLE d.t (k UInt32, v Int64) ORDER BY k",
                "INSERT INTO d.t VALUES (1, 10), (2, 20), (3, 30)");
    }

    @AfterEach
    void close() {
        db.close();
    }

    List<String> warnings(String statement) {
        try (Session session = db.newSession()) {
            List<String> warnings = new ArrayList<>();
            session.request(statement).onWarning(warnings::add).writeTo(OutputStream.nullOutputStream());
            return warnings;
        }
    }

    void assertRows(String query, String... rows) {
        assertThat(db.rows(query)).as(query).containsExactlyInAnyOrder(rows);
    }

    void assertFails(String statement, ErrorCode code, String words) {
        QueryException failure = db.failure(statement);
        assertThat(failure).as(statement).hasMessageContaining(words);
        assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
    }
}
