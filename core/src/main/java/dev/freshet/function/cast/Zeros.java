package dev.freshet.function.cast;

import static java.util.stream.Collectors.joining;

import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** 0 and -0 are equal and yet print differently, so whatever keeps one of several equal values must not keep the sign of the one that it met first. */
public final class Zeros {
    private Zeros() {}

    /** The value with 0 for each -0 in it. */
    public static Term unsigned(Term value) {
        return !SqlTypes.holdsFloats(value.type())
                ? value
                : Term.of(
                        value.type(),
                        map(
                                value.type(),
                                value.sql(),
                                0,
                                (type, sql) -> "(%s + 0::%s)".formatted(sql, SqlTypes.of(type))));
    }

    /** Text that tells equal values apart if they differ in the sign of a zero. Numbers that are no zeros do not show in it. */
    public static Term signs(Term value) {
        return Term.cast(
                Types.STRING.orNull(),
                map(value.type(), value.sql(), 0, (type, sql) -> "(%s = 0 AND signbit(%s))".formatted(sql, sql)));
    }

    private static String map(Type type, String sql, int depth, BiFunction<Type, String, String> onFloat) {
        if (!SqlTypes.holdsFloats(type)) {
            return sql;
        }
        Type layout = SqlTypes.layout(type);
        if (layout instanceof Type.Array array) {
            String element = "z" + depth;
            return "list_transform(%s, lambda %s: %s)"
                    .formatted(sql, element, map(array.element(), element, depth + 1, onFloat));
        }
        if (layout instanceof Type.Tuple tuple) {
            return IntStream.range(0, tuple.fields().size())
                    .mapToObj(i -> SqlTypes.field(i) + " := "
                            + map(
                                    tuple.fields().get(i),
                                    "struct_extract(%s, '%s')".formatted(sql, SqlTypes.field(i)),
                                    depth,
                                    onFloat))
                    .collect(joining(", ", "(CASE WHEN " + sql + " IS NOT NULL THEN struct_pack(", ") END)"));
        }
        return onFloat.apply(layout, sql);
    }
}
