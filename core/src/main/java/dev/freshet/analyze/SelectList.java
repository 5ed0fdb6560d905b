package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.EMPTY_LIST_OF_COLUMNS_PASSED;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNSUPPORTED_METHOD;

import dev.freshet.analyze.names.Scope;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.sql.printer.ColumnNames;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A SELECT's result columns, with {@code *} expanded. */
record SelectList(List<Item> items, ExpressionAnalyzer expressions) {
    record Item(String name, Expression value, boolean isAlias, Position position) {}

    /** @param forClient says that the names go to a client. Those that views and outer queries use are not qualified without need. */
    static SelectList of(List<Expr> syntax, ExpressionAnalyzer expressions, boolean forClient) {
        Scope scope = expressions.scope();
        Set<String> aliases = syntax.stream()
                .flatMap(item -> item instanceof Expr.Aliased aliased ? Stream.of(aliased.name()) : Stream.empty())
                .collect(Collectors.toSet());
        boolean prefersLeft = expressions.context().setting(QuerySettings.PREFER_LEFT_TABLE);
        Function<Scope.Entry, String> names =
                entry -> scope.resultName(entry, aliases.contains(entry.name()), forClient, prefersLeft);
        Function<List<String>, String> identifiers = parts -> scope.resolve(parts)
                .filter(match -> match.fields().isEmpty() && !(parts.size() == 1 && aliases.contains(parts.get(0))))
                .map(match -> {
                    String name = names.apply(match.entry());
                    // A table with an alias also goes by its own name, and a result keeps the one that was written.
                    boolean keepsQualifier = forClient
                            && !name.equals(match.entry().name())
                            && parts.size() == 2
                            && parts.get(1).equals(match.entry().name());
                    return keepsQualifier ? String.join(".", parts) : name;
                })
                .orElseGet(() -> String.join(".", parts));
        List<Item> items = new ArrayList<>();
        for (Expr expression : syntax) {
            if (expression instanceof Expr.Star star) {
                items.addAll(expand(star, expressions, names));
            } else if (isUntuple(expression)) {
                items.addAll(untuple(expression, expressions));
            } else {
                String name = forClient || expression instanceof Expr.Identifier
                        ? ColumnNames.of(expression, identifiers)
                        : ColumnNames.of(expression);
                items.add(new Item(
                        name,
                        expressions.analyze(expression),
                        expression instanceof Expr.Aliased,
                        expression.position()));
            }
        }
        if (items.isEmpty()) {
            throw new QueryException(
                    EMPTY_LIST_OF_COLUMNS_PASSED, syntax.get(0).position(), "The query selects no column");
        }
        return new SelectList(items, expressions);
    }

    static List<Item> expand(Expr.Star star, ExpressionAnalyzer expressions, Function<Scope.Entry, String> names) {
        List<Item> items = new ArrayList<>();
        for (Scope.Entry entry : entries(star, expressions)) {
            if (star.except().contains(entry.name()) || !matches(star, entry.name(), expressions)) {
                continue;
            }
            entry.allowed();
            Optional<Expr> replacement = star.replace().stream()
                    .filter(alias -> alias.name().equals(entry.name()))
                    .findFirst()
                    .map(Expr.Aliased::expression);
            if (star.apply().isEmpty()) {
                Expression value =
                        replacement.map(expressions::analyze).orElseGet(() -> expressions.inSessionZone(entry.value()));
                items.add(new Item(names.apply(entry), value, false, star.position()));
                continue;
            }
            Expr call = replacement.orElseGet(() -> identifier(entry, expressions, star.position()));
            for (Expr function : star.apply()) {
                call = Syntax.applied(function, call);
            }
            items.add(new Item(ColumnNames.of(call), expressions.analyze(call), false, star.position()));
        }
        return items;
    }

    /** The keys that one item of GROUP BY or LIMIT BY stands for. */
    Stream<Expression> keys(Expr written) {
        return written instanceof Expr.Star star
                ? expand(star, expressions, Scope.Entry::name).stream().map(Item::value)
                : Stream.of(key(written));
    }

    /** The columns of a table, or the fields of a named tuple, as in {@code place.*}. */
    private static List<Scope.Entry> entries(Expr.Star star, ExpressionAnalyzer expressions) {
        Scope scope = expressions.scope();
        List<String> qualifier = star.qualifier();
        boolean isTable = qualifier.isEmpty()
                || scope.entries().stream().anyMatch(entry -> entry.qualifiers().contains(qualifier));
        Expression whole = isTable ? null : expressions.find(qualifier).orElse(null);
        if (whole == null || !(whole.type().plain() instanceof Type.Tuple tuple)) {
            return scope.star(qualifier);
        }
        return IntStream.range(0, tuple.fields().size())
                .mapToObj(i -> new Scope.Entry(
                        String.join(".", qualifier) + "." + fieldName(tuple, i),
                        Expressions.field(whole, i),
                        List.of(),
                        true))
                .toList();
    }

    private static String fieldName(Type.Tuple tuple, int index) {
        return tuple.names().isEmpty()
                ? Integer.toString(index + 1)
                : tuple.names().get(index);
    }

    static boolean isUntuple(Expr item) {
        return (item instanceof Expr.Aliased aliased ? aliased.expression() : item) instanceof Expr.Call call
                && call.name().equals("untuple");
    }

    /** An item for each field of the argument of untuple. */
    static List<Item> untuple(Expr item, ExpressionAnalyzer expressions) {
        Expr.Call call = (Expr.Call) (item instanceof Expr.Aliased aliased ? aliased.expression() : item);
        Expression whole = call.arguments().size() == 1
                ? expressions.analyze(call.arguments().get(0))
                : null;
        if (whole == null || !(whole.type().plain() instanceof Type.Tuple tuple)) {
            throw new QueryException(UNSUPPORTED_METHOD, call.position(), "Function untuple takes one tuple");
        }
        return IntStream.range(0, tuple.fields().size())
                .mapToObj(i -> new Item(
                        item instanceof Expr.Aliased aliased
                                ? aliased.name() + "." + fieldName(tuple, i)
                                : "tupleElement(%s, %s)"
                                        .formatted(
                                                ColumnNames.of(call.arguments().get(0)),
                                                Quoting.string(fieldName(tuple, i))),
                        Expressions.field(whole, i),
                        false,
                        call.position()))
                .toList();
    }

    /** The engine tests the pattern, so that it means what it does in {@code match}. */
    private static boolean matches(Expr.Star star, String column, ExpressionAnalyzer expressions) {
        if (star.pattern() == null) {
            return true;
        }
        Expression test = Expressions.call("match", Expressions.literal(column), Expressions.literal(star.pattern()));
        return expressions.context().analyzer().constant(test, star.position()).equals(Expressions.TRUE);
    }

    /** The shortest name that means the entry, which an alias or another table's column may hide. */
    private static Expr identifier(Scope.Entry entry, ExpressionAnalyzer expressions, Position position) {
        return Stream.concat(Stream.of(List.<String>of()), entry.qualifiers().stream())
                .<Expr>map(qualifier -> new Expr.Identifier(Lists.concat(qualifier, List.of(entry.name())), position))
                .filter(name -> expressions.analyze(name).equals(expressions.inSessionZone(entry.value())))
                .findFirst()
                .orElseThrow(() -> new QueryException(
                        NOT_IMPLEMENTED,
                        position,
                        "APPLY cannot reach the column %s, as an alias hides it"
                                .formatted(Quoting.backQuoted(entry.name()))));
    }

    /** What an outer query gets under the item's name. An alias wins over a column of its name, as in {@code SELECT *, a + 1 AS a}. */
    Expression valueOf(Item item) {
        return item.isAlias() || expressions.context().setting(QuerySettings.COLUMN_BEFORE_ALIAS)
                ? item.value()
                : items.stream()
                        .filter(other -> other.isAlias() && other.name().equals(item.name()))
                        .findFirst()
                        .orElse(item)
                        .value();
    }

    List<Expression> values() {
        return items.stream().map(Item::value).toList();
    }

    /** A key of GROUP BY, ORDER BY or LIMIT BY, where a whole number is a position in this list. */
    Expression key(Expr expression) {
        if (!(expression instanceof Expr.Literal literal && literal.value() instanceof BigInteger position)
                || !expressions.context().setting(QuerySettings.POSITIONAL_KEYS)) {
            return expressions.analyze(expression);
        }
        if (position.signum() == 0 || position.abs().compareTo(BigInteger.valueOf(items.size())) > 0) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    literal.position(),
                    "Position %s is not between 1 and %d".formatted(position, items.size()));
        }
        return items.get(position.signum() > 0 ? position.intValue() - 1 : items.size() + position.intValue())
                .value();
    }
}
