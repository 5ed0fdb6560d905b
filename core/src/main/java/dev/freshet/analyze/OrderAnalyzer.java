package dev.freshet.analyze;

import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.function.cast.Ordering;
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
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plans DISTINCT, ORDER BY, LIMIT BY and LIMIT. */
final class OrderAnalyzer {
    private final Query.Select select;
    private final SelectList list;
    private final List<SortKey> order = new ArrayList<>();
    private final List<Expression> limitKeys;
    private final @Nullable LimitRange range;

    OrderAnalyzer(Query.Select select, SelectList list) {
        this.select = select;
        this.list = list;
        for (OrderItem item : select.orderBy()) {

            List<Expression> keys =
                    item.expression() instanceof Expr.Star ? list.values() : List.of(list.key(item.expression()));
            keys.forEach(key -> order.addAll(sortKeys(key, item)));
        }
        limitKeys = select.limitBy() == null
                ? List.of()
                : select.limitBy().keys().stream().flatMap(list::keys).toList();
        range = LimitRange.of(select.limit(), list.expressions());
    }

    /** ClickHouse puts NaN next to the NULLs, whereas DuckDB takes it for the greatest number. */
    static List<SortKey> sortKeys(Expression key, OrderItem item) {
        if (key instanceof Expression.Literal && item.fill() == null) {
            return List.of();
        }
        if (key.type().plain() instanceof Type.Tuple tuple) {
            // Field by field, so that NULL and NaN have their usual places.
            return IntStream.range(0, tuple.fields().size())
                    .boxed()
                    .flatMap(i -> sortKeys(Expressions.field(key, i), item).stream())
                    .toList();
        }
        SortKey plain = new SortKey(
                key instanceof Expression.Literal
                        ? key
                        : Expressions.apply(
                                "orderKey", key, term -> Ordering.key(term, item.descending() != item.nullsFirst())),
                item.descending(),
                item.nullsFirst());
        return Types.isFloat(key.type()) && item.descending() != item.nullsFirst()
                ? List.of(new SortKey(Expressions.call("isNaN", key), item.nullsFirst(), item.nullsFirst()), plain)
                : List.of(plain);
    }

    void plan(PlanBuilder builder) {
        Position position = select.position();
        if (select.distinct()) {
            distinct(builder);
        }
        FillAnalyzer.of(select, list)
                .ifPresent(fill -> fill.plan(
                        builder,
                        Lists.concat(
                                list.values(),
                                laterExpressions().stream()
                                        .filter(part -> !isNanKey(part))
                                        .toList())));
        List<SortKey> keys = order.stream()
                .map(key -> key.map(part -> builder.prepare(part, position, "ORDER BY")))
                .toList();
        Plan unlimited = builder.plan();
        Query.LimitBy limitBy = select.limitBy();
        if (limitBy != null) {
            List<Expression> groups = limitKeys.stream()
                    .map(key -> builder.prepare(key, position, "LIMIT BY"))
                    .toList();
            keys = keys.isEmpty() ? builder.arrival() : keys;
            Column place = new Column("place", Types.INT64);
            WindowCall number = WindowCall.rowNumber(groups, keys);
            builder.add(input -> Plans.filter(
                    new Plan.Windowed(input, Map.of(place, number)), within(place, limitBy.count(), limitBy.offset())));
        }
        if (range != null) {
            keys = range.plan(builder, keys, position);
        }
        Query.Limit limit = range == null ? select.limit() : null;
        boolean ties = limit != null && limit.withTies();
        if (limit != null && ties) {
            Column rank = new Column("rank", Types.INT64);
            WindowCall call = new WindowCall(AggregateCall.numbering(Reduction.RANK), List.of(), keys, null);
            Expression last =
                    Expressions.literal(saturatedSum(count(limit.count(), Plan.Limit.ALL), count(limit.offset(), 0)));
            builder.add(input -> Plans.filter(
                    new Plan.Windowed(input, Map.of(rank, call)), Expressions.call("lessOrEquals", rank, last)));
        }
        List<SortKey> finalKeys = keys;
        if (!keys.isEmpty()) {
            builder.add(input -> new Plan.Sort(input, finalKeys));
        }
        if (limit != null) {
            builder.add(input -> new Plan.Limit(
                    input, ties ? Plan.Limit.ALL : count(limit.count(), Plan.Limit.ALL), count(limit.offset(), 0)));
        }
        if (select.limit() != null || limitBy != null) {
            list.expressions().context().analyzer().sources().limited(unlimited, builder.plan());
        }
    }

    private Expression within(Column place, Expr count, @Nullable Expr offset) {
        long skipped = count(offset, 0);
        Expression early =
                Expressions.call("lessOrEquals", place, Expressions.literal(saturatedSum(skipped, count(count, 0))));
        return skipped == 0
                ? early
                : Expressions.and(List.of(Expressions.call("greater", place, Expressions.literal(skipped)), early));
    }

    private static long saturatedSum(long left, long right) {
        return left + right < 0 ? Long.MAX_VALUE : left + right;
    }

    private long count(@Nullable Expr expression, long absent) {
        return expression == null ? absent : list.expressions().count(expression, "LIMIT");
    }

    private List<Expression> laterExpressions() {
        return Lists.concat(
                order.stream().map(SortKey::expression).toList(),
                range == null ? limitKeys : Lists.concat(limitKeys, range.conditions()));
    }

    /** Such a key follows from the one after it, also in a filled row. */
    private static boolean isNanKey(Expression key) {
        return Expressions.isCall(key, "isNaN");
    }

    /** Grouping does it, unless later clauses use columns that are not selected: then each row's first copy stays. */
    private void distinct(PlanBuilder builder) {
        List<Expression> values =
                list.values().stream().map(builder::restate).distinct().toList();
        Map<Expression, Expression> names = new LinkedHashMap<>();
        Map<Column, Expression> keys = new LinkedHashMap<>();
        for (Expression value : values) {
            Column column = value instanceof Column plain ? plain : new Column("value", value.type());
            keys.put(column, value);
            if (!(value instanceof Expression.Literal)) {
                names.put(value, column);
            }
        }
        if (laterExpressions().stream()
                .allMatch(part -> keys.keySet()
                        .containsAll(Expressions.columns(Expressions.replace(builder.restate(part), names))))) {
            builder.add(input -> new Plan.Aggregate(input, keys, Map.of()));
            builder.grouped(names);
        } else {
            List<SortKey> ready = order.stream()
                    .map(key -> key.map(part -> builder.prepare(part, select.position(), "ORDER BY")))
                    .toList();
            builder.add(input -> Plans.firstOfEach(input, values, ready));
        }
    }
}
