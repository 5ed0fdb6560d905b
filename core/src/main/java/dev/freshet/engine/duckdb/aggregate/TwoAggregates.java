package dev.freshet.engine.duckdb.aggregate;

import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Builds an aggregate as two: a lower one with finer groups, and an upper one that merges those. Both start with the aggregate's keys. */
public final class TwoAggregates {
    final Map<Column, Expression> lowerKeys;
    final Map<Column, Expression> upperKeys;
    final Map<Column, Expression> outputs;
    private final Map<Column, AggregateCall> lower = new LinkedHashMap<>();
    private final Map<Column, AggregateCall> upper = new LinkedHashMap<>();

    TwoAggregates(Plan.Aggregate aggregate) {
        lowerKeys = new LinkedHashMap<>(aggregate.keys());
        upperKeys = Plans.identity(aggregate.keys().keySet());
        outputs = Plans.identity(aggregate.keys().keySet());
    }

    /** A plan with the same rows, if this is an aggregate that gains by being split whatever its values are. */
    public static Optional<Plan> of(Plan.Aggregate aggregate) {
        if (!canSplit(aggregate)) {
            return Optional.empty();
        }
        return aggregate.calls().values().stream().allMatch(TwoAggregates::isPlain)
                ? AggregateByQuarterHours.of(aggregate)
                : AggregateByValue.of(aggregate, AggregateByValue::isNarrow);
    }

    /** The same for one that counts distinct values of 64 bits. It gains only if they lie close together, which the test tells. */
    public static Optional<Plan> ofWideCount(Plan.Aggregate aggregate, Predicate<Expression> areClose) {
        boolean counts = aggregate.calls().values().stream()
                .anyMatch(call -> call.reduction() == Reduction.COUNT && call.distinct());
        return counts && canSplit(aggregate)
                ? AggregateByValue.of(aggregate, value -> !AggregateByValue.isNarrow(value) && areClose.test(value))
                : Optional.empty();
    }

    private static boolean canSplit(Plan.Aggregate aggregate) {
        return aggregate.groupingSets().isEmpty()
                && aggregate.expressions().stream()
                        .noneMatch(each -> Expressions.has(each, Stability.VOLATILE) || Expressions.hasSubquery(each));
    }

    /** Whether the call's results for parts of a group can be merged. */
    public static boolean isPlain(AggregateCall call) {
        return call.reduction().isBasic() && !call.distinct() && call.orderBy().isEmpty();
    }

    /** Computes a plain call in both aggregates. */
    void merge(Column column, AggregateCall call) {
        Column part = addLower(call);
        if (call.reduction() == Reduction.COUNT) {
            sumOfCounts(column, part);
        } else {
            outputs.put(column, addUpper(call.on(part, false)));
        }
    }

    void sumOfCounts(Column column, Expression count) {
        Column total = addUpper(new AggregateCall(Reduction.COUNT_SUM, Types.INT128.orNull(), List.of(count)));
        outputs.put(column, Expressions.primitive("count", Term.cast(Types.INT64, "coalesce($1, 0)"), total));
    }

    Column addLower(AggregateCall call) {
        return add(lower, call);
    }

    Column addUpper(AggregateCall call) {
        return add(upper, call);
    }

    private static Column add(Map<Column, AggregateCall> calls, AggregateCall call) {
        Column column = new Column("part", call.type());
        calls.put(column, call);
        return column;
    }

    Plan over(Plan rows) {
        Plan values = new Plan.Aggregate(rows, lowerKeys, lower);
        return new Plan.Project(new Plan.Aggregate(values, upperKeys, upper), outputs);
    }
}
