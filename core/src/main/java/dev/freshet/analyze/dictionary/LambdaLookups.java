package dev.freshet.analyze.dictionary;

import dev.freshet.collect.Lists;
import dev.freshet.function.primitive.Reduction;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** DuckDB takes no subquery that depends on a lambda's parameter, so its values for all the elements are found ahead. */
public final class LambdaLookups {
    private LambdaLookups() {}

    public static Expression.Transform lifted(Expression.Transform lambda) {
        List<Expression> lookups =
                lookups(lambda.body(), lambda.element()).distinct().toList();
        if (lookups.isEmpty()) {
            return lambda;
        }
        Column place = new Column("place", Types.INT64);
        Expression array = lambda.array();
        Plan places = new Plan.Unnest(
                Plans.SINGLE_ROW,
                place,
                Expressions.primitive("places", Term.of(new Type.Array(Types.INT64), "range(1, len($1) + 1)"), array));
        Plan elements = Plans.extend(
                places,
                Map.of(
                        lambda.element(),
                        Expressions.primitive(
                                "elementAt", Term.of(lambda.element().type(), "$1[$2]"), array, place)));
        Expression values = Expressions.call("tuple", Lists.concat(List.of(lambda.element()), lookups));
        Column value = new Column("value", values.type());
        Type type = new Type.Array(values.type());
        Plan gathered = new Plan.Aggregate(
                Plans.extend(elements, Map.of(value, values)),
                Map.of(),
                Map.of(
                        new Column("values", type),
                        new AggregateCall(Reduction.LIST, type, List.of(value))
                                .orderedBy(List.of(SortKey.ascending(place)))));
        Expression all = Expressions.apply(
                "orEmpty",
                new Expression.Subquery(Expression.Subquery.Kind.SCALAR, List.of(), gathered, type),
                term -> term.orDefault(type));
        Column each = new Column("element", values.type());
        Map<Expression, Expression> parts = new HashMap<>(Map.of(lambda.element(), Expressions.field(each, 0)));
        lookups.forEach(lookup -> parts.put(lookup, Expressions.field(each, lookups.indexOf(lookup) + 1)));
        return new Expression.Transform(each, all, Expressions.replace(lambda.body(), parts));
    }

    private static Stream<Expression> lookups(Expression part, Column element) {
        return part instanceof Expression.Subquery && Expressions.columns(part).contains(element)
                ? Stream.of(part)
                : part.children().stream().flatMap(child -> lookups(child, element));
    }
}
