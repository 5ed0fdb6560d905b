package dev.freshet.system.tables;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.columns. */
public final class ColumnsTable {
    private static final String STRUCTURE = """
                database String, table String, name String, type String, position UInt64, default_kind String,
                default_expression String, comment String, is_in_partition_key UInt8, is_in_sorting_key UInt8,
                is_in_primary_key UInt8, character_octet_length Nullable(UInt64), numeric_precision Nullable(UInt64),
                numeric_precision_radix Nullable(UInt64), numeric_scale Nullable(UInt64), datetime_precision Nullable(UInt64),
            is_in_sampling_key UInt8, compression_codec String, data_compressed_bytes UInt64, data_uncompressed_bytes UInt64,
            marks_bytes UInt64""";

    private ColumnsTable() {}

    static Plan plan(SystemCatalog.Request read, SystemCatalog catalog, TableSizes.Measure sizes) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Definition definition : read.schema().listed(read.reader())) {
            if (definition instanceof TableDefinition table) {
                boolean hidesSize = new ViewRights(read.schema()).hidesRows(read.reader(), table.name());
                long position = 0;
                for (ColumnDefinition column : table.columns()) {
                    long bytes = hidesSize ? 0 : sizes.columnBytes(table, column);
                    rows.add(row(
                            table.name(),
                            table,
                            ++position,
                            describe(column),
                            column.type(),
                            sizes.onDisk((double) bytes),
                            bytes));
                }
            } else {
                addRows(definition.name(), viewColumns(definition, read.columnsOf()), rows);
            }
        }
        for (String name : catalog.names()) {
            List<Field> fields = name.equals("columns")
                    ? Plans.fields(Rows.table(STRUCTURE, Stream.empty()))
                    : catalog.columns(name, read);
            addRows(new QualifiedName(Schema.SYSTEM, name), fields, rows);
        }
        return Rows.table(STRUCTURE, rows.stream());
    }

    private static void addRows(QualifiedName owner, List<Field> fields, List<List<@Nullable Object>> rows) {
        long position = 0;
        for (Field field : fields) {
            rows.add(row(owner, null, ++position, describe(field), field.type(), BigInteger.ZERO, 0));
        }
    }

    /** The seven fields of DESCRIBE: name, type, kind of default, default, comment, codec and TTL. */
    public static List<String> describe(ColumnDefinition column) {
        ColumnDeclaration declared = column.declaration();
        return List.of(
                column.name(),
                column.type().toString(),
                declared.kind() == ColumnDeclaration.Kind.PLAIN
                        ? ""
                        : declared.kind().name(),
                declared.expression() == null ? "" : SqlText.of(declared.expression()),
                Objects.requireNonNullElse(declared.comment(), ""),
                "",
                declared.ttl() == null ? "" : SqlText.of(declared.ttl()));
    }

    public static List<String> describe(Field field) {
        return List.of(field.name(), field.type().toString(), "", "", "", "", "");
    }

    /** A view whose query no longer holds has no columns to show, and must not hide those of the rest. */
    private static List<Field> viewColumns(Definition view, Function<Definition, List<Field>> columnsOf) {
        try {
            return columnsOf.apply(view);
        } catch (QueryException broken) {
            return List.of();
        }
    }

    private static List<@Nullable Object> row(
            QualifiedName owner,
            @Nullable TableDefinition table,
            long position,
            List<String> described,
            Type type,
            BigInteger onDisk,
            long bytes) {
        String name = described.get(0);
        List<@Nullable Object> row = new ArrayList<>(Rows.row(
                owner.shownDatabase(),
                owner.table(),
                name,
                described.get(1),
                BigInteger.valueOf(position),
                described.get(2),
                described.get(3),
                described.get(4),
                Rows.flag(table != null
                        && uses(Stream.ofNullable(table.layout().partitionBy()).toList(), name)),
                Rows.flag(table != null && uses(table.sortingKey(), name)),
                Rows.flag(table != null && uses(table.primaryKey(), name))));
        sizes(type).forEach(size -> row.add(size == null ? null : BigInteger.valueOf(size)));
        row.addAll(Rows.row(
                Rows.flag(table != null
                        && uses(Stream.ofNullable(table.layout().sampleBy()).toList(), name)),
                described.get(5),
                onDisk,
                BigInteger.valueOf(bytes),
                BigInteger.ZERO));
        return row;
    }

    private static boolean uses(List<Expr> key, String column) {
        return key.stream()
                .anyMatch(part -> part instanceof Expr.Identifier name
                        ? String.join(".", name.parts()).equals(column)
                        : uses(Syntax.children(part), column));
    }

    /** Returns the type's length, precision, radix, scale and precision of time. */
    private static List<@Nullable Integer> sizes(Type declared) {
        Type type = declared instanceof Type.OrNull nullable ? nullable.inner() : declared;
        if (type instanceof Type.FixedString text) {
            return Arrays.asList(text.length(), null, null, null, null);
        }
        if (type instanceof Type.Int integer) {
            return Arrays.asList(null, integer.bits(), 2, 0, null);
        }
        if (type instanceof Type.Decimal decimal) {
            return Arrays.asList(null, decimal.precision(), 10, decimal.scale(), null);
        }
        if (type instanceof Type.DateTime64 moment) {
            return Arrays.asList(null, null, null, null, moment.precision());
        }
        boolean isTime = type instanceof Type.DateTime || type.equals(Types.DATE) || type.equals(Types.DATE32);
        return Arrays.asList(null, null, null, null, isTime ? Integer.valueOf(0) : null);
    }
}
