package dev.freshet.analyze;

import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What the merging engines make of rows with equal sorting keys. Plans in and out have the columns of the table's scan.
 * "First" and "last" go by the order of insertion, which updates do not change.
 */
public final class MergeRules {
    private final TableDefinition table;
    private final Plan rows;
    private final Scope scope;
    private final List<Expression> keys;
    private final List<SortKey> oldestFirst;

    private MergeRules(Analyzer analyzer, TableDefinition table, Plan rows, boolean acrossPartitions) {
        this.table = table;
        this.rows = rows;
        this.scope = analyzer.scope(table, rows);
        this.keys = keys(analyzer, table, rows, acrossPartitions);
        this.oldestFirst = Stream.of(HiddenColumn.BLOCK_NUMBER, HiddenColumn.BLOCK_OFFSET)
                .map(hidden -> SortKey.ascending(hidden.in(rows)))
                .toList();
    }

    /** The values that rows must share to merge in storage. */
    public static List<Expression> keys(Analyzer analyzer, TableDefinition table, Plan rows) {
        return keys(analyzer, table, rows, false);
    }

    private static List<Expression> keys(
            Analyzer analyzer, TableDefinition table, Plan rows, boolean acrossPartitions) {
        List<Expr> syntax = new ArrayList<>(table.sortingKey());
        if (!acrossPartitions && table.layout().partitionBy() != null) {
            syntax.add(table.layout().partitionBy());
        }
        if (table.tableEngine().family() == TableEngine.Family.VERSIONED_COLLAPSING) {
            syntax.add(
                    new Expr.Identifier(List.of(table.tableEngine().arguments().get(1)), Position.NONE));
        }
        Scope scope = analyzer.scope(table, rows);
        List<Expression> keys = syntax.stream()
                .map(key -> analyzer.scalar(key, scope))
                .distinct()
                .toList();

        // Without a sorting key, ClickHouse combines no two rows.
        if (table.tableEngine().combines() && table.sortingKey().isEmpty()) {
            return List.of(HiddenColumn.BLOCK_NUMBER.in(rows), HiddenColumn.BLOCK_OFFSET.in(rows));
        }
        // The other engines then merge all rows, and no rows must still give none.
        return keys.isEmpty() ? List.of(Expressions.call("materialize", Expressions.TRUE)) : keys;
    }

    /** The rows as a merge stores them. It stays inside each partition. */
    public static Plan stored(Analyzer analyzer, TableDefinition table, Plan rows) {
        return new MergeRules(analyzer, table, rows, false).merge();
    }

    /** The rows as FINAL reads them: merged across partitions, and without those that only mark a deletion. */
    public static Plan read(Analyzer analyzer, TableDefinition table, Plan rows) {
        MergeRules rules = new MergeRules(
                analyzer, table, rows, !analyzer.environment().settings().get(QuerySettings.FINAL_WITHIN_PARTITIONS));
        List<String> arguments = table.tableEngine().arguments();
        return Plans.filter(
                rules.merge(),
                switch (table.tableEngine().family()) {
                    case REPLACING ->
                        arguments.size() > 1
                                ? Expressions.call("not", rules.column(arguments.get(1)))
                                : Expressions.TRUE;
                    case COLLAPSING -> rules.hasSign(1);
                    default -> Expressions.TRUE;
                });
    }

    private Expression column(String name) {
        return scope.find(name).orElseThrow().value();
    }

    private Expression hasSign(long sign) {
        return Expressions.call("equals", column(table.tableEngine().arguments().get(0)), Expressions.literal(sign));
    }

    private List<SortKey> newestFirst() {
        return oldestFirst.stream()
                .map(key -> new SortKey(key.expression(), true, false))
                .toList();
    }

    private Plan merge() {
        return switch (table.tableEngine().family()) {
            case REPLACING ->
                Plans.firstOfEach(
                        rows,
                        keys,
                        Lists.concat(
                                table.tableEngine().arguments().stream()
                                        .limit(1)
                                        .map(version -> new SortKey(column(version), true, false))
                                        .toList(),
                                newestFirst()));
            case COLLAPSING, VERSIONED_COLLAPSING -> collapse();
            case SUMMING, AGGREGATING -> new ColumnMerges(table, rows, keys, oldestFirst).plan();
            case MERGE_TREE, MEMORY, LOG, TINY_LOG, STRIPE_LOG, DISTRIBUTED, BUFFER, MERGE, SET, JOIN, NULL, EXTERNAL ->
                rows;
        };
    }

    private Plan collapse() {
        Expression sign = column(table.tableEngine().arguments().get(0));
        List<Expression> sameSign = Lists.concat(keys, List.of(sign));
        Column balance = new Column("balance", Types.INT128.orNull());
        Column fromStart = new Column("place", Types.INT64);
        Column fromEnd = fromStart.copy();
        Column lastSign = new Column("last", sign.type().orNull());
        Map<Column, WindowCall> calls = new LinkedHashMap<>();
        calls.put(balance, new WindowCall(AggregateCall.of(Accumulator::sum, sign), keys, List.of(), null));
        calls.put(fromStart, WindowCall.rowNumber(sameSign, oldestFirst));
        Expression keep;
        if (table.tableEngine().family() == TableEngine.Family.VERSIONED_COLLAPSING) {
            // Opposite rows cancel in pairs, the latest first.
            keep = Expressions.call("lessOrEquals", fromStart, Expressions.call("multiply", balance, sign));
        } else {
            calls.put(fromEnd, WindowCall.rowNumber(sameSign, newestFirst()));
            calls.put(
                    lastSign, new WindowCall(AggregateCall.folding(Reduction.FIRST, sign), keys, newestFirst(), null));
            Expression zero = Expressions.literal(0);
            Expression one = Expressions.literal(1);
            // The last +1 stays if there are more of them, the first -1 likewise, and both if a tie ends in +1.
            keep = Expressions.and(List.of(
                    Expressions.call("equals", Expressions.call("if", hasSign(1), fromEnd, fromStart), one),
                    Expressions.call(
                            "if",
                            Expressions.call("equals", balance, zero),
                            Expressions.call("equals", lastSign, one),
                            Expressions.call("greater", Expressions.call("multiply", balance, sign), zero))));
        }
        return Plans.select(Plans.filter(new Plan.Windowed(rows, calls), keep), rows.columns());
    }
}
