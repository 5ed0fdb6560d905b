package dev.freshet.sql.parser;

import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import dev.freshet.type.Quoting;
import org.jspecify.annotations.Nullable;

/** The SHOW statements that are short for a query of a system table. A filter is a condition on {@code name}. */
final class ShowQueries {
    private ShowQueries() {}

    static Statement processes() {
        return select("* FROM system.processes", null, "elapsed DESC");
    }

    static Statement column(String column, String table) {
        return select(column + " FROM system." + table, null, column);
    }

    static Statement engines() {
        return select("* FROM system.table_engines", null, "name");
    }

    static Statement functions(@Nullable Expr filter) {
        return select("* FROM system.functions", filter, "name");
    }

    static Statement settings(boolean changedOnly, @Nullable Expr filter) {
        return select(
                "name, type, value FROM (SELECT * FROM system.settings%s)"
                        .formatted(changedOnly ? " WHERE changed" : ""),
                filter,
                "name");
    }

    static Statement temporaryTables(boolean full, @Nullable Expr filter) {
        return select(
                (full ? "name, engine" : "name") + " FROM (SELECT * FROM system.tables WHERE is_temporary)",
                filter,
                "name");
    }

    static Statement columns(@Nullable String database, String table, @Nullable Expr filter) {
        return select(
                """
                name AS field, type, if(startsWith(type, 'Nullable') OR startsWith(type, 'LowCardinality(Nullable'), 'YES', 'NO') AS `null`,
                trim(concat(if(is_in_primary_key, 'PRI', ''), if(is_in_sorting_key, ' SOR', ''))) AS key,
                if(default_kind = '', NULL, default_expression) AS `default`, '' AS extra
                FROM (SELECT * FROM system.columns WHERE database = %s AND table = %s)""".formatted(database == null ? "currentDatabase()" : Quoting.string(database), Quoting.string(table)),
                filter,
                "field");
    }

    private static Statement select(String what, @Nullable Expr filter, String order) {
        String where = filter == null ? "" : " WHERE " + SqlText.of(filter);
        return new Statement.Select(Parser.query("SELECT " + what + where + " ORDER BY " + order));
    }
}
