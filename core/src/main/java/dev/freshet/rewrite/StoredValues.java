package dev.freshet.rewrite;

import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Restates expressions on a view's input as expressions on the columns that it stores. */
final class StoredValues {
    private final Map<Expression, Column> columns = new HashMap<>();
    private final Map<Column, TimeBucket> buckets = new LinkedHashMap<>();
    private final Set<Column> stored;

    private final MatchContext context;

    StoredValues(Map<Column, Expression> values, MatchContext context) {
        this.context = context;
        stored = values.keySet();
        values.forEach((column, value) -> {
            if (!(value instanceof Expression.Literal)) {
                columns.putIfAbsent(value, column);
            }
            TimeBucket.of(value).filter(TimeBucket::canBeKey).ifPresent(bucket -> buckets.put(column, bucket));
        });
    }

    Optional<Expression> restate(Expression expression) {
        return Optional.of(replace(expression)).filter(each -> stored.containsAll(Expressions.columns(each)));
    }

    /** Restates an expression on the keys of groups. A group of zeros has both 0 and -0, which a comparison takes alike and other functions may not. */
    Optional<Expression> restateOnKeys(Expression expression) {
        return restate(expression).filter(each -> each instanceof Column || !tellsZerosApart(each));
    }

    private static boolean tellsZerosApart(Expression expression) {
        return expression instanceof Column key
                ? SqlTypes.holdsFloats(key.type())
                : Comparison.of(expression)
                                .filter(test -> test.subject() instanceof Column)
                                .isEmpty()
                        && expression.children().stream().anyMatch(StoredValues::tellsZerosApart);
    }

    private Expression replace(Expression expression) {
        Column column = columns.get(expression);
        if (column != null) {
            return column;
        }
        Expression plain = expression.withChildren(
                expression.children().stream().map(this::replace).toList());
        return stored.containsAll(Expressions.columns(plain))
                ? plain
                : fromBuckets(expression).orElse(plain);
    }

    /** Months from days, and ranges that end at midnight. */
    private Optional<Expression> fromBuckets(Expression expression) {
        Optional<TimeBucket> coarser = TimeBucket.of(expression);
        Optional<Comparison> range = buckets.isEmpty() ? Optional.empty() : TimeRange.of(expression, context);
        return buckets.entrySet().stream()
                .flatMap(key -> coarser
                        .flatMap(each -> each.from(key.getValue(), key.getKey()))
                        .or(() -> range.flatMap(each -> key.getValue().range(each, key.getKey())))
                        .stream())
                .findFirst();
    }
}
