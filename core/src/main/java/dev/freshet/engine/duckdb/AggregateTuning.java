package dev.freshet.engine.duckdb;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.duckdb.aggregate.QuantilesBySorting;
import dev.freshet.engine.duckdb.aggregate.TwoAggregates;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Fits the aggregates of a query to the size of their tables, to DuckDB's statistics, and to the memory that there is. No result changes. */
final class AggregateTuning {
    /** With fewer rows it is not worth a query for statistics. So many values also fit under any limit with which a server can run. */
    private static final long MANY_ROWS = 1_000_000;

    /** DuckDB keeps a quantile's values in arrays that double as they grow, and copies them once more to combine its threads' work. */
    private static final long BYTES_FOR_A_VALUE = 48;

    private static final long BYTES_FOR_A_CALL = 32;

    /** An array of groups with a slot for so many rows costs next to nothing, even if most of it stays empty. */
    private static final long ROWS_FOR_A_FREE_SLOT = 64;

    private static final long SLOTS_FOR_A_GROUP = 4;

    private final Transaction transaction;
    private final Engine engine;
    private final ToLongFunction<Plan.Scan> sizes;

    /** DuckDB's estimates for a column. One that it does not have is 0. */
    private record Statistics(double distinct, double range) {}

    /** A column of a table. */
    private record Stored(Plan.Scan table, Column column) {}

    AggregateTuning(Transaction transaction, Engine engine, ToLongFunction<Plan.Scan> sizes) {
        this.transaction = transaction;
        this.engine = engine;
        this.sizes = sizes;
    }

    Plan of(Plan plan) {
        List<Plan.Aggregate> aggregates = Plans.nodes(plan).stream()
                .filter(Plan.Aggregate.class::isInstance)
                .map(Plan.Aggregate.class::cast)
                .toList();
        boolean gathers = aggregates.stream()
                .flatMap(aggregate -> aggregate.calls().values().stream())
                .anyMatch(call -> call.reduction() == Reduction.BAG);
        Plan fitted = gathers ? QuantilesBySorting.of(plan, this::areTooMany) : plan;
        if (aggregates.isEmpty() || size(plan) < MANY_ROWS) {
            return fitted;
        }
        long slots = aggregates.stream().mapToLong(this::usefulSlots).max().orElse(0);
        long calls =
                aggregates.stream().mapToLong(each -> each.calls().size() + 1).sum();
        // Such arrays cannot spill, so they get a small share of the memory.
        transaction.groupInArrays(
                Math.min(slots, engine.memoryLimit() / 8 / (engine.threads() + 1) / calls / BYTES_FOR_A_CALL));
        return withCountsByWords(fitted, new IdentityHashMap<>());
    }

    /**
     * If the keys are integers in a small range, DuckDB can keep each group at its place in an array, which is three times as quick
     * as hashing. Each thread must clear and merge an array, so a large one pays only if many rows fill a good part of it.
     */
    private long usefulSlots(Plan.Aggregate aggregate) {
        Plan rows = aggregate.input();
        while (rows instanceof Plan.Project project) {
            rows = project.input();
        }
        if (!(rows instanceof Plan.Scan scan)
                || aggregate.keys().isEmpty()
                || aggregate.keys().values().stream().anyMatch(key -> !isCountable(key))) {
            return 0;
        }
        long rowsForAThread = sizes.applyAsLong(scan) / engine.threads();
        long groups = aggregate.calls().values().stream().allMatch(TwoAggregates::isPlain)
                ? aggregate.keys().values().stream()
                        .flatMap(key -> stored(key, aggregate.input()).stream())
                        .filter(key -> !(SqlTypes.storage(key.column.type()) instanceof Type.Int integer
                                && integer.bits() <= Byte.SIZE))
                        .mapToLong(key -> (long) statistics(key).distinct())
                        .max()
                        .orElse(0)
                : 0;
        return Math.max(
                rowsForAThread / ROWS_FOR_A_FREE_SLOT, Math.min(rowsForAThread / 2, groups * SLOTS_FOR_A_GROUP));
    }

    private static boolean isCountable(Expression key) {
        Type stored = SqlTypes.storage(key.type());
        return (stored instanceof Type.Int integer && integer.bits() <= Long.SIZE) || Types.isTemporal(stored);
    }

    /** A node that occurs twice must stay one object, or a shared one would be evaluated twice. */
    private Plan withCountsByWords(Plan plan, IdentityHashMap<Plan, Plan> done) {
        Plan result = done.get(plan);
        if (result == null) {
            result = Plans.mapBelow(plan, below -> withCountsByWords(below, done));
            if (result instanceof Plan.Aggregate aggregate) {
                result = TwoAggregates.ofWideCount(
                                aggregate,
                                value -> stored(value, aggregate.input())
                                        .filter(this::sharesWords)
                                        .isPresent())
                        .orElse(result);
            }
            done.put(plan, result);
        }
        return result;
    }

    private boolean sharesWords(Stored integers) {
        Statistics known = statistics(integers);
        return known.range > 0 && known.distinct / known.range * Long.SIZE >= 2;
    }

    /** The column of a large table that the value is, as these rows pass it on. */
    private Optional<Stored> stored(Expression value, Plan rows) {
        if (!(value instanceof Column column) || !rows.columns().contains(column)) {
            return Optional.empty();
        } else if (rows instanceof Plan.Project project) {
            return stored(requireNonNull(project.outputs().get(column)), project.input());
        } else if (rows instanceof Plan.Filter filter) {
            return stored(column, filter.input());
        }
        return rows instanceof Plan.Scan scan && sizes.applyAsLong(scan) >= MANY_ROWS
                ? Optional.of(new Stored(scan, column))
                : Optional.empty();
    }

    private Statistics statistics(Stored stored) {
        Map<Column, Expression> values = new LinkedHashMap<>();
        for (String name : List.of("approx_unique", "min", "max")) {
            Term value = Term.of(
                    Types.FLOAT64,
                    "coalesce(TRY_CAST(json_extract_string(to_json(stats($1)), %s) AS DOUBLE), 0)",
                    name);
            values.put(new Column(name, Types.FLOAT64), Expressions.primitive("statistic", value, stored.column));
        }
        return transaction.rows(new Plan.Limit(new Plan.Project(stored.table, values), 1, 0)).stream()
                .map(row -> row.stream().mapToDouble(Double.class::cast).toArray())
                .map(row -> new Statistics(row[0], row[2] - row[1]))
                .findFirst()
                .orElse(new Statistics(0, 0));
    }

    /** The rows are counted only if the tables under them have too many, as a filter may leave few. */
    private boolean areTooMany(Plan rows, long valuesInARow) {
        long room = Math.max(MANY_ROWS, engine.memoryLimit() / BYTES_FOR_A_VALUE);
        return valuesInARow * size(rows) > (double) room
                && (Long) requireNonNull(transaction.aggregate(rows, AggregateCall.countRows())) > room / valuesInARow;
    }

    /** The rows of all the sources under the plan. */
    private double size(Plan plan) {
        return Plans.nodes(plan).stream().mapToDouble(this::ownSize).sum();
    }

    private double ownSize(Plan node) {
        if (node instanceof Plan.Scan scan) {
            return (double) sizes.applyAsLong(scan);
        } else if (node instanceof Plan.Numbers numbers) {
            return ((double) numbers.end() - (double) numbers.start()) / (double) numbers.step();
        }
        return node instanceof Plan.FileScan ? Double.POSITIVE_INFINITY : 0;
    }
}
