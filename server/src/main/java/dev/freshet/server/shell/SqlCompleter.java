package dev.freshet.server.shell;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** Completes keywords, and the names of functions, databases, tables and columns as they are at that moment. */
final class SqlCompleter implements Completer {
    private static final List<String> KEYWORDS =
            Pattern.compile("\\s+").splitAsStream("""
            ADD AFTER ALIAS ALL ALTER AND ANTI ANY ARRAY AS ASC ASOF ATTACH BETWEEN BY CASE CLUSTER COLUMN CREATE CROSS DATABASE
            DATABASES DEDUPLICATE DEFAULT DELETE DESC DESCRIBE DETACH DISTINCT DROP ELSE END ENGINE EXCEPT EXCHANGE EXISTS EXPLAIN
            FILL FINAL FORMAT FROM FULL GROUP HAVING IF ILIKE IN INFILE INNER INSERT INTERSECT INTERVAL INTO IS JOIN LEFT LIKE LIMIT
            MATERIALIZED MERGES MODIFY NOT NULL OFFSET ON OPTIMIZE OR ORDER OUTFILE OVER PARTITION POPULATE PREWHERE QUALIFY REFRESH
            RENAME REPLACE RIGHT ROLLUP SELECT SEMI SET SETTINGS SHOW START STOP SYSTEM TABLE TABLES THEN TO TOTALS TRUNCATE TTL
            UNION UNTIL UPDATE USE USING VALUES VIEW VIEWS WHEN WHERE WINDOW WITH""").toList();
    private static final String NAMES = """
            SELECT name FROM system.databases UNION DISTINCT SELECT name FROM system.functions
            UNION DISTINCT SELECT name FROM system.tables WHERE NOT startsWith(name, '.')
            UNION DISTINCT SELECT name FROM system.columns WHERE database = currentDatabase()""";

    private final Backend backend;

    SqlCompleter(Backend backend) {
        this.backend = backend;
    }

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        // Keywords follow the case in which the word was begun.
        boolean lower = line.word().equals(line.word().toLowerCase(Locale.ROOT));
        Stream.concat(
                        KEYWORDS.stream().map(word -> lower ? word.toLowerCase(Locale.ROOT) : word),
                        names().map(Quoting::identifier))
                .distinct()
                .forEach(word -> candidates.add(new Candidate(word, word, null, null, null, null, false)));
    }

    /** The names to complete. If the server is gone there are none, and the next statement reports the failure. */
    private Stream<String> names() {
        try {
            return backend.text(NAMES).lines();
        } catch (QueryException unavailable) {
            return Stream.empty();
        }
    }
}
