package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.freshet.collect.Lists;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A query that runs on each block inserted into a table: a triggered view's, or one branch of its UNION ALL.
 *
 * @param source is the leftmost table of FROM, also through subqueries and WITH
 */
public record Trigger(QualifiedName source, Query query) {
    static List<Trigger> of(StoredQuery stored) {
        Query whole = stored.syntax();
        return branches(whole)
                .map(branch -> {
                    Query query = branch instanceof Query.Select select && !select.equals(whole.first())
                            ? select.withEntries(Lists.concat(whole.first().with(), select.with()))
                            : branch;
                    return new Trigger(
                            QualifiedName.of(leftmost(query, Map.of(), stored.database()), stored.database()), query);
                })
                .toList();
    }

    private static Stream<Query> branches(Query query) {
        return query instanceof Query.SetOperation union
                        && union.operator() == Query.Operator.UNION
                        && !union.distinct()
                ? Stream.concat(branches(union.left()), branches(union.right()))
                : Stream.of(query);
    }

    private static Name leftmost(Query query, Map<String, Supplier<Name>> outer, String database) {
        Map<String, Supplier<Name>> named = new HashMap<>(outer);
        for (Query.With entry : query.first().with()) {
            if (entry instanceof Query.NamedQuery with) {
                Map<String, Supplier<Name>> earlier = Map.copyOf(named);
                named.put(with.name(), () -> leftmost(with.query(), earlier, database));
            }
        }
        if (query instanceof Query.SetOperation operation) {
            Name left = leftmost(operation.left(), outer, database);
            // The other table would be read whole, and added again, at every insert.
            if (operation.operator() == Query.Operator.UNION
                    && !QualifiedName.of(left, database)
                            .equals(QualifiedName.of(leftmost(operation.right(), named, database), database))) {
                throw refusal(operation.position(), "a UNION of different tables, except as UNION ALL at its top");
            }
            return left;
        }
        Query.Select select = (Query.Select) query;
        if (select.prewhere() != null) {
            throw refusal(select.position(), "PREWHERE on its source");
        }
        From from = select.from();
        while (from instanceof From.Join || from instanceof From.ArrayJoin) {
            from = from instanceof From.Join join ? join.left() : ((From.ArrayJoin) from).input();
        }
        if (from instanceof From.Derived derived) {
            return leftmost(derived.query(), named, database);
        }
        if (!(from instanceof From.Table table)) {
            throw refusal(select.position(), "a query that does not start from a table");
        }
        if (table.isFinal()) {
            throw refusal(table.name().position(), "FINAL on its source");
        }
        Supplier<Name> with =
                table.name().database() == null ? named.get(table.name().table()) : null;
        return with == null ? table.name() : with.get();
    }

    private static QueryException refusal(Position position, String what) {
        return new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                position,
                "A view with TO or ENGINE runs on each inserted block, so it cannot have " + what);
    }
}
