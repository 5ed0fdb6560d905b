package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.QueryException;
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
                    .is(call -> call.type(0) instanceof Type.Tuple
                            ? ofTuple(call, name)
                            : Term.cast(type(call), norm, sizes(call, 0)));
            if (!name.equals("L2Squared")) {
                table.scalar(name + "Normalize", 1)
                        .anyCase("normalize" + name)
                        .is(call -> call.call("divide", call.get(0), call.call(name + "Norm", call.get(0))));
            }
            table.scalar(name + "Distance", 2)
                    .anyCase("distance" + name)
                    .is(call -> call.type(0) instanceof Type.Tuple
                            ? call.call(name + "Norm", TupleFunctions.pairwise(call, "minus"))
                            : Term.cast(type(call), norm, paired(call, "abs(p.f1 - p.f2)")));
        });
        table.scalar("LpNorm", 2).anyCase("normLp").is(call -> power(call, sizes(asArrays(call, 1), 0)));
        table.scalar("LpDistance", 3)
                .anyCase("distanceLp")
                .is(call -> power(call, paired(asArrays(call, 2), "abs(p.f1 - p.f2)")));
        table.scalar("dotProduct", 2).alias("scalarProduct", "arrayDotProduct").is(call -> {
            if (call.type(0) instanceof Type.Tuple) {
                return TupleFunctions.sum(
                        call, TupleFunctions.pairwise(call, "multiply").fields());
            }
            Term pairs = Composites.zip(call.each(call::array));
            Term products =
                    Composites.map(pairs, Composites.element(pairs), "p", pair -> call.call("multiply", pair.fields()));
            return Casts.to(
                    call.call("arraySum", products),
                    call.each(call::element).stream().allMatch(Types.FLOAT32::equals)
                            ? Types.FLOAT32
                            : Composites.element(products));
        });
        table.scalar("cosineDistance", 2).anyCase("distanceCosine").is(given -> {
            Invocation call = asArrays(given, 2);
            return Term.cast(
                    type(call),
                    "1 - coalesce(list_sum(%s), 0) / sqrt(%s * %s)",
                    paired(call, "p.f1 * p.f2"),
                    squares(call, 0),
                    squares(call, 1));
        });
    }

    /** The call with the tuples among its first arguments as arrays of floats. */
    private static Invocation asArrays(Invocation call, int vectors) {
        return call.with(call.each(i -> i < vectors && call.type(i) instanceof Type.Tuple
                ? call.call(
                        "array",
                        call.get(i).fields().stream()
                                .map(field -> call.call("toFloat64", field))
                                .toList())
                : call.get(i)));
    }

    /** A tuple's norm has the type that the arithmetic on its fields gives. */
    private static Term ofTuple(Invocation call, String name) {
        List<Term> fields = call.get(0).fields().stream()
                .map(field -> name.startsWith("L2") ? call.call("sqr", field) : call.call("abs", field))
                .toList();
        if (name.equals("Linf") && !fields.isEmpty()) {
            return fields.stream()
                    .reduce((left, right) -> call.call("max2", left, right))
                    .orElseThrow();
        }
        return name.equals("L2")
                ? call.call("sqrt", TupleFunctions.sum(call, fields))
                : TupleFunctions.sum(call, fields);
    }

    private static Term power(Invocation call, Primitive sizes) {
        if (!(call.constant(call.size() - 1) instanceof Number p)
                || !(p.doubleValue() >= 1 && Double.isFinite(p.doubleValue()))) {
            throw new QueryException(ARGUMENT_OUT_OF_BOUND, "The power of a norm must be a finite number from 1");
        }
        return Term.of(
                Types.FLOAT64,
                "pow(coalesce(list_sum(list_transform(%1, lambda x: pow(x, %2))), 0), 1 / %2)",
                sizes,
                p.doubleValue());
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
