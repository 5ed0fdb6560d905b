package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static java.util.stream.Collectors.joining;

import dev.freshet.collect.Lists;
import dev.freshet.engine.duckdb.print.SqlLiterals;
import dev.freshet.error.QueryException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The tables of a chain of attached files, the oldest first. A file has a table either whole, or as a change to the file before: the
 * rows that were added, and the places of those that are gone. A place is a file's number in the chain and a row's number in that file.
 *
 * <p>A change is found by comparing rows, and relies on no version or history. So it is right for any table and any earlier file.
 */
public final class TableChain {
    /** Names the tables that a file has as a change. One that gained no rows is in this list alone. */
    private static final String CONTINUED = "continued_tables";

    private static final String GONE = "gone_rows";

    private final Transaction transaction;
    private final List<Attachment> files;
    private final List<Set<String>> stored = new ArrayList<>();
    private final List<Set<String>> continued = new ArrayList<>();

    public TableChain(Transaction transaction, List<Attachment> files) {
        this.transaction = transaction;
        this.files = files;
        for (Attachment file : files) {
            Set<String> tables = new TreeSet<>(transaction.tables(file));
            continued.add(
                    tables.remove(CONTINUED)
                            ? Set.copyOf(transaction.texts("SELECT table_name FROM " + file.qualify(CONTINUED)))
                            : Set.of());
            tables.remove(GONE);
            stored.add(tables);
        }
        if (!files.isEmpty() && !continued.get(0).isEmpty()) {
            throw new QueryException(CORRUPTED_DATA, "It holds only changes, and does not say to what");
        }
    }

    /** The tables as of the last file. */
    public List<String> tables() {
        int last = files.size() - 1;
        return last < 0
                ? List.of()
                : Lists.concat(stored.get(last), continued.get(last)).stream()
                        .distinct()
                        .sorted()
                        .toList();
    }

    /** Whether the strings are stored as format 1 had them. Only a whole database can be that old. */
    public boolean lacksBinaryColumns() {
        return !tables().contains(BinaryColumns.TABLE);
    }

    /** The last file that has the table whole. */
    private int start(String table) {
        int link = files.size() - 1;
        while (continued.get(link).contains(table)) {
            link--;
        }
        return link;
    }

    private List<Integer> linksWithRows(String table) {
        return IntStream.range(start(table), files.size())
                .filter(link -> stored.get(link).contains(table))
                .boxed()
                .toList();
    }

    /** A query of the places of a file's rows that later files have taken away. */
    private Optional<String> gone(String table, int link) {
        return Optional.of(files.subList(link + 1, files.size()).stream()
                        .map(file -> "SELECT place FROM %s WHERE table_name = %s AND link = %d"
                                .formatted(file.qualify(GONE), SqlLiterals.string(table), link))
                        .collect(joining(" UNION ALL ")))
                .filter(sql -> !sql.isEmpty()
                        && !transaction
                                .texts("SELECT 'some' FROM (" + sql + ") LIMIT 1")
                                .isEmpty());
    }

    private String remaining(String table, int link, Optional<String> gone) {
        String name = files.get(link).qualify(table);
        return gone.map(places ->
                        "%s AS kept ANTI JOIN (%s) AS gone ON kept.rowid = gone.place".formatted(name, places))
                .orElse(name + " AS kept");
    }

    private List<String> declarations(String table) {
        return transaction.columns(files.get(start(table)), table);
    }

    private static List<String> names(List<String> declarations) {
        return declarations.stream().map(each -> each.split(" ", 2)[0]).toList();
    }

    /** Copies a table into the database, in place of any of that name. The function gives each column its new name. */
    public void copy(String table, String to, UnaryOperator<String> columnNames) {
        String columns = names(declarations(table)).stream()
                .map(name -> "kept." + SqlLiterals.name(name) + " AS " + SqlLiterals.name(columnNames.apply(name)))
                .collect(joining(", "));
        String verb = "CREATE OR REPLACE TABLE " + to + " AS";
        for (int link : linksWithRows(table)) {
            Optional<String> gone = gone(table, link);
            // A join forgets the order, by which scans skip row groups.
            transaction.execute("%s SELECT %s FROM %s%s"
                    .formatted(
                            verb,
                            columns,
                            remaining(table, link, gone),
                            gone.isPresent() ? " ORDER BY kept.rowid" : ""));
            verb = "INSERT INTO " + to;
        }
    }

    /** Writes tables of the database to a file that is to follow these, each as a change where that is possible. */
    public void append(Attachment next, List<String> tables, Runnable beforeEach) {
        if (!files.isEmpty()) {
            transaction.execute("CREATE TABLE " + next.qualify(CONTINUED) + " (table_name VARCHAR)");
            transaction.execute(
                    "CREATE TABLE " + next.qualify(GONE) + " (table_name VARCHAR, link INTEGER, place BIGINT)");
        }
        Set<String> earlier = Set.copyOf(tables());
        for (String table : tables) {
            beforeEach.run();
            if (!earlier.contains(table)
                    || !declarations(table).equals(transaction.columns(null, table))
                    || !appendChange(next, table)) {
                transaction.copyTable(table, next.qualify(table));
            }
        }
    }

    /** Writes nothing, and returns false, if none of the earlier rows is left. */
    private boolean appendChange(Attachment next, String table) {
        // Rows are compared as text, since DuckDB's equality takes 0 and -0 for the same.
        String row = names(declarations(table)).stream().map(SqlLiterals::name).collect(joining(", ", "row(", ")"));
        String digest = "md5_number(CAST(" + row + " AS VARCHAR))";
        transaction.execute("CREATE TEMP TABLE earlier_rows AS "
                + linksWithRows(table).stream()
                        .map(link -> "SELECT %d AS link, kept.rowid AS place, %s AS digest FROM %s"
                                .formatted(link, digest, remaining(table, link, gone(table, link))))
                        .collect(joining(" UNION ALL ")));
        // Where the number of equal rows has changed, all the earlier ones go and all the present ones come.
        transaction.execute("""
                CREATE TEMP TABLE differing_rows AS SELECT digest, max(sketch) AS sketch
                FROM (SELECT digest, NULL AS sketch, -1 AS weight FROM earlier_rows UNION ALL SELECT %s, hash(%s), 1 FROM %s)
                GROUP BY digest HAVING sum(weight) <> 0""".formatted(digest, row, table));
        boolean continues = exists("earlier_rows ANTI JOIN differing_rows USING (digest)") || !exists("earlier_rows");
        if (continues) {
            String name = SqlLiterals.string(table);
            transaction.execute("INSERT INTO %s VALUES (%s)".formatted(next.qualify(CONTINUED), name));
            transaction.execute(
                    "INSERT INTO %s SELECT %s, link, place FROM earlier_rows SEMI JOIN differing_rows USING (digest) ORDER BY link, place"
                            .formatted(next.qualify(GONE), name));
            if (exists("differing_rows WHERE sketch IS NOT NULL")) {
                // A checkpoint may have renumbered the rows by now, so they are found again. The cheap hash spares most
                // the digest.
                transaction.execute("""
                        CREATE TABLE %s AS WITH candidates AS MATERIALIZED (
                            SELECT *, rowid AS candidate_place FROM %s WHERE hash(%s) IN (SELECT sketch FROM differing_rows))
                        SELECT * EXCLUDE (candidate_place) FROM candidates
                        WHERE %s IN (SELECT digest FROM differing_rows) ORDER BY candidate_place""".formatted(next.qualify(table), table, row, digest));
            }
        }
        transaction.execute("DROP TABLE temp.earlier_rows");
        transaction.execute("DROP TABLE temp.differing_rows");
        return continues;
    }

    private boolean exists(String rows) {
        return !transaction.texts("SELECT 'some' FROM " + rows + " LIMIT 1").isEmpty();
    }
}
