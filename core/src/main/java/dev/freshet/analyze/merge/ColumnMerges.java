package dev.freshet.analyze.merge;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.Identifiers;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.collect.Lists;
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
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The merge of SummingMergeTree and AggregatingMergeTree: one row for each key, with each column combined by its own rule. */
public final class ColumnMerges {
    private final TableDefinition table;
    private final Plan rows;
    private final List<Expression> keys;
    private final List<SortKey> oldestFirst;
    private final Map<Column, AggregateCall> calls = new LinkedHashMap<>();
    private final Map<String, Column> columns = new LinkedHashMap<>();
    private final Set<Column> mapKeys = new HashSet<>();

    public ColumnMerges(TableDefinition table, Plan rows, List<Expression> keys, List<SortKey> oldestFirst) {
        this.table = table;
        this.rows = rows;
        this.keys = keys;
        this.oldestFirst = oldestFirst;
        table.storedColumns()
                .forEach(column -> columns.put(column.name(), rows.columns().get(columns.size())));
    }

    public static boolean mergesByFunction(Type type) {
        return type instanceof Type.AggregateState || type instanceof Type.SimpleAggregate;
    }

    /** Whether a merge may have to leave several rows of a key: see {@link OverflowRows}. */
    public static boolean canOverflow(TableDefinition table) {
        List<ColumnDefinition> summed = summed(table);
        return table.tableEngine().combines()
                && table.storedColumns().stream()
                        .anyMatch(column -> OverflowRows.canOverflow(column.type())
                                && (summed.contains(column)
                                        || column.name().contains("Map.")
                                        || (column.type() instanceof Type.SimpleAggregate simple
                                                && simple.function().equals("sumWithOverflow"))));
    }

    /** The `_block_offset` of the inserted row from which a row has its identity. */
    public static Expression insertedOffset(Expression offset) {
        return Expressions.call("bitAnd", offset, Expressions.literal(OverflowRows.OFFSET_STEP - 1));
    }

    /** The columns that the engine lists, or else every number that is in no key. */
    public static List<ColumnDefinition> summed(TableDefinition table) {
        if (table.tableEngine().family() != TableEngine.Family.SUMMING) {
            return List.of();
        }
        List<String> listed = table.tableEngine().arguments();
        Set<ColumnDefinition> inKeys = Identifiers.keyColumns(table);
        return table.storedColumns().stream()
                .filter(column ->
                        Types.isNumber(column.type()) && !mergesByFunction(column.type()) && !inKeys.contains(column))
                .filter(column -> listed.isEmpty() || listed.contains(column.name()))
                .toList();
    }

    public Plan plan() {
        Map<Column, Expression> groups = new LinkedHashMap<>();
        keys.forEach(key -> groups.put(key instanceof Column plain ? plain : new Column("key", key.type()), key));
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        List<Expression> nonZero = new ArrayList<>();
        Map<Column, Expression> maps = summedMaps();
        OverflowRows overflow = new OverflowRows(canOverflow(table));
        List<ColumnDefinition> summed = summed(table);
        for (ColumnDefinition definition : table.storedColumns()) {
            Column column = requireNonNull(columns.get(definition.name()));
            Type type = column.type();
            Expression value;
            if (groups.containsKey(column)) {
                value = column;
            } else if (type instanceof Type.AggregateState state) {
                value = overflow.inFirstRow(aggregate(state.function() + "MergeState", List.of(column)));
            } else if (type instanceof Type.SimpleAggregate simple) {
                value = simple(simple.function(), column, overflow);
            } else if (summed.contains(definition)) {
                value = overflow.share(aggregate("sum", List.of(column)), type);
                nonZero.add(Expressions.call("notEquals", column, Expressions.literal(0)));
            } else if (maps.containsKey(column)) {
                value = mapKeys.contains(column) ? maps.get(column) : overflow.share(maps.get(column), type);
            } else {
                value = first(column);
            }
            outputs.put(column, Expressions.cast(value, type));
        }
        HiddenColumn.OF_LIVE_ROWS.forEach(hidden -> outputs.put(
                hidden.in(rows), groups.containsKey(hidden.in(rows)) ? hidden.in(rows) : first(hidden.in(rows))));
        outputs.compute(HiddenColumn.BLOCK_OFFSET.in(rows), (column, first) -> overflow.offset(requireNonNull(first)));
        Column count = overflow.isPossible() ? compute(AggregateCall.countRows()) : null;
        Plan totals = new Plan.Aggregate(rows, groups, calls);
        Plan merged = Plans.project(count == null ? totals : overflow.split(totals, count), outputs);
        // As in ClickHouse, a row stays if it has a state or a summed map, even an empty one.
        boolean keepsZeros = nonZero.isEmpty()
                || !maps.isEmpty()
                || table.storedColumns().stream().anyMatch(column -> mergesByFunction(column.type()));
        return keepsZeros ? merged : Plans.filter(merged, Expressions.or(nonZero));
    }

    private Expression simple(String function, Column column, OverflowRows overflow) {
        if (function.equals("sumWithOverflow") && OverflowRows.canOverflow(column.type())) {
            return overflow.share(aggregate("sum", List.of(column)), column.type());
        }
        Expression merged = aggregate(function, List.of(column));
        boolean countsRepeats = function.toLowerCase(Locale.ROOT).matches("sum.*|groupbitxor|grouparrayarray");
        return countsRepeats ? overflow.inFirstRow(merged) : merged;
    }

    /** A Nested whose name ends in Map is summed for each value of its key columns, and keys that reach zero go. */
    private Map<Column, Expression> summedMaps() {
        Map<Column, Expression> merged = new HashMap<>();
        if (table.tableEngine().family() != TableEngine.Family.SUMMING) {
            return merged;
        }
        List<String> listed = table.tableEngine().arguments();
        Map<String, List<Column>> nested = new LinkedHashMap<>();
        Set<Column> namedAsKeys = new HashSet<>();
        columns.forEach((name, column) -> {
            String prefix = name.substring(0, Math.max(0, name.indexOf('.')));
            if (prefix.endsWith("Map")
                    && column.type() instanceof Type.Array
                    && (listed.isEmpty() || listed.contains(prefix))) {
                nested.computeIfAbsent(prefix, key -> new ArrayList<>()).add(column);
                if (name.matches(".*(ID|Key|Type)")) {
                    namedAsKeys.add(column);
                }
            }
        });
        for (List<Column> arrays : nested.values()) {
            List<Column> keyArrays = arrays.stream()
                    .filter(array -> array.equals(arrays.get(0)) || namedAsKeys.contains(array))
                    .toList();
            List<Column> valueArrays =
                    arrays.stream().filter(array -> !keyArrays.contains(array)).toList();
            if (arrays.size() > 1
                    && valueArrays.stream().allMatch(array -> Types.isNumber(((Type.Array) array.type()).element()))) {
                sumByKeys(keyArrays, valueArrays, merged);
            }
        }
        return merged;
    }

    private void sumByKeys(List<Column> keyArrays, List<Column> valueArrays, Map<Column, Expression> merged) {
        boolean isComposite = keyArrays.size() > 1;
        Expression key = isComposite ? Expressions.call("arrayZip", keyArrays) : keyArrays.get(0);
        Expression sums = valueArrays.isEmpty()
                ? Expressions.call(
                        "tuple", Expressions.call("arraySort", aggregate("groupUniqArrayArray", List.of(key))))
                : aggregate("sumMap", Lists.concat(List.of(key), valueArrays));
        Expression kept = Expressions.field(sums, 0);
        for (int i = 0; i < keyArrays.size(); i++) {
            merged.put(
                    keyArrays.get(i),
                    isComposite ? Expressions.call("tupleElement", kept, Expressions.literal(i + 1)) : kept);
        }
        IntStream.range(0, valueArrays.size())
                .forEach(i -> merged.put(valueArrays.get(i), Expressions.field(sums, i + 1)));
        mapKeys.addAll(keyArrays);
    }

    private Expression aggregate(String function, List<? extends Expression> arguments) {
        Aggregation aggregation = Aggregates.bind(
                function,
                Invocation.internal(function, Expressions.terms(arguments)),
                Invocation.internal(function, List.of()));
        return AggregateCall.finish(
                function,
                aggregation,
                arguments,
                call -> compute(call.reduction().dependsOnOrder() ? call.orderedBy(oldestFirst) : call));
    }

    private Expression first(Column column) {
        Column value = compute(AggregateCall.folding(Reduction.FIRST, column).orderedBy(oldestFirst));
        return Expressions.apply("first", value, term -> term.as(column.type()));
    }

    private Column compute(AggregateCall call) {
        Column column = new Column("merged", call.type());
        calls.put(column, call);
        return column;
    }
}
