package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import java.util.Locale;
import java.util.Map;

/** The standard's catalog. Each table is a query on system tables, so a user sees in it just what they see there. */
final class InformationSchema {
    private static final Map<String, String> QUERIES =
            Map.of("schemata", """
            SELECT name AS catalog_name, name AS schema_name, 'default' AS schema_owner,
                   NULL::Nullable(String) AS default_character_set_catalog, NULL::Nullable(String) AS default_character_set_schema,
                   NULL::Nullable(String) AS default_character_set_name, NULL::Nullable(String) AS sql_path
            FROM system.databases""", "tables", """
            SELECT database AS table_catalog, database AS table_schema, name AS table_name,
                   multiIf(engine LIKE '%View', 'VIEW', engine = 'System', 'SYSTEM VIEW', has_own_data = 0, 'FOREIGN TABLE', 'BASE TABLE') AS table_type,
                   total_rows AS table_rows, total_bytes AS data_length, NULL::Nullable(UInt64) AS index_length,
                   toNullable('utf8mb4_0900_ai_ci') AS table_collation, toNullable(comment) AS table_comment
            FROM system.tables""", "views", """
            SELECT database AS table_catalog, database AS table_schema, name AS table_name, as_select AS view_definition,
                   'NONE' AS check_option, 'NO' AS is_updatable, if(engine = 'MaterializedView', 'YES', 'NO') AS is_insertable_into,
                   'NO' AS is_trigger_updatable, 'NO' AS is_trigger_deletable, 'NO' AS is_trigger_insertable_into
            FROM system.tables WHERE engine LIKE '%View'""", "columns", """
            SELECT database AS table_catalog, database AS table_schema, table AS table_name, name AS column_name,
                   position AS ordinal_position, default_expression AS column_default, toString(type LIKE 'Nullable(%)') AS is_nullable,
                   type AS data_type, character_octet_length AS character_maximum_length, character_octet_length,
                   numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision,
                   NULL::Nullable(String) AS character_set_catalog, NULL::Nullable(String) AS character_set_schema,
                   NULL::Nullable(String) AS character_set_name, NULL::Nullable(String) AS collation_catalog,
                   NULL::Nullable(String) AS collation_schema, NULL::Nullable(String) AS collation_name,
                   NULL::Nullable(String) AS domain_catalog, NULL::Nullable(String) AS domain_schema, NULL::Nullable(String) AS domain_name,
                   toNullable(multiIf(default_kind = 'DEFAULT', 'DEFAULT_GENERATED', default_kind = 'MATERIALIZED', 'STORED GENERATED',
                                      default_kind = 'ALIAS', 'VIRTUAL GENERATED', '')) AS extra,
                   comment AS column_comment, type AS column_type
            FROM system.columns""");

    private InformationSchema() {}

    static boolean isNamed(String database) {
        return database.equals("information_schema") || database.equals("INFORMATION_SCHEMA");
    }

    /** As in ClickHouse, each column is there twice, the second time in capitals. */
    static Plan table(QualifiedName name, Analyzer analyzer) {
        String query = QUERIES.get(name.table().toLowerCase(Locale.ROOT));
        if (query == null) {
            throw new QueryException(UNKNOWN_TABLE, "Table " + name + " does not exist");
        }
        Plan rows = QueryAnalyzer.analyze(Parser.query(query), new QueryContext(analyzer));
        Map<Column, Expression> outputs = Plans.identity(rows.columns());
        rows.columns()
                .forEach(column ->
                        outputs.put(new Column(column.name().toUpperCase(Locale.ROOT), column.type()), column));
        return Plans.project(rows, outputs);
    }
}
