package dev.freshet.function.scalar;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Rotating and shifting an array's elements. A negative count goes the other way. */
final class ArrayReorderingFunctions {
    private ArrayReorderingFunctions() {}

    static void declare(Functions.Registry table) {
        Map.of("Left", 1, "Right", -1).forEach((direction, sign) -> {
            table.scalar("arrayRotate" + direction, 2)
                    .is(call -> Term.of(
                            call.array(0).type(),
                            "list_transform($1, lambda x, i: $1[CAST(((i - 1 + %s) % len($1) + len($1)) % len($1) + 1 AS BIGINT)])",
                            steps(call, sign)));
            table.scalar("arrayShift" + direction, 2, 3)
                    .is(call -> Term.of(
                            call.array(0).type(),
                            "list_transform($1, lambda x, i: CASE WHEN i + %1 BETWEEN 1 AND len($1) THEN $1[TRY_CAST(i + %1 AS BIGINT)] ELSE %2 END)",
                            steps(call, sign),
                            filler(call)));
        });
    }

    /** What takes the places that a shift frees. A value of a wider type is refused, as a cast could change it. */
    private static Term filler(Invocation call) {
        Type element = call.element(0);
        if (call.size() < 3) {
            return Term.defaultOf(element);
        }
        Predicate<Type> fits = type -> Supertypes.find(List.of(element, type))
                .filter(common -> common.plain().equals(element.plain()))
                .isPresent();
        return Casts.to(call.get(2, fits, "a value of the type " + element), element);
    }

    private static Primitive steps(Invocation call, int sign) {
        return Primitive.of("(%s::HUGEINT * %s)", call.integer(1), sign);
    }
}
