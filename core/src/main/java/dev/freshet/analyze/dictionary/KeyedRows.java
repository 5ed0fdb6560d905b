package dev.freshet.analyze.dictionary;

import dev.freshet.function.primitive.Reduction;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Rows that can be looked up by a key. A lookup is a correlated subquery, which a managed view turns into a join.
 *
 * @param range is empty, or has the first and the last value for which a row holds. NULL leaves that end open
 * @param rank picks one of the rows that match: the least, unless {@code greatestWins}
 */
public record KeyedRows(Plan rows, List<Column> keys, List<Expression> range, Expression rank, boolean greatestWins) {
    /** A tuple of the values in the matching row, or NULL. The last of the sought values is the point in a range. */
    public Expression find(List<Expression> sought, List<? extends Expression> values) {
        List<Expression> tests = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            tests.add(Expressions.call("equals", keys.get(i), sought.get(i)));
        }
        for (int i = 0; i < range.size(); i++) {
            Expression test = Expressions.call(
                    i == 0 ? "lessOrEquals" : "greaterOrEquals", range.get(i), sought.get(keys.size()));
            tests.add(
                    range.get(i).type().isNullable()
                            ? Expressions.or(List.of(Expressions.call("isNull", range.get(i)), test))
                            : test);
        }
        Expression tuple = Expressions.call("tuple", values);
        Column found = new Column("found", tuple.type());
        AggregateCall pick = new AggregateCall(
                greatestWins ? Reduction.ARG_MAX : Reduction.ARG_MIN, tuple.type(), List.of(tuple, rank));
        Plan one = new Plan.Aggregate(Plans.filter(rows, Expressions.and(tests)), Map.of(), Map.of(found, pick));
        return new Expression.Subquery(Expression.Subquery.Kind.SCALAR, List.of(), one, tuple.type());
    }

    /** The rows that lookups can find. */
    public Plan distinct() {
        return range.isEmpty()
                ? Plans.firstOfEach(rows, List.copyOf(keys), List.of(new SortKey(rank, greatestWins, false)))
                : rows;
    }
}
