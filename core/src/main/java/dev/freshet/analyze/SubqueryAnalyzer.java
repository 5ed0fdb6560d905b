package dev.freshet.analyze;

import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/** Analyzes scalar subqueries and EXISTS. */
final class SubqueryAnalyzer {
    private final ExpressionAnalyzer expressions;
    // Subqueries that read alike share a plan, so that GROUP BY recognises a repeated one.
    private final Map<String, Plan> plans = new HashMap<>();

    private final IdentityHashMap<Plan, Plan> correlated = new IdentityHashMap<>();

    SubqueryAnalyzer(ExpressionAnalyzer expressions) {
        this.expressions = expressions;
    }

    Plan plan(Query query) {
        return plans.computeIfAbsent(
                SqlText.of(query), text -> QueryAnalyzer.analyze(query, expressions.subqueryContext()));
    }

    /** Several columns make a tuple. No row gives NULL, a tuple of NULLs, or else the default. */
    Expression scalar(Query query) {
        Plan plain = plan(query);
        Plan plan = query instanceof Query.Select select
                        && !Plans.outerColumns(plain).isEmpty()
                ? correlated.computeIfAbsent(
                        plain,
                        key -> new SelectAnalyzer(select, expressions.subqueryContext(), false, false)
                                .analyzeCorrelated())
                : plain;
        Expression value = plan.columns().size() == 1 ? plan.columns().get(0) : tupleOf(plan.columns());
        Type type = value.type().plain().orNull();
        Expression result = new Expression.Subquery(
                Expression.Subquery.Kind.SCALAR,
                List.of(),
                Plans.project(plan, Map.of(new Column("value", type), value)),
                type);
        if (type instanceof Type.Tuple && !(Plans.outerColumns(plan).isEmpty() && hasOneRow(plan))) {
            return Expressions.apply("orNulls", result, CompositeFunctions::orNulls);
        }
        return type.isNullable() ? result : Expressions.call("assumeNotNull", result);
    }

    private static boolean hasOneRow(Plan plan) {
        if (plan instanceof Plan.Project project) {
            return hasOneRow(project.input());
        }
        return plan instanceof Plan.Aggregate aggregate
                ? aggregate.keys().isEmpty()
                : plan instanceof Plan.Values values && values.rows().size() == 1;
    }

    private static Expression tupleOf(List<Column> columns) {
        return withNames(
                Expressions.call("tuple", columns),
                columns.stream().map(Column::name).toList());
    }

    /** The tuple with names for its fields, if those are distinct plain words. */
    static Expression withNames(Expression tuple, List<String> names) {
        List<Type> fields = ((Type.Tuple) tuple.type()).fields();
        return names.stream()
                                .filter(name -> Quoting.identifier(name).equals(name))
                                .distinct()
                                .count()
                        != fields.size()
                ? tuple
                : Expressions.apply("CAST", tuple, term -> term.as(new Type.Tuple(fields, names)));
    }

    Expression exists(Query query) {
        return new Expression.Subquery(Expression.Subquery.Kind.EXISTS, List.of(), plan(query), Types.UINT8);
    }
}
