package dev.freshet.mirrors.mysql;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.connector.source.KeyRange;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.mirrors.Link;
import dev.freshet.storage.commit.StoredForms;
import java.io.Serializable;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A table with all that it takes to read its rows. */
record MySqlTable(String database, SourceTable table, List<MySqlColumn> columns, List<Cascades.Parent> parents) {
    private static final int FETCHED_ROWS = 1024;
    private static final String WHERE = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? ";

    /** @param isMirrored leaves out the virtual columns, which the log need not have */
    static Optional<MySqlTable> describe(
            Link link, String database, String name, Settings settings, boolean isMirrored) {
        List<List<String>> found = link.rows(
                "SELECT TABLE_TYPE, ENGINE, TABLE_ROWS, TABLE_NAME FROM information_schema.TABLES" + WHERE,
                database,
                name);
        List<String> facts = found.stream()
                .filter(row -> row.get(3).equals(name))
                .findFirst()
                .orElse(null);
        if (facts == null) {
            return Optional.empty();
        }
        List<String> asText = MirrorSettings.list(settings, MirrorSettings.AS_TEXT);
        List<String> obstacles = new ArrayList<>();
        List<MySqlColumn> columns = new ArrayList<>();
        List<List<String>> declared = link.rows(
                "SELECT COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE, CHARACTER_SET_NAME, EXTRA FROM information_schema.COLUMNS"
                        + WHERE + "ORDER BY ORDINAL_POSITION",
                database,
                name);
        for (int place = 0; place < declared.size(); place++) {
            List<String> row = declared.get(place);
            MySqlColumn.Declared column = new MySqlColumn.Declared(
                    row.get(0), row.get(1), row.get(2), row.get(3).equals("YES"), row.get(4), place);
            if (!isMirrored || !row.get(5).contains("VIRTUAL")) {
                MySqlColumn.of(column, asText.contains(name + "." + column.name()))
                        .ifPresentOrElse(columns::add, () -> {
                            obstacles.add("the log's form of the column %s, of the type %s %s, is not supported"
                                    .formatted(column.sqlName(), column.columnType(), column.charset())
                                    .replace(" ,", ","));
                            columns.add(MySqlColumn.printedByServer(column));
                        });
            }
        }
        List<String> names =
                columns.stream().map(column -> column.column().name()).toList();
        List<Integer> key = link
                .column(
                        "SELECT COLUMN_NAME FROM information_schema.STATISTICS" + WHERE
                                + "AND INDEX_NAME = 'PRIMARY' ORDER BY SEQ_IN_INDEX",
                        database,
                        name)
                .stream()
                .map(names::indexOf)
                .toList();
        String sqlName = MySqlColumn.quoted(name);
        if (!facts.get(0).equals("BASE TABLE")) {
            obstacles.add(0, "it is no plain table");
        } else if (!facts.get(1).equals("InnoDB")) {
            obstacles.add(0, "its engine has no snapshots. Run there: ALTER TABLE " + sqlName + " ENGINE = InnoDB");
        } else if (key.isEmpty() || key.contains(-1)) {
            obstacles.add(0, "it has no primary key. Run there: ALTER TABLE " + sqlName + " ADD PRIMARY KEY (..)");
        }
        List<Cascades.Parent> parents = List.of();
        if (isMirrored && obstacles.isEmpty()) {
            try {
                parents = Cascades.above(link, database, name);
            } catch (QueryException failure) {
                obstacles.add(
                        "the user must be able to read it whole, and each table from which a foreign key cascades to it: "
                                + Link.refusal(failure)
                                        .orElseThrow(() -> failure)
                                        .getMessage());
            }
        }
        List<SourceTable.Column> shown =
                columns.stream().map(MySqlColumn::column).toList();
        String signature = StoredForms.digest(List.of(
                        declared,
                        key,
                        shown.stream().map(column -> column.type().toString()).toList())
                .toString());
        long rows = facts.get(2).isEmpty() ? 0 : Long.parseLong(facts.get(2));
        return Optional.of(new MySqlTable(
                database,
                new SourceTable(name, shown, key, signature, rows, obstacles.isEmpty() ? "" : obstacles.get(0)),
                columns,
                parents));
    }

    private String from() {
        return " FROM " + MySqlColumn.quoted(database) + "." + MySqlColumn.quoted(table.name());
    }

    private String firstKey() {
        return MySqlColumn.quoted(table.columns().get(table.key().get(0)).name());
    }

    Optional<BigInteger> nthKey(Link link, KeyRange range, long n) {
        String sql = "SELECT " + columns.get(table.key().get(0)).selected() + from() + range.nth(firstKey(), n);
        return link.withoutTimeout(() -> link.column(sql)).stream()
                .map(BigInteger::new)
                .findFirst();
    }

    /** The values come as bytes, which neither the server nor the driver converts. */
    void copy(Link link, KeyRange range, Consumer<@Nullable Object[]> rows) {
        String sql = columns.stream()
                .map(column -> "CAST(" + column.selected() + " AS BINARY)")
                .collect(joining(", ", "SELECT ", from() + range.where(this::firstKey)));
        link.withoutTimeout(() -> link.use(connection -> {
            // Closing the result after a failure would first read all its rows, so that is left to the connection's
            // end.
            Statement statement = connection.createStatement();
            statement.setFetchSize(FETCHED_ROWS);
            ResultSet result = statement.executeQuery(sql);
            while (result.next()) {
                @Nullable Object[] row = new Object[columns.size()];
                for (int column = 0; column < row.length; column++) {
                    row[column] = value(column, result.getBytes(column + 1));
                }
                rows.accept(row);
            }
            statement.close();
            return true;
        }));
    }

    /** A row of the log. Of the row before a change only the key is read. */
    @Nullable
    Object[] row(@Nullable Serializable[] logged, boolean onlyKey) {
        @Nullable Object[] row = new Object[columns.size()];
        for (int column = 0; column < row.length; column++) {
            Serializable raw = logged[columns.get(column).place()];
            if (raw != null && (!onlyKey || table.key().contains(column))) {
                row[column] = value(column, columns.get(column).text().apply(raw));
            }
        }
        return row;
    }

    private @Nullable Object value(int column, byte @Nullable [] text) {
        return text == null ? null : columns.get(column).cell().read(table, column, text, 0, text.length);
    }
}
