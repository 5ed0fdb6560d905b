package dev.freshet.analyze;

import dev.freshet.analyze.names.Scope;
import dev.freshet.collect.Lists;
import dev.freshet.context.Setting;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Query;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * What a query inherits from those around it.
 *
 * @param aliases are the enclosing queries' {@code WITH expression AS name}
 * @param outer holds the columns that a subquery in an expression may refer to
 * @param dropsTotals says that no row of WITH TOTALS could reach the client from here
 */
record QueryContext(
        Analyzer analyzer,
        Map<String, NamedQuery> queries,
        Map<String, Expr> aliases,
        List<Scope> outer,
        boolean dropsTotals) {
    /** A WITH query is analyzed anew at each use, in the context where it was written. */
    record NamedQuery(Supplier<Plan> rows, boolean isPreviousStep) {}

    QueryContext(Analyzer analyzer) {
        this(analyzer, Map.of(), Map.of(), List.of(), false);
    }

    QueryContext with(List<Query.With> entries) {
        QueryContext context = this;
        Map<String, Expr> moreAliases = new HashMap<>(aliases);
        entries.stream()
                .filter(Query.NamedExpr.class::isInstance)
                .map(entry -> ((Query.NamedExpr) entry).alias())
                .forEach(alias -> moreAliases.put(alias.name(), alias.expression()));
        for (Query.With entry : entries) {
            if (entry instanceof Query.NamedQuery named) {
                Map<String, NamedQuery> more = new HashMap<>(context.queries);
                QueryContext own = new QueryContext(analyzer, context.queries, moreAliases, outer, dropsTotals);
                more.put(named.name(), new NamedQuery(() -> QueryAnalyzer.named(named, own), false));
                context = new QueryContext(analyzer, more, aliases, outer, dropsTotals);
            }
        }
        return new QueryContext(analyzer, context.queries, moreAliases, outer, dropsTotals);
    }

    /** The context for the step of a recursive query, in which its name means the rows of the step before. */
    QueryContext withRows(String name, Supplier<Plan> previous) {
        Map<String, NamedQuery> more = new HashMap<>(queries);
        more.put(name, new NamedQuery(previous, true));
        return new QueryContext(analyzer, more, aliases, outer, dropsTotals);
    }

    boolean isInRecursion() {
        return queries.values().stream().anyMatch(NamedQuery::isPreviousStep);
    }

    QueryContext withSettings(Map<String, String> changes) {
        return new QueryContext(analyzer.withSettings(changes), queries, aliases, outer, dropsTotals);
    }

    QueryContext inside(Scope scope, Map<String, Expr> constants) {
        Map<String, Expr> more = new HashMap<>(aliases);
        more.putAll(constants);
        return new QueryContext(analyzer, queries, more, Lists.concat(List.of(scope), outer), true);
    }

    /** The context for the FROM of a query that aggregates. */
    QueryContext aggregated() {
        return new QueryContext(analyzer, queries, aliases, outer, true);
    }

    <T> T setting(Setting<T> setting) {
        return analyzer.environment().settings().get(setting);
    }
}
