package dev.freshet.mirrors.postgres;

import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.context.Settings;
import dev.freshet.mirrors.Cell;
import dev.freshet.mirrors.Link;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Reads the definitions of one schema's tables.
 *
 * @param publication is empty for a single read
 */
record PostgresCatalog(Link link, Settings settings, String publication) {
    private static final String TABLES = """
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE n.nspname = ? AND c.relname = ANY (?::name[]) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')""";

    private static final String BELOW = """
            WITH RECURSIVE below(id) AS (
                SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid
                UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = id)""";

    /** The labels and the fields within a type that is not built in, at any depth. ALTER TYPE changes them, and so the text of stored values. */
    private static final String OWN_TYPE = """
            CASE WHEN a.atttypid >= 16384 THEN (
              WITH RECURSIVE part(id) AS (
                SELECT a.atttypid
                UNION SELECT unnest(ARRAY[typelem, typbasetype] || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0))
                FROM part JOIN pg_type t ON t.oid = id)
              SELECT string_agg(concat(
                ARRAY(SELECT enumlabel FROM pg_enum e WHERE enumtypid = id ORDER BY e.oid),
                ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0 ORDER BY attnum)), ',' ORDER BY id)
              FROM part JOIN pg_type t ON t.oid = id) END""";

    /**
     * All that can change rows without a trace in the log. A column's xmin changes with ALTER COLUMN, which may rewrite its values. A
     * partition's file changes with TRUNCATE, and a table's entry in the publication if it was left out for a time.
     */
    private static final String DEFINITION = """
            md5(concat_ws('|', c.oid, c.relreplident, c.relpersistence, c.relispartition,
                (SELECT string_agg(concat_ws(':', attnum, a.xmin, %s), ',' ORDER BY attnum)
                FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0),
                (SELECT string_agg(indkey::text, ',' ORDER BY indexrelid) FROM pg_index WHERE indrelid = c.oid AND (indisprimary OR indisreplident)),
                (%s SELECT string_agg(concat_ws(':', p.oid, p.relfilenode, p.relreplident), ',' ORDER BY p.oid) FROM below JOIN pg_class p ON p.oid = id),
                (SELECT r.oid FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid WHERE prrelid = c.oid AND pubname = ?)))""".formatted(OWN_TYPE, BELOW);

    private static final String DESCRIPTION = """
            SELECT c.relname, c.oid, %s, c.reltuples::bigint,
                   (SELECT array_to_string((indkey::int2[])[0:indnkeyatts - 1], ' ') FROM pg_index
                    WHERE indrelid = c.oid AND indimmediate AND CASE c.relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END),
                   CASE WHEN c.relkind NOT IN ('r', 'p') THEN 'it is no table with rows of its own'
                        WHEN c.relispartition THEN 'it is a partition. Mirror the table that it belongs to'
                        WHEN c.relpersistence <> 'p' THEN format('it is not logged. Run there: ALTER TABLE %%I.%%I SET LOGGED', n.nspname, c.relname)
                        WHEN c.relreplident = 'n' THEN format('it has no replica identity. Run there: ALTER TABLE %%I.%%I REPLICA IDENTITY DEFAULT', n.nspname, c.relname)
                        WHEN EXISTS (%s SELECT FROM below JOIN pg_class p ON p.oid = id
                                     WHERE c.relkind = 'r' OR p.relkind = 'f' OR p.relpersistence <> 'p' OR p.relreplident IN ('n', 'i') OR c.relreplident = 'i')
                        THEN 'other tables inherit from it, or not all its partitions are logged by its primary key' END
            %s""".formatted(DEFINITION, BELOW, TABLES);

    String schema() {
        return settings.get(MirrorSettings.POSTGRES_SCHEMA);
    }

    String sqlName(String table) {
        return Relation.quoted(schema()) + "." + Relation.quoted(table);
    }

    List<String> tables() {
        return link.column("""
                SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
                WHERE nspname = ? AND relkind IN ('r', 'p') AND NOT relispartition""", schema());
    }

    /** The given columns for each of the tables that exist. Their table of the catalog is named c. */
    List<List<String>> select(String columns, Collection<String> tables) {
        return link.rows("SELECT " + columns + " " + TABLES, schema(), tables.toArray(String[]::new));
    }

    /** The {@link Relation#definition} of each of the tables that exist. */
    Map<String, String> definitions(Collection<String> tables) {
        return link
                .rows(
                        "SELECT c.relname, " + DEFINITION + " " + TABLES,
                        publication,
                        schema(),
                        tables.toArray(String[]::new))
                .stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1)));
    }

    List<Relation> describe(Collection<String> tables) {
        PostgresTypes types = new PostgresTypes(link);
        return link.rows(DESCRIPTION, publication, schema(), tables.toArray(String[]::new)).stream()
                .map(row -> relation(row, types))
                .toList();
    }

    /** The log has no generated columns, so a mirror leaves them out. */
    private Relation relation(List<String> row, PostgresTypes types) {
        String name = row.get(0);
        long oid = Long.parseLong(row.get(1));
        List<String> asText = MirrorSettings.list(settings, MirrorSettings.AS_TEXT);
        List<SourceTable.Column> columns = new ArrayList<>();
        List<Cell> cells = new ArrayList<>();
        List<String> layout = new ArrayList<>();
        List<String> numbers = new ArrayList<>();
        for (List<String> column : link.rows("""
                SELECT attname, atttypid, atttypmod, attndims, attnotnull, attnum FROM pg_attribute
                WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped AND (attgenerated = '' OR ?) ORDER BY attnum""", oid, publication.isEmpty())) {
            long type = Long.parseLong(column.get(1));
            int modifier = Integer.parseInt(column.get(2));
            PostgresTypes.Mapped mapped = asText.contains(name + "." + column.get(0))
                    ? PostgresTypes.TEXT
                    : types.of(type, modifier, Integer.parseInt(column.get(3)));
            columns.add(new SourceTable.Column(
                    column.get(0), mapped.type(), !column.get(4).startsWith("t")));
            cells.add(mapped.cell());
            layout.add(Relation.layoutOf(column.get(0), type, modifier));
            numbers.add(column.get(5));
        }
        List<Integer> key =
                Stream.of(row.get(4).split(" ", -1)).map(numbers::indexOf).toList();
        String obstacle = !row.get(5).isEmpty() || !key.contains(-1)
                ? row.get(5)
                : "it has no primary key that is checked at once and has no generated column. Run there: ALTER TABLE %s ADD PRIMARY KEY (..)"
                        .formatted(sqlName(name));
        String signature = row.get(2)
                + asText.stream().filter(each -> each.startsWith(name + ".")).toList();
        return new Relation(
                oid,
                sqlName(name),
                new SourceTable(name, columns, key, signature, Math.max(0, Long.parseLong(row.get(3))), obstacle),
                cells,
                layout,
                row.get(2));
    }
}
