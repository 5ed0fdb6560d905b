package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.CYCLIC_ALIASES;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.Casts;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Works out the columns that were not given from their DEFAULT, MATERIALIZED or ALIAS expressions, in any order. */
public final class ColumnDefaults {
    private final Analyzer analyzer;
    private final TableDefinition table;
    private final Map<String, Expression> values;
    private final Map<String, Expression> given;
    private final Map<String, Expression> missing;
    private final UnaryOperator<Expression> once;
    private final Set<String> started = new HashSet<>();
    private final Set<String> done = new HashSet<>();

    private ColumnDefaults(
            Analyzer analyzer,
            TableDefinition table,
            Map<String, Expression> values,
            Map<String, Expression> missing,
            UnaryOperator<Expression> once) {
        this.once = once;
        this.analyzer = analyzer.inDatabaseOf(table.name());
        this.table = table;
        this.values = values;
        this.given = Map.copyOf(values);
        this.missing = missing;
    }

    /**
     * Adds a value for each of the table's columns that has none.
     *
     * @param missing holds, for a column that is given in some rows only, the condition under which it is not
     */
    public static void complete(
            Analyzer analyzer, TableDefinition table, Map<String, Expression> values, Map<String, Expression> missing) {
        complete(analyzer, table, values, missing, value -> value);
    }

    /** The function turns a volatile value into a column, so that the defaults that depend on it see the value that is stored. */
    public static void complete(
            Analyzer analyzer,
            TableDefinition table,
            Map<String, Expression> values,
            Map<String, Expression> missing,
            UnaryOperator<Expression> once) {
        ColumnDefaults defaults = new ColumnDefaults(analyzer, table, values, missing, once);
        table.columns().forEach(defaults::complete);
    }

    public static Expression forStorage(Expression value, Type type) {
        return value.type().equals(type)
                ? value
                : Expressions.apply("CAST", value, term -> Casts.forStorage(term, type));
    }

    /** The arrays of a Nested go in step, so one that is left out is as long as another that is there. */
    private Expression typeDefault(ColumnDefinition column) {
        String prefix = column.name().substring(0, column.name().indexOf('.') + 1);
        if (prefix.isEmpty() || !(column.type() instanceof Type.Array array)) {
            return Expressions.defaultOf(column.type());
        }
        List<Expression> lengths = table.columns().stream()
                .filter(other -> other.name().startsWith(prefix)
                        && !other.equals(column)
                        && other.type() instanceof Type.Array
                        && given.containsKey(other.name()))
                .map(other -> Expressions.call("length", requireNonNull(given.get(other.name()))))
                .toList();
        return lengths.isEmpty()
                ? Expressions.defaultOf(column.type())
                : Expressions.cast(
                        Expressions.call(
                                "arrayWithConstant",
                                Expressions.call(
                                        "assumeNotNull",
                                        Expressions.call(
                                                "greatest",
                                                Lists.concat(lengths, List.of(Expressions.FALSE, Expressions.FALSE)))),
                                Expressions.defaultOf(array.element())),
                        column.type());
    }

    private void complete(ColumnDefinition column) {
        String name = column.name();
        Expression value = values.get(name);
        Expression absent = missing.get(name);
        if (done.contains(name) || (value != null && absent == null)) {
            return;
        }
        if (!started.add(name)) {
            throw new QueryException(
                    CYCLIC_ALIASES, "The default of column " + Quoting.backQuoted(name) + " depends on itself");
        }
        Expr expression = column.declaration().expression();
        Expression fallback = expression == null ? typeDefault(column) : Expressions.defaultOf(column.type());
        if (expression != null) {
            Identifiers.columns(expression, table).forEach(this::complete);
            fallback = forStorage(analyzer.scalar(expression, Scope.of(values)), column.type());
            if (Expressions.has(fallback, Stability.VOLATILE)) {
                fallback = once.apply(fallback);
            }
        }
        values.put(
                name,
                value == null || absent == null
                        ? fallback
                        : Expressions.cast(Expressions.call("if", absent, fallback, value), column.type()));
        done.add(name);
    }
}
