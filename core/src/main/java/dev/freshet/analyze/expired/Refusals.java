package dev.freshet.analyze.expired;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.type.Type;

/** Says why a view cannot keep its expired rows, and which form of the query can. */
record Refusals(QualifiedName view) {
    QueryException ofRows(TableDefinition table) {
        return refusal(
                "it passes on rows of %s, and only totals can be kept. Group the rows, as in SELECT day, count() .. GROUP BY day"
                        .formatted(table.name()));
    }

    QueryException ofOrder(TableDefinition table) {
        return refusal(
                ("FINAL, a window, a LIMIT, an ANY join or a dictionary compares the rows of %s with each other, which needs those rows. "
                                + "Group the rows first, and put that step above the GROUP BY. For the latest value of a key, use argMax")
                        .formatted(table.name()));
    }

    QueryException ofPolicy(TableDefinition table) {
        return refusal(
                "a row policy on %s applies to its definer, and cannot be applied to rows that are gone. Exempt the definer from the policy, or use SQL SECURITY NONE"
                        .formatted(table.name()));
    }

    QueryException ofPaddedSide(TableDefinition table) {
        return refusal(("%1$s is on the optional side of an outer join, or in a subquery that tests for rows. "
                        + "Put it on the left of an inner or a LEFT join, or group it first: (SELECT key, count() FROM %1$s GROUP BY key)")
                .formatted(table.name()));
    }

    QueryException ofPair(TableDefinition left, TableDefinition right) {
        return refusal(
                "it joins the rows of %s with those of %s, and both expire. Group one of them by the join's key in a subquery first"
                        .formatted(left.name(), right.name()));
    }

    QueryException ofSubquery(TableDefinition table) {
        return refusal(
                "a subquery uses the rows of %s in a way that is no join. Write it as a join".formatted(table.name()));
    }

    QueryException ofFunction(String function, boolean isOrdered) {
        return refusal(
                isOrdered
                        ? "%s() depends on the order of its rows. Use argMin or argMax, or sort the array afterwards"
                                .formatted(function)
                        : "%s() has no exact state that merges. Use a function that has, such as count, sum, avg, min, max, argMax, uniqExact, quantile or varPop"
                                .formatted(function));
    }

    QueryException ofJoinedValue(String function, TableDefinition table) {
        return refusal(
                "%1$s() of a value from another table needs each row of %2$s. Apply it to a column of %2$s, or use count, sum, avg, min, max or uniqExact"
                        .formatted(function, table.name()));
    }

    QueryException ofType(Type type) {
        return refusal(
                "it would have to store a value of the type %s, which no table holds. Cast that value".formatted(type));
    }

    private QueryException refusal(String reason) {
        return KeptQuery.refusal(view, reason);
    }
}
