package dev.freshet.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Freshet;
import dev.freshet.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins what a release must not change by accident. Another fingerprint rebuilds users' views, another stage layout also
 * makes their streams stale, and another aggregate state misreads stored data. With {@code -Dfreshet.write=true}, the
 * test writes the expected file anew.
 */
class GoldenFormatTest {
    private static final Path FORMATS = Path.of("src/test/resources/formats");

    private static final String VIEWS = """
            WITH entries AS (SELECT entry, arg_max(content, sequence)::JSON AS content FROM journal GROUP BY entry),
            views AS (SELECT entry[6:]::BIGINT AS id, content FROM entries WHERE entry LIKE 'view/%'),
            lines AS (
                SELECT id, '' AS stage, regexp_extract(views.content::VARCHAR, 'MATERIALIZED VIEW (?:\\w+\\.)?(\\w+)', 1)
                    || ' has the fingerprint ' || (entries.content ->> 'fingerprint') AS line
                FROM views JOIN entries ON entry = 'checkpoint/' || id
                UNION ALL
                SELECT id, '', 'a refreshable view has the digests '
                    || regexp_extract_all(entries.content::VARCHAR, '"(?:fingerprint|meaning)":"([^"]+)"', 1)::VARCHAR
                FROM views JOIN entries ON entry = 'runs/' || id
                UNION ALL
                SELECT id, table_name, '  stage ' || split_part(table_name, '_', 2) || ': '
                    || string_agg(column_name || ' ' || data_type, ', ' ORDER BY column_index)
                FROM views JOIN duckdb_columns() ON regexp_full_match(table_name, 'v' || id || '_\\d+')
                GROUP BY id, table_name)
            SELECT line FROM lines ORDER BY id, stage""";

    /** The table of states is the last that the script creates. */
    private static final String STATE_COLUMNS = """
            FROM duckdb_columns() WHERE column_name LIKE 'c%' AND table_name =
                (SELECT 't' || max(TRY_CAST(table_name[2:] AS BIGINT)) FROM duckdb_tables() WHERE table_name LIKE 't%')
            ORDER BY column_index""";

    @Test
    void fingerprintsStagesAndStatesAreAsRecorded(@TempDir Path folder) throws IOException, SQLException {
        List<String> states;
        try (Freshet freshet = Freshet.open(folder, Map.of());
                Session session = freshet.session()) {
            Pattern.compile(";\n")
                    .splitAsStream(Files.readString(FORMATS.resolve("golden.sql")))
                    .forEach(session::execute);
            for (String view : lines(session, "SELECT name FROM system.tables WHERE engine = 'MaterializedView'")) {
                session.execute("REFRESH MATERIALIZED VIEW " + view);
            }
            states = lines(session, "SELECT name FROM system.columns WHERE table = 'states' ORDER BY position");
        }

        List<String> found = new ArrayList<>();
        try (Connection stored = DriverManager.getConnection("jdbc:duckdb:" + folder.resolve("data.duckdb"))) {
            found.addAll(lines(stored, VIEWS));
            List<String> types = lines(stored, "SELECT data_type " + STATE_COLUMNS);
            List<String> values = lines(
                    stored, "SELECT 'SELECT ' || column_name || '::VARCHAR FROM ' || table_name " + STATE_COLUMNS);
            for (int i = 0; i < states.size(); i++) {
                // A sample holds random priorities, so only its type is pinned.
                String value = states.get(i).startsWith("sampled")
                        ? ""
                        : " = " + lines(stored, values.get(i)).get(0);
                found.add(states.get(i) + ": " + types.get(i) + value);
            }
        }

        Path golden = FORMATS.resolve("golden.txt");
        if (Boolean.getBoolean("freshet.write")) {
            Files.write(golden, found, UTF_8);
        }
        assertThat(found).containsExactlyElementsOf(Files.readAllLines(golden, UTF_8));
    }

    private static List<String> lines(Session session, String query) {
        return session.execute(query).toString().lines().toList();
    }

    private static List<String> lines(Connection connection, String query) throws SQLException {
        List<String> lines = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                lines.add(rows.getString(1));
            }
        }
        return lines;
    }
}
