package dev.freshet.function.cast;

import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.UnaryOperator;

/** 0 and -0 are equal and yet print differently, so whatever keeps one of several equal values must not keep the sign of the one that it met first. */
public final class SignedZeros {
    private SignedZeros() {}

    /** The value with 0 for each -0 in it. */
    public static Term unsigned(Term value) {
        return map(value, 0, number -> Term.of(number.type(), "%s + 0::%s", number, number.type()));
    }

    /** Text that tells equal values apart if they differ in the sign of a zero. Numbers that are no zeros do not show in it. */
    public static Term signs(Term value) {
        return Term.cast(
                Types.STRING.orNull(),
                map(value, 0, number -> Term.of(number.type(), "%1 = 0 AND signbit(%1)", number))
                        .value());
    }

    private static Term map(Term value, int depth, UnaryOperator<Term> onFloat) {
        Type type = value.type();
        if (!SqlTypes.holdsFloats(type)) {
            return value;
        }
        if (SqlTypes.layout(type) instanceof Type.Array array) {
            return Composites.map(value, array.element(), "z" + depth, element -> map(element, depth + 1, onFloat))
                    .as(type);
        }
        if (SqlTypes.layout(type) instanceof Type.Tuple) {
            List<Term> fields = value.fields().stream()
                    .map(field -> map(field, depth, onFloat))
                    .toList();
            return Term.of(type, "CASE WHEN %s IS NOT NULL THEN %s END", value, Primitive.tuple(fields));
        }
        return onFloat.apply(value);
    }
}
