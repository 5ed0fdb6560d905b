package dev.freshet.function.scalar;

import static java.util.Objects.requireNonNull;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.cast.Composites;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;

/** Norms of vectors and distances between them. A vector is an array of numbers. */
final class DistanceFunctions {
    /** Each norm, on a list of absolute values. */
    private static final Map<String, String> NORMS = Map.of(
            "L1", "coalesce(list_sum(%s), 0)",
            "L2", "sqrt(coalesce(list_sum(list_transform(%s, lambda x: x * x)), 0))",
            "L2Squared", "coalesce(list_sum(list_transform(%s, lambda x: x * x)), 0)",
            "Linf", "coalesce(list_max(list_filter(%s, lambda x: NOT isnan(x))), 0)");

    private DistanceFunctions() {}

    static void declare(Functions.Registry table) {
        NORMS.forEach((name, norm) -> {
            table.scalar(name + "Norm", 1)
                    .anyCase("norm" + name)
                    .is(call -> Term.cast(type(call), norm, sizes(call, 0)));
            table.scalar(name + "Distance", 2)
                    .anyCase("distance" + name)
                    .is(call -> Term.cast(type(call), norm, paired(call, "abs(p.f1 - p.f2)")));
        });
        table.scalar("cosineDistance", 2)
                .is(call -> Term.cast(
                        type(call),
                        "1 - coalesce(list_sum(%s), 0) / sqrt(%s * %s)",
                        paired(call, "p.f1 * p.f2"),
                        squares(call, 0),
                        squares(call, 1)));
    }

    private static Type type(Invocation call) {
        return call.each(call::element).contains(Types.FLOAT32)
                        && call.each(call::element).stream()
                                .allMatch(type -> type.equals(Types.FLOAT32)
                                        || (type instanceof Type.Int small && small.bits() <= Short.SIZE))
                ? Types.FLOAT32
                : Types.FLOAT64;
    }

    private static Term vector(Invocation call, int index) {
        Type element = call.element(index);
        if (element.isNullable() || !(Types.isInteger(element) || Types.isFloat(element))) {
            throw call.illegal(index, "an array of numbers");
        }
        return Casts.to(call.get(index), new Type.Array(Types.FLOAT64));
    }

    private static Primitive sizes(Invocation call, int index) {
        return Primitive.of("list_transform(%s, lambda x: abs(x))", vector(call, index));
    }

    private static Primitive squares(Invocation call, int index) {
        return Primitive.of(requireNonNull(NORMS.get("L2Squared")), vector(call, index));
    }

    private static Primitive paired(Invocation call, String pattern) {
        return Primitive.of(
                "list_transform(%s, lambda p: %s)",
                Composites.zip(List.of(vector(call, 0), vector(call, 1))), Primitive.of(pattern));
    }
}
