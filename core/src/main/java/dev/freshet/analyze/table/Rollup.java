package dev.freshet.analyze.table;

import static dev.freshet.error.ErrorCode.BAD_TTL_EXPRESSION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.TableLayout;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A TTL with GROUP BY, which folds the expired rows of each group into one. Plans have the columns of the table's scan. */
public final class Rollup {
    /** Each of these leaves a single row as it is, so a group that is folded already needs no further work. */
    private static final Pattern FUNCTIONS =
            Pattern.compile("(?i)sum|sumWithOverflow|min|max|avg|any|anyLast|argMin|argMax|groupBit(And|Or|Xor)");

    private final TableDefinition table;
    private final TableLayout.Ttl rule;
    private final Plan rows;
    private final Analyzer analyzer;
    private final Scope scope;
    private final Expression isDue;

    Rollup(Analyzer analyzer, TableDefinition table, TableLayout.Ttl rule, Plan rows, Scope scope, Expression isDue) {
        this.analyzer = analyzer;
        this.table = table;
        this.rule = rule;
        this.rows = rows;
        this.scope = scope;
        this.isDue = isDue;
        List<String> primary = table.primaryKey().stream().map(SqlText::of).toList();
        if (Collections.indexOfSubList(
                        primary, rule.groupBy().stream().map(SqlText::of).toList())
                != 0) {
            throw new QueryException(
                    BAD_TTL_EXPRESSION,
                    rule.expiry().position(),
                    "The keys of TTL .. GROUP BY must be a prefix of the primary key");
        }
    }

    public Expression isDue() {
        return isDue;
    }

    /** Rows of different partitions are never folded. */
    public List<Expression> keys() {
        return Lists.concat(
                rule.groupBy().stream().map(key -> analyzer.scalar(key, scope)).toList(),
                new Partitions(analyzer, table, rows).key());
    }

    /** One row for each group. A column that SET leaves out has the value of the group's first row, in the table's order. */
    public Plan folded(Plan expired) {
        List<SortKey> order = Lists.<Expression>concat(
                        table.sortingKey().stream()
                                .map(key -> analyzer.scalar(key, scope))
                                .toList(),
                        List.of(HiddenColumn.BLOCK_NUMBER.in(rows), HiddenColumn.BLOCK_OFFSET.in(rows)))
                .stream()
                .map(SortKey::ascending)
                .toList();
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Function<AggregateCall, Column> compute = call -> {
            Column column = new Column("folded", call.type());
            calls.put(column, call.reduction().dependsOnOrder() ? call.orderedBy(order) : call);
            return column;
        };
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        rows.columns()
                .forEach(column -> outputs.put(
                        column,
                        Expressions.apply(
                                "first",
                                compute.apply(AggregateCall.folding(Reduction.FIRST, column)),
                                term -> term.as(column.type()))));
        rule.assignments().forEach((name, value) -> {
            Column column = rows.columns().get(table.storedColumns().indexOf(assignable(name, value)));
            Expr.Call call = (Expr.Call) value;
            List<Expression> arguments = call.arguments().stream()
                    .map(argument -> analyzer.scalar(argument, scope))
                    .toList();
            Aggregation aggregation = Aggregates.bind(
                    call.name(),
                    Invocation.internal(call.name(), Expressions.terms(arguments)),
                    Invocation.internal(call.name(), List.of()));
            outputs.put(
                    column,
                    ColumnDefaults.forStorage(
                            AggregateCall.finish(call.name(), aggregation, arguments, compute), column.type()));
        });
        Map<Column, Expression> groups = new LinkedHashMap<>();
        keys().forEach(key -> groups.put(new Column("key", key.type()), key));
        return Plans.project(new Plan.Aggregate(expired, groups, calls), outputs);
    }

    private ColumnDefinition assignable(String name, Expr value) {
        ColumnDefinition column = table.column(name);
        if (!column.isStored()
                || !(value instanceof Expr.Call call
                        && Syntax.isPlain(call)
                        && FUNCTIONS.matcher(call.name()).matches()
                        && !call.arguments().isEmpty()
                        && call.arguments().get(0) instanceof Expr.Identifier own
                        && String.join(".", own.parts()).equals(name))) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    value.position(),
                    "TTL .. SET takes a stored column and sum, min, max, avg, any, anyLast, argMin, argMax or a groupBit function of that column");
        }
        return column;
    }
}
