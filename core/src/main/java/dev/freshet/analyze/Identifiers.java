package dev.freshet.analyze;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.sql.Expr;
import dev.freshet.sql.Syntax;
import java.util.List;
import java.util.stream.Stream;

/** Finds the names that an expression mentions, without analyzing it. Subqueries are not entered. */
public final class Identifiers {
    private Identifiers() {}

    static Stream<Expr> parts(Expr expression) {
        return Stream.concat(
                Stream.of(expression), Syntax.children(expression).stream().flatMap(Identifiers::parts));
    }

    /** The table's columns that the expression may use. */
    public static List<ColumnDefinition> columns(Expr expression, TableDefinition table) {
        return parts(expression)
                .filter(Expr.Identifier.class::isInstance)
                .map(part -> ((Expr.Identifier) part).parts())
                .flatMap(parts -> table.find(String.join(".", parts)).or(() -> table.find(parts.get(0))).stream())
                .distinct()
                .toList();
    }
}
