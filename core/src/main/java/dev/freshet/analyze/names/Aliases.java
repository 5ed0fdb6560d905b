package dev.freshet.analyze.names;

import static dev.freshet.error.ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS;

import dev.freshet.error.QueryException;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The aliases of one SELECT. They may be declared in any clause, and are visible in all of them. */
public record Aliases(Map<String, Expr> byName) {
    public static final Aliases NONE = new Aliases(Map.of());

    public static Aliases of(List<Expr> expressions) {
        Map<String, Expr> byName = new HashMap<>();
        expressions.forEach(expression -> collect(expression, byName));
        return new Aliases(byName);
    }

    private static void collect(Expr expression, Map<String, Expr> byName) {
        if (expression instanceof Expr.Star || expression instanceof Expr.Lambda) {
            return;
        }
        if (expression instanceof Expr.Aliased aliased) {
            Expr earlier = byName.putIfAbsent(aliased.name(), aliased.expression());
            if (earlier != null && !SqlText.of(earlier).equals(SqlText.of(aliased.expression()))) {
                throw new QueryException(
                        MULTIPLE_EXPRESSIONS_FOR_ALIAS,
                        aliased.position(),
                        "The alias %s stands for both %s and %s"
                                .formatted(
                                        Quoting.backQuoted(aliased.name()),
                                        SqlText.of(earlier),
                                        SqlText.of(aliased.expression())));
            }
        }
        Syntax.children(expression).forEach(child -> collect(child, byName));
    }
}
