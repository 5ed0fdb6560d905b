package dev.freshet.engine.duckdb.aggregate;

import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.Window;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * Finds quantiles by numbering each group's values in a sort, which DuckDB can spill. Its own quantiles are ten times as fast, but hold
 * all the values in memory.
 */
public final class QuantilesBySorting {
    private static final WindowCall.Frame WHOLE_GROUP =
            new WindowCall.Frame(true, Window.Edge.UNBOUNDED_PRECEDING, 0, Window.Edge.UNBOUNDED_FOLLOWING, 0);

    private final Map<Column, Expression> ahead = new LinkedHashMap<>();
    private final Map<Column, Expression> keys = new LinkedHashMap<>();
    private final Map<Column, WindowCall> windows = new LinkedHashMap<>();
    private final Map<Column, AggregateCall> calls = new LinkedHashMap<>();

    private QuantilesBySorting() {}

    /** A plan with the same rows. The test is given an aggregate's input and the number of its values in a row, and says whether those are too many. */
    public static Plan of(Plan plan, BiPredicate<Plan, Long> areTooMany) {
        return of(plan, areTooMany, new IdentityHashMap<>());
    }

    /** A node that occurs twice must stay one object, or a shared one would be evaluated twice. */
    private static Plan of(Plan plan, BiPredicate<Plan, Long> areTooMany, IdentityHashMap<Plan, Plan> done) {
        Plan result = done.get(plan);
        if (result == null) {
            result = Plans.mapBelow(
                    plan instanceof Plan.Project project ? AggregateInPlace.of(project) : plan,
                    below -> of(below, areTooMany, done));
            if (result instanceof Plan.Aggregate aggregate
                    && aggregate.groupingSets().isEmpty()
                    && Plans.outerColumns(aggregate).isEmpty()) {
                long count = aggregate.calls().values().stream()
                        .filter(QuantilesBySorting::isQuantile)
                        .count();
                result = count > 0 && areTooMany.test(aggregate.input(), count)
                        ? new QuantilesBySorting().sorting(aggregate)
                        : result;
            }
            done.put(plan, result);
        }
        return result;
    }

    private static boolean isQuantile(AggregateCall call) {
        return call.reduction() == Reduction.QUANTILE_CONT || call.reduction() == Reduction.QUANTILE_DISC;
    }

    private Plan sorting(Plan.Aggregate aggregate) {
        aggregate.keys().forEach((column, key) -> keys.put(column, Plans.name(key, ahead)));
        Map<Column, Expression> outputs = Plans.identity(aggregate.columns());
        aggregate.calls().forEach((column, call) -> {
            if (isQuantile(call)) {
                outputs.put(column, quantiles(call));
            } else {
                calls.put(column, call);
            }
        });
        return new Plan.Project(
                new Plan.Aggregate(new Plan.Windowed(Plans.extend(aggregate.input(), ahead), windows), keys, calls),
                outputs);
    }

    private Expression quantiles(AggregateCall call) {
        Expression given = call.inputs().get(0);
        Column value = new Column("value", given.type().orNull());
        ahead.put(value, call.filter() == null ? given : Expressions.onlyIf(call.filter(), given, value.type()));
        List<Expression> group = List.copyOf(keys.values());
        List<SortKey> order = List.of(SortKey.ascending(value));
        Column rank = new Column("rank", Types.INT64);
        Column size = new Column("size", Types.INT64);
        windows.put(rank, WindowCall.rowNumber(group, order));
        windows.put(
                size,
                new WindowCall(
                        new AggregateCall(Reduction.COUNT, Types.INT64, List.of(value)), group, order, WHOLE_GROUP));
        Function<Primitive, Expression> at = wanted -> add(AggregateCall.folding(Reduction.MAX, value)
                .onlyIf(Expressions.primitive("isWanted", Term.condition("$2 = %s", wanted), size, rank)));
        Expression count = add(AggregateCall.folding(Reduction.MAX, size));
        List<Expression> results = new ArrayList<>();
        for (Primitive level :
                ((Expression.Call) call.inputs().get(1)).term().value().operands()) {
            Primitive index = Primitive.of("%s * ($1 - 1)", level);
            results.add(
                    call.reduction() == Reduction.QUANTILE_DISC
                            ? at.apply(Primitive.of("greatest(ceil(%s * $1), 1)", level))
                            : Expressions.primitive(
                                    "between",
                                    Term.of(
                                            Types.FLOAT64.orNull(),
                                            "CASE WHEN %1 = floor(%1) THEN $2::DOUBLE ELSE $2::DOUBLE * (1 - (%1 - floor(%1))) + $3::DOUBLE * (%1 - floor(%1)) END",
                                            index),
                                    count,
                                    at.apply(Primitive.of("floor(%s) + 1", index)),
                                    at.apply(Primitive.of("ceil(%s) + 1", index))));
        }
        return Expressions.apply(
                "quantiles", results, Term.of(call.type(), "[%s]", Expressions.terms(results)), Stability.IMMUTABLE);
    }

    private Expression add(AggregateCall call) {
        Column column = new Column("part", call.type());
        calls.put(column, call);
        return column;
    }
}
