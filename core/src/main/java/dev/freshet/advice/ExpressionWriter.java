package dev.freshet.advice;

import dev.freshet.analyze.names.Literals;
import dev.freshet.error.Position;
import dev.freshet.function.Functions;
import dev.freshet.function.Stability;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValuePrinter;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a plan's expressions back into syntax, which the printer then quotes. Not every expression has a spelling, and one may come to
 * mean something else, so whatever is written here is planned again and put to the matcher.
 */
final class ExpressionWriter {
    /** Starts the name of a lambda's parameter. */
    static final String PARAMETER = "element_";

    private static final int MAX_NODES = 2000;

    private final Map<Column, Expr> names = new HashMap<>();
    private final Set<Column> padded = new HashSet<>();

    /** A padded column is one of a side that an outer join may lack. Its name stands for its value with the padding. */
    void name(Column column, Expr name, boolean isPadded) {
        names.put(column, name);
        if (isPadded) {
            padded.add(column);
        }
    }

    Optional<String> text(Expression expression) {
        return expression.size() > MAX_NODES
                ? Optional.empty()
                : write(expression, 0).map(SqlText::of);
    }

    Optional<Expr> write(Expression expression, int lambdas) {
        if (expression instanceof Column column) {
            return Optional.ofNullable(names.get(column));
        } else if (expression instanceof Expression.Literal literal) {
            return literal(literal.type(), literal.value());
        } else if (expression instanceof Expression.Transform transform) {
            return withLambda("arrayMap", transform, lambdas);
        }
        return expression instanceof Expression.Call call && call.stability() == Stability.IMMUTABLE
                ? call(call, lambdas)
                : Optional.empty();
    }

    private Optional<Expr> call(Expression.Call call, int lambdas) {
        List<Expression> children = call.children();
        if (call.name().matches("assumeNotNull|toNullable")
                && children.get(0) instanceof Column column
                && padded.contains(column)) {
            return write(column, lambdas);
        } else if (children.size() == 2
                && children.get(0) instanceof Expression.Transform transform
                && transform.array().equals(children.get(1))) {
            return withLambda(call.name(), transform, lambdas);
        }
        return all(children.stream().map(child -> write(child, lambdas))).flatMap(arguments -> {
            if (call.name().matches("in|notIn") && arguments.size() > 2) {
                return Optional.of(call(
                        call.name(), List.of(arguments.get(0), call("tuple", arguments.subList(1, arguments.size())))));
            } else if (call.name().equals("CAST") && arguments.size() == 1) {
                return Optional.of(cast(arguments.get(0), call.type()));
            }
            // The analyzer adds calls that no function declares, such as one that puts a column into the session's
            // zone.
            return Functions.isScalar(call.name())
                    ? Optional.of(call(call.name(), arguments))
                    : Optional.of(arguments).filter(each -> each.size() == 1).map(each -> each.get(0));
        });
    }

    private Optional<Expr> withLambda(String function, Expression.Transform transform, int lambdas) {
        String parameter = PARAMETER + (lambdas + 1);
        names.put(transform.element(), identifier(parameter));
        Optional<Expr> body = write(transform.body(), lambdas + 1);
        names.remove(transform.element());
        return all(Stream.of(
                        body.map(each -> new Expr.Lambda(List.of(parameter), each, Position.NONE)),
                        write(transform.array(), lambdas)))
                .map(arguments -> call(function, arguments));
    }

    private static Optional<Expr> literal(Type type, @Nullable Object value) {
        if (value instanceof List<?> items && type.base() instanceof Type.Array array) {
            return all(items.stream().map(item -> Optional.<Expr>of(plain(array.element(), item))))
                    .map(elements -> call("array", elements));
        } else if (value instanceof List<?> items && type.base() instanceof Type.Tuple tuple) {
            return all(IntStream.range(0, items.size())
                            .mapToObj(i -> literal(tuple.fields().get(i), items.get(i))))
                    .map(fields -> call("tuple", fields));
        } else if (type instanceof Type.Interval) {
            return Optional.of(call("to" + type, List.of(plain(Types.INT64, value))));
        }
        Expr.Literal plain = plain(type, value);
        return Optional.of(Literals.of(plain).type().equals(type) ? plain : cast(plain, type));
    }

    /** The value as a number or a string, which by itself may have another type. */
    private static Expr.Literal plain(Type type, @Nullable Object value) {
        if (value == null) {
            return new Expr.Literal(null, "NULL", Position.NONE);
        } else if (value instanceof Boolean) {
            return new Expr.Literal(value, value.toString(), Position.NONE);
        } else if (value instanceof Number number && Types.isInteger(type)) {
            return new Expr.Literal(new BigInteger(number.toString()), number.toString(), Position.NONE);
        } else if (value instanceof Double number && Double.isFinite(number)) {
            return new Expr.Literal(number, number.toString(), Position.NONE);
        }
        return string(value instanceof String text && Types.isString(type) ? text : ValuePrinter.plain(type, value));
    }

    static Expr.Literal string(String text) {
        return new Expr.Literal(text, text, Position.NONE);
    }

    private static Expr cast(Expr value, Type type) {
        return call("CAST", List.of(value, string(type.toString())));
    }

    static Expr call(String function, List<Expr> arguments) {
        return new Expr.Call(function, arguments, Position.NONE);
    }

    static Expr identifier(String... parts) {
        return new Expr.Identifier(List.of(parts), Position.NONE);
    }

    /** All the values, unless one is missing. */
    static <T> Optional<List<T>> all(Stream<Optional<T>> values) {
        List<Optional<T>> each = values.toList();
        return each.stream().allMatch(Optional::isPresent)
                ? Optional.of(each.stream().map(Optional::orElseThrow).toList())
                : Optional.empty();
    }
}
