package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Types;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans GROUP BY in all its forms, and aggregation without it. */
final class GroupAnalyzer {
    private static final int MAX_CUBE_KEYS = 12;

    private final Query.Select select;
    private final Deferred deferred;
    private final List<List<Expression>> sets;
    private final boolean useNulls;
    private final boolean dropsEmpty;
    private Plan.@Nullable Aggregate grouping;

    GroupAnalyzer(Query.Select select, SelectList list, Deferred deferred) {
        this.select = select;
        this.deferred = deferred;
        this.useNulls = list.expressions().context().setting(QuerySettings.GROUP_BY_USE_NULLS);
        this.dropsEmpty = list.expressions().context().setting(QuerySettings.NO_ROW_FOR_EMPTY);
        Query.GroupBy clause = select.groupBy();
        if (clause == null) {
            sets = List.of(List.of());
            return;
        }
        List<List<Expression>> written = clause.sets().stream()
                .map(set -> set.stream()
                        .flatMap(key -> keys(key, list))
                        .flatMap(key -> useNulls ? Stream.of(key) : fields(key))
                        .toList())
                .toList();
        sets = switch (clause.kind()) {
            case PLAIN, SETS -> written;
            case ALL ->
                List.of(list.values().stream()
                        .flatMap(value -> withoutAggregates(value, deferred))
                        .toList());
            case ROLLUP -> prefixes(withoutConstants(written.get(0)));
            case CUBE -> subsets(withoutConstants(written.get(0)));
        };
    }

    /** A call of untuple, or its alias, stands for all the fields. */
    private Stream<Expression> keys(Expr key, SelectList list) {
        return Stream.concat(
                        Stream.of(key),
                        select.items().stream()
                                .filter(item -> item instanceof Expr.Aliased aliased
                                        && key instanceof Expr.Identifier name
                                        && name.parts().equals(List.of(aliased.name()))))
                .filter(SelectList::isUntuple)
                .findFirst()
                .map(call ->
                        SelectList.untuple(call, list.expressions()).stream().map(SelectList.Item::value))
                .orElseGet(() -> list.keys(key));
    }

    /** A constant divides no group, so it has no subtotal, unless it is all there is to select or grouping() asks about it. */
    private List<Expression> withoutConstants(List<Expression> keys) {
        List<Expression> kept = keys.stream()
                .filter(key -> !isConstant(key)
                        || deferred.aggregates.values().stream()
                                .anyMatch(call -> call.reduction() == Reduction.GROUPING
                                        && call.inputs().contains(key)))
                .toList();
        return kept.isEmpty() && deferred.aggregates.isEmpty() ? keys : kept;
    }

    static boolean isConstant(Expression key) {
        return Expressions.columns(key).isEmpty()
                && !Expressions.contains(
                        key,
                        part -> part instanceof Expression.Subquery
                                || Expressions.isCall(part, "materialize")
                                || Expressions.isCall(part, "ignore"));
    }

    private static List<List<Expression>> prefixes(List<Expression> keys) {
        return IntStream.rangeClosed(0, keys.size())
                .mapToObj(i -> keys.subList(0, keys.size() - i))
                .toList();
    }

    /** Keys that are written as a tuple are separate keys. */
    private static Stream<Expression> fields(Expression key) {
        return Expressions.isCall(key, "tuple")
                ? key.children().stream().flatMap(GroupAnalyzer::fields)
                : Stream.of(key);
    }

    /** The largest parts that use a column and no aggregate. */
    private static Stream<Expression> withoutAggregates(Expression expression, Deferred deferred) {
        if (deferred.hasAggregate(expression)) {
            return expression.children().stream().flatMap(child -> withoutAggregates(child, deferred));
        }
        return Expressions.columns(expression).isEmpty() ? Stream.empty() : Stream.of(expression);
    }

    private static List<List<Expression>> subsets(List<Expression> keys) {
        if (keys.size() > MAX_CUBE_KEYS) {
            throw new QueryException(BAD_ARGUMENTS, "CUBE takes at most " + MAX_CUBE_KEYS + " keys");
        }
        return IntStream.range(0, 1 << keys.size())
                .mapToObj(left -> IntStream.range(0, keys.size())
                        .filter(i -> (left >> i & 1) == 0)
                        .mapToObj(keys::get)
                        .toList())
                .toList();
    }

    void plan(PlanBuilder builder) {
        if (select.groupBy() == null && deferred.aggregates.isEmpty()) {
            return;
        }
        Set<Expression> written = sets.stream().flatMap(List::stream).collect(Collectors.toSet());
        if (deferred.aggregates.values().stream()
                .anyMatch(call -> call.reduction() == Reduction.GROUPING && !written.containsAll(call.inputs()))) {
            throw new QueryException(
                    select.groupBy() == null ? ILLEGAL_AGGREGATION : BAD_ARGUMENTS,
                    select.position(),
                    "Each argument of grouping must be a key of GROUP BY");
        }
        Position position = select.position();
        Map<Column, Expression> keys = new LinkedHashMap<>();
        Map<Expression, Expression> names = new LinkedHashMap<>();
        sets.stream().flatMap(List::stream).distinct().forEach(key -> {
            Column column = key instanceof Column plain ? plain : new Column("key", key.type());
            keys.put(column, builder.prepare(key, position, "GROUP BY"));
            names.put(key, column);
        });
        List<SortKey> arrival = Plans.isOrdered(builder.plan())
                        && deferred.aggregates.values().stream()
                                .anyMatch(call -> call.reduction().dependsOnOrder())
                ? builder.arrival()
                : List.of();
        Map<Column, AggregateCall> calls = Maps.mapValues(deferred.aggregates, call -> {
            AggregateCall ready = call.map(part -> builder.prepare(part, position, "another aggregate function"));
            return ready.reduction().dependsOnOrder() ? ready.orderedBy(arrival) : ready;
        });
        if (sets.size() == 1) {
            grouping = new Plan.Aggregate(builder.plan(), keys, calls);
            builder.add(input ->
                    keys.isEmpty() && dropsEmpty ? unlessEmpty(requireNonNull(grouping)) : requireNonNull(grouping));
        } else {
            planSets(builder, keys, calls, names);
        }
        // A constant key leaves other uses of that constant alone.
        names.keySet().removeIf(GroupAnalyzer::isConstant);
        builder.grouped(names);
    }

    private static Plan unlessEmpty(Plan.Aggregate totals) {
        Column rows = new Column("rows", Types.INT64);
        Map<Column, AggregateCall> calls = new LinkedHashMap<>(totals.calls());
        calls.put(rows, AggregateCall.countRows());
        return Plans.filter(new Plan.Aggregate(totals.input(), Map.of(), calls), Expressions.isPositive(rows));
    }

    /** In place of the groups, one row over all the rows of those that passed HAVING, with defaults for the keys. */
    void planTotals(PlanBuilder builder) {
        Plan.Aggregate groups = grouping;
        if (groups == null) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    select.position(),
                    "WITH TOTALS needs an aggregate or a plain GROUP BY, or ROLLUP or CUBE without HAVING, grouping() and group_by_use_nulls");
        }
        List<Column> keys = List.copyOf(groups.keys().keySet());
        Plan rows = select.having() == null
                ? groups.input()
                : Plans.matching(
                        Plan.Join.Kind.SEMI,
                        groups.input(),
                        List.copyOf(groups.keys().values()),
                        builder.plan(),
                        keys);
        builder.add(passed -> Plans.extend(
                new Plan.Aggregate(rows, Map.of(), groups.calls()),
                Maps.mapValues(
                        groups.keys(),
                        key -> key instanceof Expression.Literal ? key : Expressions.defaultOf(key.type()))));
    }

    /** In a subtotal's row, a key that is left out holds its type's default. */
    private void planSets(
            PlanBuilder builder,
            Map<Column, Expression> keys,
            Map<Column, AggregateCall> calls,
            Map<Expression, Expression> names) {
        List<List<Column>> columns = sets.stream()
                .map(set -> set.stream()
                        .map(key -> (Column) requireNonNull(names.get(key)))
                        .distinct()
                        .toList())
                .toList();
        Map<Column, AggregateCall> onKeys =
                Maps.mapValues(calls, call -> call.map(part -> Expressions.replace(part, names)));
        // Over no rows, ROLLUP and CUBE give no grand total.
        Plan all = builder.plan();
        Map<Column, Expression> totalKeys = new LinkedHashMap<>();
        Column rows = new Column("rows", Types.INT64);
        onKeys.put(rows, AggregateCall.countRows());
        Expression exists = requireNonNull(select.groupBy()).kind() == Query.Grouping.SETS
                ? Expressions.TRUE
                : Expressions.call("greater", rows, Expressions.literal(0));
        builder.add(input -> Plans.filter(
                new Plan.Aggregate(Plans.extend(input, keys), Plans.identity(keys.keySet()), onKeys, columns), exists));
        Map<Column, Expression> padded = Plans.identity(calls.keySet());
        names.replaceAll((key, column) -> {
            Expression value = JoinAnalyzer.padded(column, useNulls);
            Column result = new Column(((Column) column).name(), value.type());
            padded.put(result, value);
            totalKeys.put(result, requireNonNull(keys.get(column)));
            return result;
        });
        builder.add(input -> Plans.project(input, padded));
        if (select.having() == null
                && !useNulls
                && requireNonNull(select.groupBy()).kind() != Query.Grouping.SETS
                && calls.values().stream().noneMatch(call -> call.reduction() == Reduction.GROUPING)) {
            grouping = new Plan.Aggregate(all, totalKeys, calls);
        }
    }
}
