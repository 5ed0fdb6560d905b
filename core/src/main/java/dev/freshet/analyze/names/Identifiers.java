package dev.freshet.analyze.names;

import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the names that an expression mentions, without analyzing it. Subqueries are not entered. */
public final class Identifiers {
    private Identifiers() {}

    /** The columns that the sorting and partition keys use. */
    public static Set<ColumnDefinition> keyColumns(TableDefinition table) {
        return table.keys().stream()
                .flatMap(key -> columns(key, table).stream())
                .collect(Collectors.toSet());
    }

    /** Whether the column's expression needs a value that only an INSERT has. */
    public static boolean usesEphemeral(ColumnDefinition column, TableDefinition table) {
        Expr expression = column.declaration().expression();
        return expression != null && columns(expression, table).stream().anyMatch(ColumnDefinition::isEphemeral);
    }

    /** The expression with a column under a new name. */
    public static Expr rename(Expr expression, String from, String to) {
        if (expression instanceof Expr.Identifier name) {
            List<String> parts = name.parts();
            if (String.join(".", parts).equals(from)) {
                return new Expr.Identifier(List.of(to), name.position());
            }
            return parts.get(0).equals(from)
                    ? new Expr.Identifier(Lists.concat(List.of(to), parts.subList(1, parts.size())), name.position())
                    : name;
        }

        if (expression instanceof Expr.Lambda lambda) {
            Expr body = lambda.parameters().contains(from) ? lambda.body() : rename(lambda.body(), from, to);
            if (lambda.parameters().contains(to) && !body.equals(lambda.body())) {
                throw new QueryException(
                        ILLEGAL_COLUMN,
                        "The name " + Quoting.backQuoted(to)
                                + " is taken by a parameter of a lambda that uses the column");
            }
            return new Expr.Lambda(lambda.parameters(), body, lambda.position());
        }
        return Syntax.mapChildren(expression, child -> rename(child, from, to));
    }

    /** The table's columns that the expression may use. */
    public static List<ColumnDefinition> columns(Expr expression, TableDefinition table) {
        return Syntax.parts(expression)
                .filter(Expr.Identifier.class::isInstance)
                .map(part -> ((Expr.Identifier) part).parts())
                .flatMap(parts -> table.find(String.join(".", parts)).or(() -> table.find(parts.get(0))).stream())
                .distinct()
                .toList();
    }
}
