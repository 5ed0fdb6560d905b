package dev.freshet.analyze.expired;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows of one table after the steps of a query that need no other table. Their expressions are on the table's scan, as
 * projections are substituted, so two uses of a table with the same conditions are equal.
 *
 * @param unfiltered has the same columns without the conditions, which makes their order no part of an expression's meaning
 */
record OwnRows(TableDefinition table, Plan.Scan scan, Plan plan, Plan unfiltered, List<Expression> conditions) {
    static OwnRows of(TableDefinition table) {
        Plan.Scan scan = table.scan();
        return new OwnRows(table, scan, scan, scan, List.of());
    }

    /** Whether each of these rows gives the expression a value that never changes. */
    boolean decide(Expression expression) {
        return Expressions.isOn(expression, plan) && Expressions.dependsOnRowAlone(expression);
    }

    OwnRows where(Expression condition) {
        return condition.equals(Expressions.TRUE)
                ? this
                : new OwnRows(
                        table,
                        scan,
                        Plans.filter(plan, condition),
                        unfiltered,
                        Lists.concat(conditions, List.of(condition)));
    }

    OwnRows unnested(Column element, Expression array) {
        return new OwnRows(
                table,
                scan,
                new Plan.Unnest(plan, element, array),
                new Plan.Unnest(unfiltered, element, array),
                conditions);
    }

    /** Is equal for the same rows of the same table, also in another analysis. */
    Set<String> meaning() {
        return Stream.concat(Stream.of(Expressions.TRUE), conditions.stream())
                .map(this::meaning)
                .collect(Collectors.toSet());
    }

    String meaning(Expression value) {
        return Fingerprint.of(Plans.project(unfiltered, Map.of(new Column("value", value.type()), value)));
    }

    String meaning(AggregateCall call) {
        return Fingerprint.of(new Plan.Aggregate(unfiltered, Map.of(), Map.of(new Column("state", call.type()), call)));
    }
}
