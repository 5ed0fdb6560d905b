package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;
import static dev.freshet.error.ErrorCode.NO_SUCH_PROJECTION_IN_TABLE;

import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.TableElement;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** ADD and DROP of constraints, indexes and projections. As in ClickHouse, a new constraint holds only for rows that are inserted later. */
final class ElementChanges {
    private ElementChanges() {}

    static TableDefinition add(TableDefinition table, Alteration.AddElement add) {
        TableElement element = add.element();
        if (!has(table, element.getClass(), element.name())) {
            return table.withElements(Lists.concat(table.elements(), List.of(element)));
        }
        if (add.ifNotExists()) {
            return table;
        }
        throw new QueryException(
                ILLEGAL_COLUMN,
                "Table %s already has the %s %s"
                        .formatted(table.name(), title(element.getClass()), Quoting.backQuoted(element.name())));
    }

    /** An index may be missing, as a table of format 1 has none of those that it was created with. */
    static TableDefinition drop(TableDefinition table, Alteration.DropElement drop) {
        if (!has(table, drop.kind(), drop.name()) && !drop.ifExists() && drop.kind() != TableElement.SkipIndex.class) {
            throw new QueryException(
                    drop.kind() == TableElement.Projection.class ? NO_SUCH_PROJECTION_IN_TABLE : BAD_ARGUMENTS,
                    "Table %s has no %s %s"
                            .formatted(table.name(), title(drop.kind()), Quoting.backQuoted(drop.name())));
        }
        return table.withElements(table.elements().stream()
                .filter(each -> !(drop.kind().isInstance(each) && each.name().equals(drop.name())))
                .toList());
    }

    /** The table without the indexes on a column that is going. */
    static TableDefinition withoutIndexesOn(TableDefinition table, ColumnDefinition column) {
        return table.withElements(table.elements().stream()
                .filter(each -> !(each instanceof TableElement.SkipIndex index
                        && Identifiers.columns(index.key(), table).contains(column)))
                .toList());
    }

    /** A projection's query stays as it is, so renaming a column that its view reads is refused. */
    static TableElement renamed(TableElement element, UnaryOperator<Expr> rename) {
        if (element instanceof TableElement.SkipIndex index) {
            return new TableElement.SkipIndex(
                    index.name(), rename.apply(index.key()), index.type(), index.granularity());
        }
        return element instanceof TableElement.Constraint constraint
                ? new TableElement.Constraint(constraint.name(), rename.apply(constraint.condition()))
                : element;
    }

    private static String title(Class<? extends TableElement> kind) {
        return kind == TableElement.SkipIndex.class
                ? "index"
                : kind.getSimpleName().toLowerCase(Locale.ROOT);
    }

    private static boolean has(TableDefinition table, Class<? extends TableElement> kind, String name) {
        return table.elements(kind).stream().anyMatch(each -> each.name().equals(name));
    }
}
