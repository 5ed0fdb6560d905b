package dev.freshet.mirror;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.connector.source.LogEvent;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.error.Position;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableLayout;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The local columns for a table of a source. An array cannot be NULL here, so one that can there gets a further column which says
 * whether it is. Those come after the others, and {@code SELECT *} leaves them out.
 */
final class TableShape {
    private static final String NULL_MARK = "$is_null";

    private final SourceTable source;
    private final List<Field> fields = new ArrayList<>();

    /** The places of the arrays that can be NULL. */
    private final int[] marked;

    TableShape(SourceTable source) {
        this.source = source;
        List<SourceTable.Column> columns = source.columns();
        marked = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).isNullable()
                        && !columns.get(i).type().base().canBeNull())
                .toArray();
        columns.forEach(
                column -> fields.add(new Field(column.name(), column.type().orNullIf(column.isNullable()))));
        Arrays.stream(marked)
                .forEach(i -> fields.add(new Field(markFor(columns.get(i).name()), Types.BOOL)));
    }

    /** The source may have a column of the usual name, which keeps it. */
    private String markFor(String column) {
        String name = column + NULL_MARK;
        return fields.stream().anyMatch(field -> field.name().equals(name)) ? markFor(name) : name;
    }

    SourceTable source() {
        return source;
    }

    List<Field> fields() {
        return fields;
    }

    /** The key's part of a list that has something for each field. */
    <T> List<T> key(List<T> all) {
        return source.key().stream().map(all::get).toList();
    }

    /** A row of the source with a value for each field. */
    @Nullable
    Object[] stored(@Nullable Object[] row) {
        if (marked.length == 0) {
            return row;
        }
        @Nullable Object[] all = Arrays.copyOf(row, fields.size());
        for (int i = 0; i < marked.length; i++) {
            Object array = row[marked[i]];
            all[row.length + i] = LogEvent.UNCHANGED.equals(array) ? LogEvent.UNCHANGED : (Object) (array == null);
            all[marked[i]] = array == null ? List.of() : array;
        }
        return all;
    }

    /** @param columnId gives the id for a field */
    TableDefinition definition(long id, QualifiedName name, ToLongFunction<Field> columnId) {
        List<ColumnDefinition> columns = new ArrayList<>();
        for (Field field : fields) {
            boolean isMark = columns.size() >= source.columns().size();
            columns.add(new ColumnDefinition(
                    columnId.applyAsLong(field),
                    new ColumnDeclaration(
                            field.name(),
                            field.type(),
                            isMark ? ColumnDeclaration.Kind.MATERIALIZED : ColumnDeclaration.Kind.PLAIN,
                            isMark ? new Expr.Literal(false, "false", Position.NONE) : null,
                            null,
                            null,
                            Position.NONE)));
        }
        List<Expr> order = key(fields).stream()
                .<Expr>map(field -> new Expr.Identifier(List.of(field.name()), Position.NONE))
                .toList();
        TableLayout layout = TableLayout.NONE
                .withEngine(new Expr.Call("MergeTree", List.of(), Position.NONE))
                .withKeys(order, null);
        return new TableDefinition(id, name, columns, List.of(), layout, null);
    }

    /** What keeps the local table from simply following the source to these columns, if anything does. */
    Optional<String> conflict(TableDefinition local) {
        List<String> key = local.sortingKey().stream()
                .map(part -> ((Expr.Identifier) part).parts().get(0))
                .toList();
        if (!key.equals(key(fields).stream().map(Field::name).toList())) {
            return Optional.of("its key has changed");
        }
        for (Field field : fields) {
            Type old = local.find(field.name()).map(ColumnDefinition::type).orElse(field.type());
            if (!holdsAllOf(field.type().base(), old.base())) {
                return Optional.of("the column %s has changed from %s to %s"
                        .formatted(Quoting.backQuoted(field.name()), old, field.type()));
            }
        }
        return Optional.empty();
    }

    private static boolean holdsAllOf(Type wide, Type narrow) {
        if (wide instanceof Type.Int to && narrow instanceof Type.Int from) {
            return to.holds(from.min()) && to.holds(from.max());
        } else if (wide instanceof Type.Decimal to && narrow instanceof Type.Decimal from) {
            return to.scale() >= from.scale() && to.precision() - to.scale() >= from.precision() - from.scale();
        } else if (wide instanceof Type.Decimal to && narrow instanceof Type.Int from) {
            return to.precision() - to.scale() >= from.max().toString().length();
        } else if (wide instanceof Type.Floating to && narrow instanceof Type.Floating from) {
            return to.bits() >= from.bits();
        } else if (wide instanceof Type.DateTime64 to && narrow instanceof Type.DateTime64 from) {
            return to.precision() >= from.precision() && Objects.equals(to.zone(), from.zone());
        } else if (wide instanceof Type.Array to && narrow instanceof Type.Array from) {
            return holdsAllOf(to.element().base(), from.element().base());
        }
        return wide.equals(narrow);
    }
}
