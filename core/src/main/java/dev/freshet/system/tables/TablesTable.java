package dev.freshet.system.tables;

import static java.util.stream.Collectors.joining;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.plan.Plan;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.tables. */
final class TablesTable {
    private static final String STRUCTURE = """
            database String, name String, engine String, create_table_query String, sorting_key String, partition_key String,
            total_rows Nullable(UInt64), comment String, primary_key String, is_temporary UInt8, sampling_key String,
            engine_full String, as_select String, uuid UUID, has_own_data UInt8, total_bytes Nullable(UInt64),
            total_bytes_uncompressed Nullable(UInt64), storage_policy String, table String""";

    private TablesTable() {}

    static Plan plan(SystemCatalog.Request read, SystemCatalog catalog, TableSizes.Measure sizes) {
        State state = read.state();
        Stream<List<@Nullable Object>> own = catalog.names().stream()
                .map(name -> Rows.row(
                        Schema.SYSTEM,
                        name,
                        "System",
                        "",
                        "",
                        "",
                        null,
                        "",
                        "",
                        0L,
                        "",
                        "System",
                        "",
                        new UUID(0, 0),
                        0L,
                        null,
                        null,
                        "",
                        name));
        return Rows.table(
                STRUCTURE,
                Stream.concat(state.schema().listed(read.reader()).stream().map(each -> row(each, read, sizes)), own));
    }

    private static List<@Nullable Object> row(
            Definition definition, SystemCatalog.Request read, TableSizes.Measure sizes) {
        TableDefinition table = definition instanceof TableDefinition stored ? stored : null;
        TableLayout layout = table == null ? TableLayout.NONE : table.layout();
        boolean hasRows = table != null && !table.isExternal() && !TableEngine.namesTables(table.engine());
        boolean showsSize = hasRows && !new ViewRights(read.schema()).hidesRows(read.reader(), definition.name());
        double bytes = table == null ? 0 : sizes.rowBytes(table) * sizes.rows(table);
        return Rows.row(
                definition.name().shownDatabase(),
                definition.name().table(),
                definition.engine(),
                SqlText.of(definition.syntax()),
                table == null ? "" : text(table.sortingKey().stream()),
                text(Stream.ofNullable(layout.partitionBy())),
                showsSize
                        ? BigInteger.valueOf(
                                read.state().version(definition.id()).rows())
                        : null,
                Objects.requireNonNullElse(definition.comment(), ""),
                table == null ? "" : text(table.primaryKey().stream()),
                Rows.flag(Place.isTemporary(definition.name().database())),
                text(Stream.ofNullable(layout.sampleBy())),
                table == null ? "" : SqlText.of(layout),
                definition instanceof ViewDefinition view
                        ? SqlText.of(view.query().syntax())
                        : "",
                Definition.uuid(definition),
                Rows.flag(hasRows),
                showsSize ? sizes.onDisk(bytes) : null,
                showsSize ? BigInteger.valueOf(Math.round(bytes)) : null,
                hasRows && table != null && table.tableEngine().isMergeTree() ? "default" : "",
                definition.name().table());
    }

    private static String text(Stream<Expr> key) {
        return key.map(SqlText::of).collect(joining(", "));
    }
}
