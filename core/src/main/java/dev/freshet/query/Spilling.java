package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.engine.duckdb.aggregate.QuantilesBySorting;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Types;

/** Gives an aggregate whose values may not fit in memory a plan that can spill. */
record Spilling(Snapshot snapshot) {
    /** DuckDB keeps a quantile's values in arrays that double as they grow, and copies them once more to combine its threads' work. */
    private static final long BYTES_FOR_A_VALUE = 48;

    /** So many values fit under any limit with which a server can run. */
    private static final long FEW_VALUES = 1_000_000;

    private static final Expression MEMORY_LIMIT = Expressions.primitive(
            "limit", Term.cast(Types.INT64, "parse_formatted_bytes(current_setting('memory_limit'))"));

    Plan of(Plan bound) {
        boolean gathers = Plans.nodes(bound).stream()
                .anyMatch(node -> node instanceof Plan.Aggregate aggregate
                        && aggregate.calls().values().stream().anyMatch(call -> call.reduction() == Reduction.BAG));
        return gathers ? QuantilesBySorting.of(bound, this::areTooMany) : bound;
    }

    /** The rows are counted only if the tables under them have too many, as a filter may leave few. */
    private boolean areTooMany(Plan rows, long valuesInARow) {
        double values = valuesInARow
                * Plans.nodes(rows).stream().mapToDouble(this::size).sum();
        if (values <= FEW_VALUES) {
            return false;
        }
        long room = (Long) requireNonNull(snapshot.transaction().evaluate(MEMORY_LIMIT)) / BYTES_FOR_A_VALUE;
        return values > (double) room
                && (Long) requireNonNull(snapshot.transaction().aggregate(rows, AggregateCall.countRows()))
                        > room / valuesInARow;
    }

    private double size(Plan node) {
        if (node instanceof Plan.Scan scan && scan.tableId() != Plan.Scan.UNVERSIONED) {
            return (double) snapshot.state().version(scan.tableId()).rows();
        } else if (node instanceof Plan.Numbers numbers) {
            return ((double) numbers.end() - (double) numbers.start()) / (double) numbers.step();
        }
        return node instanceof Plan.FileScan ? Double.POSITIVE_INFINITY : 0;
    }
}
