package dev.freshet.function.scalar;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueConverter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The members of a long IN list as data: values of the type that they are compared with, in a few JSON arrays. As SQL,
 * each member would cost DuckDB kilobytes, and microseconds for each row.
 */
public final class ConstantSet {
    private static final int MEMBERS_IN_A_PART = 4096;

    private final Type type;
    private final List<String> parts = new ArrayList<>();
    private final List<Object> last = new ArrayList<>();
    private final Map<Type, Boolean> comparable = new HashMap<>();

    /** @param type is that of the value which is looked for */
    public ConstantSet(Type type) {
        this.type = withoutNulls(type);
    }

    private static Type withoutNulls(Type type) {
        return type.base() instanceof Type.Tuple tuple
                ? new Type.Tuple(tuple.fields().stream().map(Type::base).toList())
                : type.base();
    }

    /** Takes a constant in, or leaves it out if no value can equal it. It is false if only a comparison can tell. */
    public boolean add(Type from, @Nullable Object value) {
        if (!comparable.computeIfAbsent(from, each -> converts(each.base(), type)) || hasNan(value)) {
            return false;
        }
        Object member = convert(value, from.base(), type);
        if (member != null) {
            last.add(member);
        }
        if (last.size() == MEMBERS_IN_A_PART) {
            endPart();
        }
        return true;
    }

    private static boolean hasNan(@Nullable Object value) {
        return value instanceof List<?> fields
                ? fields.stream().anyMatch(ConstantSet::hasNan)
                : (value instanceof Double || value instanceof Float) && Double.isNaN(((Number) value).doubleValue());
    }

    private static boolean converts(Type from, Type to) {
        if (from instanceof Type.Tuple given && to instanceof Type.Tuple wanted) {
            return given.fields().size() == wanted.fields().size()
                    && !given.fields().isEmpty()
                    && IntStream.range(0, given.fields().size())
                            .allMatch(i -> wanted.fields().get(i).canBeNull()
                                    && converts(
                                            given.fields().get(i).base(),
                                            wanted.fields().get(i)));
        }
        return to.canBeNull()
                && to != Types.NOTHING
                && (from.equals(to)
                        || from == Types.NOTHING
                        || from == Types.STRING
                        || (Types.isTemporal(from) && Types.isTemporal(to))
                        || (Types.isNumber(from) && Types.isNumber(to))
                        || (Types.isInteger(from)
                                && (to instanceof Type.Enumeration
                                        || to instanceof Type.DateTime
                                        || to == Types.IPV4)));
    }

    /** NULL if no value of the type equals the constant. */
    private static @Nullable Object convert(@Nullable Object value, Type from, Type to) {
        if (value == null) {
            return null;
        }
        if (value instanceof List<?> fields) {
            List<@Nullable Object> converted = IntStream.range(0, fields.size())
                    .<@Nullable Object>mapToObj(i -> convert(
                            fields.get(i),
                            ((Type.Tuple) from).fields().get(i).base(),
                            ((Type.Tuple) to).fields().get(i)))
                    .toList();
            return converted.stream().allMatch(Objects::nonNull) ? converted : null;
        }
        if (from.equals(to)) {
            return value;
        }
        if (value instanceof String text) {
            ComparisonFunctions.Read read = ComparisonFunctions.read(text, to);
            return read.type() == Types.STRING ? null : convert(read.value(), read.type(), to);
        }
        try {
            Object converted = ValueConverter.convert(value, from, to);
            return isSame(value, ValueConverter.convert(converted, to, from))
                            && isNegative(value) == isNegative(converted)
                    ? converted
                    : null;
        } catch (QueryException outOfRange) {
            return null;
        }
    }

    private static boolean isSame(Object value, @Nullable Object other) {
        return (value instanceof Double number && other instanceof Double second)
                ? number.doubleValue() == second.doubleValue()
                : value.equals(other);
    }

    /** Wrapping there and back can restore a number whose sign it changed. */
    private static boolean isNegative(@Nullable Object value) {
        return value instanceof Number number && number.doubleValue() < 0;
    }

    private void endPart() {
        parts.add(EngineText.json(new Type.Array(type), last));
        last.clear();
    }

    /** Each is a String that {@link #members} turns into an array. */
    public List<String> parts() {
        if (!last.isEmpty()) {
            endPart();
        }
        return parts;
    }

    public Type type() {
        return type;
    }

    public Term members(Term part) {
        return EngineText.value(part, new Type.Array(type));
    }
}
