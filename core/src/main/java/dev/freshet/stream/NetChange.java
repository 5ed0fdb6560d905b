package dev.freshet.stream;

import dev.freshet.catalog.StreamDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.WindowCall;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Turns changed rows into a stream's rows: the source's columns, then change$action, change$is_update and change$row_id. */
final class NetChange {
    private NetChange() {}

    /** A row on both sides was updated. If its values are the same on both, it has not changed. */
    static Plan of(StreamDefinition stream, ChangedRows changed) {
        Column action = new Column("change$action", Types.STRING);
        Plan rows = Plans.union(
                Lists.concat(changed.added().columns(), List.of(action)),
                List.of(
                        Plans.extend(changed.removed(), Map.of(action, Expressions.literal("DELETE"))),
                        Plans.extend(changed.added(), Map.of(action, Expressions.literal("INSERT")))));
        Map<Column, Expression> outputs = Plans.identity(Lists.concat(changed.shown(), List.of(action)));
        Expression isUpdate = Expressions.FALSE;
        if (!Plans.isEmpty(changed.removed()) && !Plans.isEmpty(changed.added())) {
            Column sameRow = new Column("same_row", Types.INT64);
            Column sameValues = new Column("same_values", Types.INT64);
            rows = counted(
                    counted(rows, sameRow, changed.identity()),
                    sameValues,
                    Lists.concat(changed.identity(), Expressions.exactly(changed.values())));
            rows = Plans.filter(rows, Expressions.call("equals", sameValues, Expressions.literal(1)));
            isUpdate = Expressions.call("greater", sameRow, Expressions.literal(1));
        }
        outputs.put(new Column("change$is_update", Types.BOOL), Expressions.cast(isUpdate, Types.BOOL));
        outputs.put(
                new Column("change$row_id", Types.STRING),
                new Expression.Call(
                        label(stream), List.of(changed.rowId()), Term.of(Types.STRING, "$1"), Stability.IMMUTABLE));
        return Plans.project(rows, outputs);
    }

    /** Names a call that changes nothing, and by which the stream is found in a query's plan. */
    private static String label(StreamDefinition stream) {
        return "row of stream " + stream.id();
    }

    static boolean occursIn(Plan plan, StreamDefinition stream) {
        return Plans.nodes(plan).stream()
                .flatMap(node -> node.expressions().stream())
                .anyMatch(value -> Expressions.isCall(value, label(stream)));
    }

    private static Plan counted(Plan rows, Column count, List<? extends Expression> by) {
        return new Plan.Windowed(
                rows, Map.of(count, new WindowCall(AggregateCall.countRows(), List.copyOf(by), List.of(), null)));
    }
}
