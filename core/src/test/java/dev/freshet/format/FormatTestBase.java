package dev.freshet.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One database for a test class, whose files are confined to a temporary folder. */
abstract class FormatTestBase {
    @TempDir
    static Path folder;

    private static Freshet database;
    Session session;

    @BeforeAll
    static void open() {
        database = Freshet.temporary(Map.of("user_files_path", folder.toString()));
    }

    @AfterAll
    static void close() {
        database.close();
    }

    @BeforeEach
    void connect() {
        session = database.session();
    }

    void table(String columns) {
        session.execute("DROP TABLE IF EXISTS t");
        session.execute("CREATE TABLE t (" + columns + ") ORDER BY tuple()");
    }

    /** Inserts into the table t, and returns all its rows. */
    String insert(String clauses, String data) {
        return insert(clauses, data.getBytes(UTF_8));
    }

    String insert(String clauses, byte[] data) {
        session.request("INSERT INTO t " + clauses)
                .data(new ByteArrayInputStream(data))
                .fetch();
        return query("SELECT * FROM t");
    }

    /** The rows in the Values format, which tells NULL, numbers and strings apart. */
    String query(String sql) {
        return new String(output(sql + " FORMAT Values"), UTF_8);
    }

    byte[] output(String sql) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        session.request(sql).writeTo(out);
        return out.toByteArray();
    }

    /** The names and types of a table function's columns. */
    String columns(String function) {
        List<String> rows = new String(
                        output("SELECT * FROM " + function + " LIMIT 0 FORMAT TSVRawWithNamesAndTypes"), UTF_8)
                .lines()
                .toList();
        String[] names = rows.get(0).split("\t", -1);
        String[] types = rows.get(1).split("\t", -1);
        return IntStream.range(0, names.length)
                .mapToObj(i -> names[i] + " " + types[i])
                .collect(joining(", "));
    }

    static void file(String name, String text) throws IOException {
        Path path = folder.resolve(name);
        Files.createDirectories(path.getParent());
        Files.writeString(path, text);
    }

    static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    static void assertFails(Runnable statement, ErrorCode code, String... parts) {
        assertThatThrownBy(statement::run)
                .isInstanceOf(QueryException.class)
                .hasMessageContaining("(" + code + ")")
                .hasMessageContainingAll(parts)
                .hasMessageNotContaining(System.getProperty("java.io.tmpdir"));
    }

    /** Writes a file as another program would. */
    static void parquet(String name, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                java.sql.Statement statement = connection.createStatement()) {
            statement.execute("COPY (" + query + ") TO '" + folder.resolve(name) + "'");
        }
    }
}
