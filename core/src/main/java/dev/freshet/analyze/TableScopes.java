package dev.freshet.analyze;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.PartitionName;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The names of a table's columns: stored ones, ALIAS ones, and the two that identify a row. */
public final class TableScopes {
    static final Type NAME = new Type.LowCardinality(Types.STRING);

    /** A table has one part for each partition, under the partition's id. */
    static final List<String> VIRTUAL =
            List.of("_part", "_partition_id", "_partition_value", "_table", "_database", "_shard_num");

    private TableScopes() {}

    static Expression name(String text) {
        return new Expression.Literal(NAME, text);
    }

    /** Those of the virtual columns that the clauses name, as most queries would not repay the work of the others. */
    static Scope virtual(
            Analyzer analyzer, TableDefinition table, Plan rows, List<List<String>> qualifiers, List<Expr> clauses) {
        Set<String> named = new HashSet<>();
        clauses.forEach(clause -> collectVirtual(clause, named));
        return named.isEmpty() || table.isExternal()
                ? Scope.EMPTY
                : new Scope(VIRTUAL.stream()
                        .filter(named::contains)
                        .map(name -> new Scope.Entry(
                                name,
                                switch (name) {
                                    case "_table" -> name(table.name().table());
                                    case "_database" -> name(table.name().database());
                                    case "_shard_num" -> new Expression.Literal(Types.UINT32, 1L);
                                    case "_partition_value" ->
                                        Expressions.call("tuple", partitionKey(analyzer, table, rows));
                                    default ->
                                        Expressions.cast(
                                                new PartitionName(partitionKey(analyzer, table, rows)).id(), NAME);
                                },
                                qualifiers,
                                false))
                        .toList());
    }

    private static void collectVirtual(Expr expression, Set<String> names) {
        if (expression instanceof Expr.Identifier name) {
            name.parts().stream().filter(VIRTUAL::contains).forEach(names::add);
        }
        Syntax.children(expression).forEach(child -> collectVirtual(child, names));
    }

    static List<List<String>> qualifiers(QualifiedName name, @Nullable String alias) {
        List<List<String>> own = List.of(List.of(name.table()), List.of(name.database(), name.table()));
        return alias == null ? own : Lists.concat(List.of(List.of(alias)), own);
    }

    static Scope of(Analyzer analyzer, TableDefinition table, Plan rows, List<List<String>> qualifiers) {
        Map<String, Expression> values = new LinkedHashMap<>();
        Iterator<Column> stored = rows.columns().iterator();
        table.storedColumns().forEach(column -> values.put(column.name(), stored.next()));
        ColumnDefaults.complete(analyzer, table, values, Map.of());
        List<Scope.Entry> entries = new ArrayList<>();
        table.columns().stream()
                .filter(column -> !column.isEphemeral())
                .forEach(column -> entries.add(new Scope.Entry(
                        column.name(), requireNonNull(values.get(column.name())), qualifiers, column.isOrdinary())));
        if (table.isQueue()) {
            stored.forEachRemaining(
                    virtual -> entries.add(new Scope.Entry(virtual.name(), virtual, qualifiers, false)));
            return new Scope(entries);
        }
        for (HiddenColumn hidden : List.of(HiddenColumn.BLOCK_NUMBER, HiddenColumn.BLOCK_OFFSET)) {
            Expression value = Expressions.cast(hidden.in(rows), Types.UINT64);
            entries.add(new Scope.Entry(hidden.storedName(), value, qualifiers, false));
        }
        return new Scope(entries);
    }

    /** The parts of the table's partition key, stated on rows that have the columns of its scan. */
    public static List<Expression> partitionKey(Analyzer analyzer, TableDefinition table, Plan rows) {
        Expr key = table.layout().partitionBy();
        return key == null
                ? List.of()
                : Syntax.tupleElements(key).stream()
                        .map(part -> analyzer.scalar(part, analyzer.scope(table, rows)))
                        .toList();
    }
}
