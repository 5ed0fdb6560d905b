package dev.freshet.function.number;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.Stability;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Allocations;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Random numbers of given distributions, and random strings. A last argument beyond those is ignored, as that of rand is. */
public final class RandomFunctions {
    private static final String NORMAL = "(%1 + %2 * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))";

    private RandomFunctions() {}

    public static void declare(Functions.Registry table) {
        distribution(table, "randUniform", 2, Types.FLOAT64, "%1 + random() * (%2 - %1)", "%1 <= %2");
        distribution(table, "randNormal", 2, Types.FLOAT64, NORMAL, "%2 >= 0");
        distribution(table, "randLogNormal", 2, Types.FLOAT64, "exp" + NORMAL, "%2 >= 0");
        distribution(table, "randExponential", 1, Types.FLOAT64, "-ln(1 - random()) / %1", "%1 > 0");
        distribution(table, "randBernoulli", 1, Types.UINT8, "random() < %1", "%1 BETWEEN 0 AND 1");
        table.scalar("randConstant", 0, 1)
                .seesNulls()
                .changes(Stability.VOLATILE)
                .is(call -> Term.constant(
                        Types.UINT32,
                        Integer.toUnsignedLong(ThreadLocalRandom.current().nextInt())));
        JavaFunction text = table.register(JavaFunction.of(
                "random_text",
                String.class,
                List.of(Long.class, Long.class, Long.class, Double.class),
                a -> text(((Long) a[0]).intValue(), ((Long) a[1]).intValue(), ((Long) a[2]).intValue())));
        // The last argument keeps DuckDB from taking the call for a constant.
        BiFunction<Invocation, Boolean, Term> draw = (call, printable) -> text.on(
                Types.STRING,
                Allocations.of(Casts.to(call.number(0), Types.UINT32), 4),
                Primitive.of("%s::BIGINT", printable ? (int) ' ' : 0),
                Primitive.of("%s::BIGINT", printable ? '~' + 1 : 256),
                Primitive.of("random()"));
        table.scalar("randomPrintableASCII", 1, 2).changes(Stability.VOLATILE).is(call -> draw.apply(call, true));
        table.scalar("randomString", 1, 2).changes(Stability.VOLATILE).is(call -> draw.apply(call, false));
        table.scalar("randomFixedString", 1)
                .changes(Stability.VOLATILE)
                .is(call -> draw.apply(call, false).as(new Type.FixedString((int) call.constantLong(0))));
    }

    private static void distribution(
            Functions.Registry table, String name, int parameters, Type type, String pattern, String isValid) {
        table.scalar(name, parameters, parameters + 1)
                .changes(Stability.VOLATILE)
                .is(call -> {
                    Object[] reals = IntStream.range(0, parameters)
                            .mapToObj(i -> Casts.to(call.number(i), Types.FLOAT64))
                            .toArray();
                    return Term.cast(
                            type,
                            "CASE WHEN %s THEN %s ELSE %s END",
                            Primitive.of(isValid, reals),
                            Primitive.of(pattern, reals),
                            Primitive.failure(BAD_ARGUMENTS, "A parameter of " + name + " is out of its range"));
                });
    }

    private static String text(int length, int least, int bound) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) ThreadLocalRandom.current().nextInt(least, bound);
        }
        return ByteStrings.of(bytes);
    }
}
