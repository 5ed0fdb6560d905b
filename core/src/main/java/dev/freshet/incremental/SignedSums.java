package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.GroupState;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The touched groups of a stage whose states all subtract, in one aggregate and one join: stored + sum(sign * value). */
record SignedSums(AggregateStage stage, Change change, boolean manyGroups) {
    /** @param was are further columns to give, each with its state as it is stored */
    Plan addedToStored(Map<GroupState, GroupState> was) {
        Plan.Aggregate feed = stage.feeds().get(0);
        Map<Column, AggregateCall> calls = new LinkedHashMap<>();
        Plan stored = Plans.fresh(stage.scan());
        Map<Column, Column> old = Maps.zip(stage.scan().columns(), stored.columns());
        Map<Column, Expression> outputs = Plans.identity(stage.keys());
        feed.calls().forEach((state, call) -> {
            Column difference = state.copy();
            calls.put(difference, change.isMixed() ? signed(call) : call);
            String sum = change.adds() ? "coalesce($1, 0) + coalesce($2, 0)" : "coalesce($1, 0) - coalesce($2, 0)";
            outputs.put(
                    state,
                    Expressions.primitive(
                            "plus", Term.cast(state.type(), sum), requireNonNull(old.get(state)), difference));
        });
        was.forEach((state, copy) -> outputs.put(copy.column(), requireNonNull(old.get(state.column()))));
        // An update of other columns changes no group.
        Expression differs = Expressions.or(calls.keySet().stream()
                .map(each -> Expressions.primitive("notEquals", Term.condition("$1 <> 0"), each))
                .toList());
        Plan differences = Plans.filter(new Plan.Aggregate(change.delta(), feed.keys(), calls), differs);
        Expression sameGroup = Expressions.sameGroup(
                stage.keys(), stored.columns().subList(0, stage.keys().size()), manyGroups);
        return Plans.project(
                new Plan.Join(
                        stage.keys().isEmpty() ? Plan.Join.Kind.INNER : Plan.Join.Kind.LEFT,
                        differences,
                        stored,
                        sameGroup),
                outputs);
    }

    private AggregateCall signed(AggregateCall call) {
        Expression value = change.sign();
        if (call.reduction() == Reduction.EXACT_SUM) {
            Type addend = call.inputs().get(0).type().base();
            // 128 bits are several times slower, and only an integer needs more room for its sign to turn.
            Type wide = addend instanceof Type.Int integer && integer.bits() < Long.SIZE ? Types.INT64 : call.type();
            Term product = Term.of(
                    call.type(), addend instanceof Type.Decimal ? "$1 * $2::TINYINT" : "$1::%s * $2::TINYINT", wide);
            value = Expressions.primitive("multiply", product, call.inputs().get(0), value);
        } else if (!call.inputs().isEmpty()) {
            value = Expressions.primitive(
                    "if",
                    Term.of(value.type(), "(CASE WHEN $1 IS NOT NULL THEN $2 END)"),
                    call.inputs().get(0),
                    value);
        }
        return new AggregateCall(Reduction.EXACT_SUM, call.type(), List.of(value)).onlyIf(call.filter());
    }
}
