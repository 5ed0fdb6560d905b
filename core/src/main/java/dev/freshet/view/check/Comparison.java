package dev.freshet.view.check;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.function.Accumulator;
import dev.freshet.function.scalar.Guards;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How two relations with the same types differ, as multisets. Floats that differ only as sums in another order do count as
 * equal.
 *
 * @param missing counts the expected rows that are not stored, and extra the stored ones that are not expected
 */
public record Comparison(Side stored, Side expected, long missing, long extra) {
    /** The checksum does not depend on the order of the rows. */
    public record Side(long rows, BigInteger checksum) {}

    public boolean isEqual() {
        return missing == 0 && extra == 0;
    }

    public static Comparison of(Transaction transaction, Plan stored, Plan expected) {
        return ofExact(transaction, withZeroSigns(stored), withZeroSigns(expected));
    }

    /** Readies rows for a comparison. States that give one value can be laid out differently, and a merge gathers an array in any order. */
    public static Plan finalized(Plan rows) {
        Map<Column, Expression> outputs = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            Expression value = column.type() instanceof Type.AggregateState
                    ? Expressions.call("finalizeAggregation", column)
                    : column;
            String function = column.type() instanceof Type.AggregateState state
                    ? state.function()
                    : column.type() instanceof Type.SimpleAggregate simple ? simple.function() : "";
            if (function.startsWith("group") && value.type().base() instanceof Type.Array) {
                value = Expressions.call("arraySort", value);
            }
            outputs.put(new Column(column.name(), value.type()), value);
        }
        return Plans.project(rows, outputs);
    }

    private static Plan withZeroSigns(Plan rows) {
        Map<Column, Expression> signs = new LinkedHashMap<>();
        Expressions.exactly(rows.columns()).forEach(value -> Plans.name(value, signs));
        return Plans.extend(rows, signs);
    }

    private static Comparison ofExact(Transaction transaction, Plan stored, Plan expected) {
        List<Column> columns = stored.columns();
        Column isStored = new Column("is_stored", Types.UINT8);
        Plan both = Plans.union(
                Lists.concat(columns, List.of(isStored)),
                List.of(
                        Plans.extend(stored, Map.of(isStored, Expressions.TRUE)),
                        Plans.extend(Plans.rename(expected, columns), Map.of(isStored, Expressions.FALSE))));
        Column storedCount = new Column("stored", Types.INT64);
        Column expectedCount = storedCount.copy();
        Plan counts = transaction.materialize(new Plan.Aggregate(
                both,
                Plans.identity(columns),
                Maps.zip(
                        List.of(storedCount, expectedCount),
                        List.of(
                                AggregateCall.countRows().onlyIf(isStored),
                                AggregateCall.countRows().onlyIf(Expressions.isNotTrue(isStored))))));

        // Equal rows have cancelled. Sorting brings those together that differ in their floats alone.
        List<Expression> coarse = columns.stream()
                .map(column -> Types.isFloat(column.type()) ? Expressions.call("toFloat32", column) : column)
                .toList();
        List<Expression> order = Lists.concat(
                columns.stream()
                        .filter(column -> !NearMatches.hasFloat(column.type()))
                        .toList(),
                coarse.stream()
                        .filter(value -> NearMatches.hasFloat(value.type()))
                        .toList());
        NearMatches matches = new NearMatches(columns.stream().map(Column::type).toList());
        transaction.forEachRow(
                Plans.sort(
                        Plans.filter(counts, Expressions.call("notEquals", storedCount, expectedCount)),
                        Lists.concat(order, columns)),
                row -> matches.add(
                        row.subList(0, columns.size()),
                        (Long) requireNonNull(row.get(columns.size()))
                                - (Long) requireNonNull(row.get(columns.size() + 1))));

        Expression hash = Expressions.apply("checksum", Expressions.call("tuple", coarse), Guards::checksum);
        return new Comparison(
                side(transaction, counts, storedCount, hash),
                side(transaction, counts, expectedCount, hash),
                matches.missing(),
                matches.extra());
    }

    private static Side side(Transaction transaction, Plan counts, Column count, Expression hash) {
        Expression weighed = Expressions.call("multiply", Expressions.cast(hash, Types.INT128), count);
        return new Side(
                sum(transaction, counts, count).longValueExact(),
                sum(transaction, counts, weighed).mod(BigInteger.ONE.shiftLeft(Long.SIZE)));
    }

    private static BigInteger sum(Transaction transaction, Plan rows, Expression value) {
        return transaction.aggregate(rows, AggregateCall.of(Accumulator::sum, value)) instanceof BigInteger sum
                ? sum
                : BigInteger.ZERO;
    }
}
