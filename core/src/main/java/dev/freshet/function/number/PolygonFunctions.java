package dev.freshet.function.number;

import static dev.freshet.function.Invocation.MANY;

import dev.freshet.function.Functions;
import dev.freshet.function.cast.Casts;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.stream.IntStream;

/** Whether a point lies in a polygon on a plane. */
public final class PolygonFunctions {
    private static final Type POINT = new Type.Tuple(List.of(Types.FLOAT64, Types.FLOAT64));
    private static final Type RING = new Type.Array(POINT);

    /** Whether the ray to the right of p crosses the edge from a to b. */
    private static final String CROSSES =
            "(a.f2 > p.f2) <> (b.f2 > p.f2) AND p.f1 < (b.f1 - a.f1) * (p.f2 - a.f2) / (b.f2 - a.f2) + a.f1";

    private static final String TOUCHES = "(b.f1 - a.f1) * (p.f2 - a.f2) = (b.f2 - a.f2) * (p.f1 - a.f1) "
            + "AND p.f1 BETWEEN least(a.f1, b.f1) AND greatest(a.f1, b.f1) AND p.f2 BETWEEN least(a.f2, b.f2) AND greatest(a.f2, b.f2)";

    private PolygonFunctions() {}

    public static void declare(Functions.Registry table) {
        table.scalar("pointInPolygon", 2, MANY).is(call -> {
            // The first ring is the outline and the others are holes. They come as arguments, or as one array.
            Term rings = call.size() == 2 && call.element(1) instanceof Type.Array
                    ? Casts.to(call.get(1), new Type.Array(RING))
                    : Term.of(
                            new Type.Array(RING),
                            "[%s]",
                            IntStream.range(1, call.size())
                                    .mapToObj(i -> Casts.to(call.array(i), RING))
                                    .toList());
            Term point = Casts.to(call.get(0, Type.Tuple.class::isInstance, "a tuple of two numbers"), POINT);
            return Term.condition(
                    "let(p, %s, coalesce(list_bool_and(list_transform(%s, lambda ring, place: %s > 0 OR (%s % 2 = 1) = (place = 1))), false))",
                    point, rings, edges(TOUCHES), edges(CROSSES));
        });
    }

    /** Counts the edges of the ring that pass a test. */
    private static Primitive edges(String test) {
        Primitive next = Primitive.of("ring[i % len(ring) + 1]");
        return Primitive.of(
                "len(list_filter(ring, lambda a, i: %s))",
                Primitive.of(test).mapLeaves(leaf -> leaf.equals(new Primitive.Variable("b")) ? next : leaf));
    }
}
