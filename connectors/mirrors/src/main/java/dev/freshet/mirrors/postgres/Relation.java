package dev.freshet.mirrors.postgres;

import static java.util.stream.Collectors.joining;

import dev.freshet.connector.source.KeyRange;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.mirrors.Cell;
import dev.freshet.mirrors.Link;
import dev.freshet.type.ByteScans;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * A table with all that it takes to read its rows.
 *
 * @param layout has each column's name, type and modifier, as the log announces them
 * @param definition is the part of the signature that the server's catalog gives
 */
record Relation(long oid, String sqlName, SourceTable table, List<Cell> cells, List<String> layout, String definition) {
    private static final String ESCAPES = "bfnrtv";
    private static final String ESCAPED = "\b\f\n\r\t\u000B";

    static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    static String layoutOf(String name, long type, int modifier) {
        return name + " " + type + " " + modifier;
    }

    private String firstKey() {
        return quoted(table.columns().get(table.key().get(0)).name());
    }

    Optional<BigInteger> nthKey(Link link, KeyRange range, long n) {
        String sql = "SELECT " + firstKey() + " FROM " + sqlName + range.nth(firstKey(), n);
        return link.withoutTimeout(() -> link.column(sql)).stream()
                .map(BigInteger::new)
                .findFirst();
    }

    void copy(Link link, KeyRange range, Consumer<@Nullable Object[]> rows) {
        String sql = table.columns().stream()
                .map(column -> quoted(column.name()))
                .collect(joining(
                        ", ", "COPY (SELECT ", " FROM " + sqlName + range.where(this::firstKey) + ") TO STDOUT"));
        link.withoutTimeout(() -> link.use(connection -> {
            CopyOut copy = connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql);
            for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
                rows.accept(row(line));
            }
            return true;
        }));
    }

    /** A line has tabs between its values, and ends with a line feed. Escapes are undone in place. */
    private @Nullable Object[] row(byte[] line) {
        @Nullable Object[] row = new Object[cells.size()];
        for (int column = 0, at = 0; column < row.length; column++, at++) {
            if (line[at] == '\\' && line[at + 1] == 'N') {
                at += 2;
                continue;
            }
            int start = at;
            at = ByteScans.indexOf(line, at, line.length - 1, (byte) '\t');
            int end = ByteScans.indexOf(line, start, at, (byte) '\\');
            for (int from = end; from < at; from++) {
                int escape = line[from] == '\\' ? ESCAPES.indexOf(line[++from]) : -1;
                line[end++] = escape < 0 ? line[from] : (byte) ESCAPED.charAt(escape);
            }
            row[column] = cells.get(column).read(table, column, line, start, end);
        }
        return row;
    }
}
