package dev.freshet.analyze;

import dev.freshet.access.Authority;
import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Types;
import java.util.List;

/** Narrows a table or a view to the rows that its reader's policies pass, and to the columns that are granted. */
final class Restrictions {
    private Restrictions() {}

    static Relation rows(Analyzer analyzer, QualifiedName name, Relation all) {
        List<Authority.RowFilter> filters = analyzer.authority().filters(name.place());
        if (filters.isEmpty()) {
            return all;
        }
        Analyzer own = analyzer.forPolicyOn(name);
        Expression passes = Expressions.and(filters.stream()
                .map(filter -> {
                    try {
                        return own.condition(
                                withUser(Parser.expression(filter.condition()), filter.user()), all.scope());
                    } catch (QueryException failure) {
                        throw failure.within("in a row policy on " + name);
                    }
                })
                .toList());
        // A policy that passes all rows is the usual way to exempt a user, and must leave the plan as it is.
        if (passesAll(passes)) {
            return all;
        }
        // Without the fence the engine could try the reader's conditions first, and an error would quote a hidden row.
        Plan rows = Plans.fenced(Plans.filter(all.plan(), passes));
        return new Relation(rows, all.scope(), condition -> Plans.filter(rows, condition), all.order());
    }

    private static boolean passesAll(Expression condition) {
        return condition.equals(Expressions.TRUE)
                || condition.equals(new Expression.Literal(Types.BOOL, true))
                || (Expressions.isCall(condition, "or")
                        && condition.children().stream().anyMatch(Restrictions::passesAll));
    }

    /** A policy's user is a constant, even inside a managed view. */
    private static Expr withUser(Expr expression, String user) {
        return expression instanceof Expr.Call call
                        && call.arguments().isEmpty()
                        && call.name().matches("(?i)currentUser|current_user|user")
                ? new Expr.Literal(user, user, call.position())
                : Syntax.mapChildren(expression, child -> withUser(child, user));
    }

    /** For a reader who has SELECT on only some of the columns. */
    static Relation columns(Analyzer analyzer, QualifiedName name, Relation all) {
        return new Relation(all.plan(), granted(analyzer.authority(), name, all.scope()), all.prefiltered(), List.of());
    }

    static Scope granted(Authority reader, QualifiedName name, Scope all) {
        return all.map(entry -> {
            Place column = name.place().column(entry.name());
            boolean isGranted = reader.has(Privilege.SELECT, column) && !TableScopes.VIRTUAL.contains(entry.name());
            return isGranted
                    ? entry
                    : entry.denied(reader.denial(new Permission(Privilege.SELECT, column).toString())
                            .reason());
        });
    }
}
