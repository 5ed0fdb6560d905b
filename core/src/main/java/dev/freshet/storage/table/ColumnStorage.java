package dev.freshet.storage.table;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.Position;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.storage.commit.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Brings a table's DuckDB tables in line with a change of its columns. Rows keep their history, so this is no change. */
public final class ColumnStorage {
    private ColumnStorage() {}

    /**
     * A new column takes its default, and a retyped one its old values, cast.
     *
     * @param inPlace allows DuckDB's own ALTER, which is instant but cannot share a transaction with changes of rows
     */
    public static void alter(
            Write write, TableDefinition before, TableDefinition after, Analyzer analyzer, boolean inPlace) {
        write.requireLocked(before);
        Transaction transaction = write.transaction();
        Plan.Scan old = before.scan();
        Plan.Scan next = after.scan();
        if (Set.copyOf(old.stored().values()).equals(Set.copyOf(next.stored().values()))) {
            return;
        }
        Map<Column, Expression> values = values(before, old, after, next, analyzer);
        List<String> tables = new ArrayList<>(List.of(before.storedName()));
        Stream.of(TableDefinition.detachedName(before.id()), TableDefinition.mergedName(before.storedName()))
                .filter(transaction::hasTable)
                .forEach(tables::add);
        String removed = TableDefinition.removedName(before.id());
        List<Column> added = next.columns().stream()
                .filter(column -> !old.stored().containsValue(next.stored().get(column)))
                .toList();

        if (inPlace
                && added.stream()
                        .allMatch(column -> values.get(column) instanceof Expression.Literal
                                && column.type().canBeNull())) {
            for (String table : Lists.concat(tables, List.of(removed))) {
                added.forEach(column -> transaction.addColumn(
                        table, requireNonNull(next.stored().get(column)), (Expression.Literal)
                                requireNonNull(values.get(column))));
                old.stored().values().stream()
                        .filter(name -> !next.stored().containsValue(name))
                        .forEach(name -> transaction.dropColumn(table, name));
            }
            return;
        }
        tables.forEach(table -> transaction.rewriteTable(next.from(table), Plans.project(old.from(table), values)));
        // No checkpoint that is still good uses a new column, so removed rows need no real value for it.
        // A stream shows every column, but does not outlive a change of type.
        boolean shown = !write.state().streamsAt(before.id()).isEmpty()
                && next.columns().size() > old.columns().size();
        Plan.Scan side = RemovedRows.scan(old);
        Map<Column, Expression> kept = new LinkedHashMap<>(values);
        if (!shown) {
            added.forEach(column -> kept.put(column, Expressions.defaultOf(column.type())));
        }
        side.columns().stream().skip(old.columns().size()).forEach(column -> kept.put(column, column));
        transaction.rewriteTable(RemovedRows.scan(next), Plans.project(side, kept));
    }

    /** For a table whose values the same write is about to put right. A NULL that a column can no longer hold becomes its type's default. */
    public static void follow(Write write, TableDefinition before, TableDefinition after, Analyzer analyzer) {
        List<ColumnDefinition> lenient = after.columns().stream()
                .map(column -> column.declaration().expression() != null ? column : withTypeDefault(column))
                .toList();
        alter(write, before, after.withColumns(lenient), analyzer, false);
    }

    private static ColumnDefinition withTypeDefault(ColumnDefinition column) {
        String type = column.type().toString();
        Expr value = new Expr.Call(
                "defaultValueOfTypeName", List.of(new Expr.Literal(type, type, Position.NONE)), Position.NONE);
        return new ColumnDefinition(
                column.id(),
                new ColumnDeclaration(
                        column.name(),
                        column.type(),
                        ColumnDeclaration.Kind.DEFAULT,
                        value,
                        null,
                        null,
                        Position.NONE));
    }

    /** Each of the new scan's columns, from the old scan's. */
    private static Map<Column, Expression> values(
            TableDefinition before, Plan.Scan old, TableDefinition after, Plan.Scan next, Analyzer analyzer) {
        Map<String, Expression> byName = new HashMap<>();
        List<ColumnDefinition> stored = before.storedColumns();
        for (int i = 0; i < stored.size(); i++) {
            Column source = old.columns().get(i);
            after.find(stored.get(i).name())
                    .filter(ColumnDefinition::isStored)
                    .ifPresent(column ->
                            byName.put(column.name(), converted(source, column, analyzer.inDatabaseOf(after.name()))));
        }
        ColumnDefaults.complete(analyzer, after, byName, Map.of());
        return Maps.zip(
                next.columns(),
                Lists.concat(
                        after.storedColumns().stream()
                                .map(column -> requireNonNull(byName.get(column.name())))
                                .toList(),
                        HiddenColumn.OF_LIVE_ROWS.stream()
                                .map(hidden -> hidden.in(old))
                                .toList()));
    }

    /** NULL takes the column's DEFAULT when it stops being Nullable. Without one it is an error. */
    private static Expression converted(Column source, ColumnDefinition column, Analyzer analyzer) {
        Expr fallback = column.declaration().expression();
        if (!source.type().isNullable() || column.type().isNullable() || fallback == null) {
            return Expressions.cast(source, column.type());
        }
        return Expressions.cast(
                Expressions.call(
                        "if",
                        Expressions.call("isNull", source),
                        ColumnDefaults.forStorage(analyzer.scalar(fallback, Scope.EMPTY), column.type()),
                        ColumnDefaults.forStorage(source, column.type())),
                column.type());
    }
}
