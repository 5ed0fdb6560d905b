package dev.freshet.analyze.names;

import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.stream.Stream;

/** What a partition is called, given the parts of its key. */
public record PartitionName(List<Expression> parts) {
    /** The partition's value as text. */
    public Expression text() {
        return parts.isEmpty()
                ? Expressions.literal("tuple()")
                : string(parts.size() == 1 ? parts.get(0) : Expressions.call("tuple", parts));
    }

    /** ClickHouse's id for keys of integers and dates, such as {@code 20260102-3}. For other keys, their text. */
    public Expression id() {
        if (parts.isEmpty()) {
            return Expressions.literal("all");
        }
        if (!parts.stream()
                .allMatch(part -> Types.isInteger(part.type())
                        || Types.isDate(part.type())
                        || part.type().base() instanceof Type.DateTime)) {
            return text();
        }
        return Expressions.call(
                "concat",
                parts.stream()
                        .flatMap(part -> Stream.of(
                                Expressions.literal("-"),
                                string(
                                        Types.isDate(part.type())
                                                ? Expressions.call("toYYYYMMDD", part)
                                                : Types.isMoment(part.type())
                                                        ? Expressions.call("toUInt32", part)
                                                        : part)))
                        .skip(1)
                        .toList());
    }

    private static Expression string(Expression value) {
        return Expressions.cast(
                Expressions.call("ifNull", Expressions.call("toString", value), Expressions.literal("NULL")),
                Types.STRING);
    }
}
