package dev.freshet.analyze.names;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads the parts of an identifier that follow a JSON column, as in {@code detail.size.bytes}, {@code detail.^size} and {@code detail.port.:Int64}. */
public final class JsonPaths {
    /** A value, and the parts that are still to be applied to it. */
    public record Step(Expression value, List<String> rest) {}

    private JsonPaths() {}

    /** Applies the leading parts, if the value is JSON, an array of it, or Dynamic. */
    public static Optional<Step> step(Expression value, List<String> parts) {
        String first = parts.get(0);
        if (Types.isDynamic(value.type()) && first.startsWith(":")) {
            return Optional.of(new Step(
                    Expressions.call("dynamicElement", value, Expressions.literal(first.substring(1))),
                    parts.subList(1, parts.size())));
        }
        Type inner = value.type().base() instanceof Type.Array array ? array.element() : value.type();
        if (!(inner.base() instanceof Type.Json type) || (first.equals("size0") && !inner.equals(value.type()))) {
            return Optional.empty();
        }
        int end = (int) parts.stream().takeWhile(part -> !part.startsWith(":")).count();
        if (first.startsWith("^")) {
            return Optional.of(new Step(
                    Expressions.call(
                            "JSONSubObject",
                            value,
                            Expressions.literal(String.join(".", parts).substring(1))),
                    List.of()));
        }
        // A declared path that holds a container has parts of its own.
        int taken = IntStream.iterate(end, count -> count > 0, count -> count - 1)
                .filter(count -> Optional.ofNullable(type.paths().get(String.join(".", parts.subList(0, count))))
                        .filter(own -> count == end || !own.canBeNull())
                        .isPresent())
                .findFirst()
                .orElse(Math.max(end, 1));
        Expression found =
                Expressions.call("getSubcolumn", value, Expressions.literal(String.join(".", parts.subList(0, taken))));
        List<String> rest = parts.subList(taken, parts.size());
        if (!rest.isEmpty()
                && rest.get(0).startsWith(":")
                && found.type() instanceof Type.Array array
                && Types.isDynamic(array.element())) {
            Column element = new Column("element", array.element());
            return step(element, rest)
                    .map(each -> new Step(new Expression.Transform(element, found, each.value()), each.rest()));
        }
        return Optional.of(new Step(found, rest));
    }
}
