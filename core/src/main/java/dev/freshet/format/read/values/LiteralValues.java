package dev.freshet.format.read.values;

import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.names.Literals;
import dev.freshet.plan.Expression;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueConverter;
import dev.freshet.type.ValueParser;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a cell of Values that is made of literals alone, each directly as its part of the column's type. As an expression, an
 * array would first get a type of its own, in which a long decimal or a 128-bit integer is a Float64, and -0 is an integer.
 *
 * @param wraps says that an integer outside its type's range wraps, as in ClickHouse, and does not fail
 */
record LiteralValues(boolean wraps) {
    /** Whether the cell has only literals, in the type's shape. */
    static boolean covers(Expr cell, Type type) {
        if (cell instanceof Expr.Literal) {
            return !(type.base() instanceof Type.AggregateState);
        }
        List<Type> types = partTypes(cell, type.base());
        return types != null
                && IntStream.range(0, types.size())
                        .allMatch(i -> covers(((Expr.Call) cell).arguments().get(i), types.get(i)));
    }

    private static @Nullable List<Type> partTypes(Expr cell, Type type) {
        if (!(cell instanceof Expr.Call call)
                || !call.parameters().isEmpty()
                || call.distinct()
                || call.window() != null) {
            return null;
        }
        int count = call.arguments().size();
        if (type instanceof Type.Array array && call.name().equals("array")) {
            return Collections.nCopies(count, array.element());
        }
        if (type instanceof Type.Mapping map && call.name().equals("map") && count % 2 == 0) {
            return IntStream.range(0, count)
                    .mapToObj(i -> i % 2 == 0 ? map.key() : map.value())
                    .toList();
        }
        return type instanceof Type.Tuple tuple
                        && call.name().equals("tuple")
                        && tuple.fields().size() == count
                ? tuple.fields()
                : null;
    }

    @Nullable
    Object read(Expr cell, Type type) {
        if (cell instanceof Expr.Literal literal) {
            return scalar(literal, type);
        }
        List<Type> types = requireNonNull(partTypes(cell, type.base()));
        List<@Nullable Object> parts = new ArrayList<>();
        ((Expr.Call) cell).arguments().forEach(part -> parts.add(read(part, types.get(parts.size()))));
        return type.base() instanceof Type.Mapping
                ? IntStream.range(0, parts.size() / 2)
                        .mapToObj(i -> Arrays.asList(parts.get(2 * i), parts.get(2 * i + 1)))
                        .toList()
                : Collections.unmodifiableList(parts);
    }

    private @Nullable Object scalar(Expr.Literal literal, Type type) {
        Optional<Expression.Literal> exact = Literals.exactly(literal, type);
        if (exact.isPresent()) {
            return exact.get().value();
        }
        if (literal.value() instanceof BigInteger number) {
            if (number.signum() == 0 && Types.isFloat(type) && literal.text().startsWith("-")) {
                return ValueParser.parse(type, "-0");
            }
            if (!wraps && type.base() instanceof Type.Int) {
                return ValueParser.parseWithoutWrapping(type, number.toString());
            }
        }
        Expression.Literal own = Literals.of(literal);
        return ValueConverter.convert(own.value(), own.type(), type);
    }
}
