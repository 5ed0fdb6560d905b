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
 */
record QueryContext(Analyzer analyzer, Map<String, NamedQuery> queries, Map<String, Expr> aliases, List<Scope> outer) {
    /** A WITH query is analyzed anew at each use, in the context where it was written. */
    record NamedQuery(Supplier<Plan> rows, boolean isPreviousStep) {}

    QueryContext(Analyzer analyzer) {
        this(analyzer, Map.of(), Map.of(), List.of());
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
                QueryContext own = new QueryContext(analyzer, context.queries, moreAliases, outer);
                more.put(named.name(), new NamedQuery(() -> QueryAnalyzer.named(named, own), false));
                context = new QueryContext(analyzer, more, aliases, outer);
            }
        }
        return new QueryContext(analyzer, context.queries, moreAliases, outer);
    }

    /** The context for the step of a recursive query, in which its name means the rows of the step before. */
    QueryContext withRows(String name, Supplier<Plan> previous) {
        Map<String, NamedQuery> more = new HashMap<>(queries);
        more.put(name, new NamedQuery(previous, true));
        return new QueryContext(analyzer, more, aliases, outer);
    }

    boolean isInRecursion() {
        return queries.values().stream().anyMatch(NamedQuery::isPreviousStep);
    }

    QueryContext withSettings(Map<String, String> changes) {
        return new QueryContext(analyzer.withSettings(changes), queries, aliases, outer);
    }

    QueryContext inside(Scope scope) {
        return new QueryContext(analyzer, queries, aliases, Lists.concat(List.of(scope), outer));
    }

    <T> T setting(Setting<T> setting) {
        return analyzer.environment().settings().get(setting);
    }
}
