package dev.freshet.function.cast;

import dev.freshet.function.Accumulator;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/** Keys that DuckDB orders as ClickHouse orders the values. */
public final class Ordering {
    private Ordering() {}

    /** ClickHouse compares a UUID's second half first. Any other value is its own key. */
    public static Term key(Term value) {
        return key(value, false);
    }

    /**
     * The same, for either direction of an order.
     *
     * @param nullsLow makes NULL and nan inside a tuple or an array the least values, so that they lose when the greatest is sought
     */
    public static Term key(Term value, boolean nullsLow) {
        return needsKey(value.type(), nullsLow, false) ? key(value, nullsLow, false) : value;
    }

    private static boolean needsKey(Type type, boolean nullsLow, boolean inside) {
        Type layout = type.base() instanceof Type.Mapping map ? map.entries() : type.base();
        if (layout instanceof Type.Array array) {
            return needsKey(array.element(), nullsLow, true);
        }
        return layout instanceof Type.Tuple tuple
                ? tuple.fields().stream().anyMatch(field -> needsKey(field, nullsLow, true))
                : layout == Types.UUID || (nullsLow && inside && (type.isNullable() || Types.isFloat(type)));
    }

    private static Term key(Term value, boolean nullsLow, boolean inside) {
        Type layout = SqlTypes.layout(value.type());
        if (!needsKey(value.type(), nullsLow, inside)) {
            return value;
        }
        if (layout instanceof Type.Array array) {
            Term element = key(Term.of(array.element(), "o"), nullsLow, true);
            return Term.of(new Type.Array(element.type()), "list_transform(%s, lambda o: %s)", value, element);
        }
        if (layout instanceof Type.Tuple tuple) {
            return value.let(whole -> tuple(IntStream.range(0, tuple.fields().size())
                    .mapToObj(i -> key(CompositeFunctions.field(whole, i), nullsLow, true))
                    .toList()));
        }
        Term scalar = layout == Types.UUID
                ? value.let(x -> Term.of(
                        Types.UINT128.orNullIf(x.type().isNullable()),
                        "((%s::UHUGEINT & %s::UHUGEINT) * %s::UHUGEINT + (%s::UHUGEINT >> 64))",
                        x,
                        Types.UINT64.max(),
                        Types.UINT64.max().add(BigInteger.ONE),
                        x))
                : value;
        if (!nullsLow || !inside) {
            return scalar;
        }
        Term isOrdinary = Types.isFloat(layout)
                ? Term.condition("coalesce(NOT isnan(%s), false)", value)
                : Term.condition("%s IS NOT NULL", value);
        return tuple(List.of(isOrdinary, scalar));
    }

    private static Term tuple(List<Term> fields) {
        return Term.of(new Type.Tuple(fields.stream().map(Term::type).toList()), SqlLiterals.struct(fields));
    }

    /** The accumulator of the least or the greatest value. */
    public static Accumulator extreme(Term value, boolean greatest) {
        Term key = key(value, greatest);
        if (key.equals(value)) {
            return greatest ? Accumulator.max(value) : Accumulator.min(value);
        }
        String function = greatest ? "arg_max" : "arg_min";
        return new Accumulator(
                Accumulator.Kind.OTHER,
                value.type().base().orNull(),
                function + "($1, $2)",
                List.of(value, key),
                false,
                null,
                "$1",
                "%s($1, %s)".formatted(function, key(Term.of(value.type(), "$1"), greatest)),
                "$1");
    }
}
