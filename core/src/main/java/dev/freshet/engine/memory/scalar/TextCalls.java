package dev.freshet.engine.memory.scalar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** DuckDB's functions of strings. They see a string in the form in which DuckDB holds it, which is always text. */
final class TextCalls {
    /** A run's limits count rows, so the strings that it builds may take only about this much for each. */
    private static final int MAX_CONCATENATED_BYTES = 512;

    private TextCalls() {}

    static void declare(Map<String, Function<List<Scalar>, Scalar>> calls) {
        calls.put("strlen", operands -> measure(operands, text -> text.getBytes(UTF_8).length));
        calls.put("length", operands -> measure(operands, text -> text.codePointCount(0, text.length())));
        calls.put("contains", operands -> test(operands, String::contains));
        Stream.of("starts_with", "prefix")
                .forEach(name -> calls.put(name, operands -> test(operands, String::startsWith)));
        Stream.of("ends_with", "suffix").forEach(name -> calls.put(name, operands -> test(operands, String::endsWith)));
        calls.put("lower", operands -> ofAscii(operands, text -> text.toLowerCase(Locale.ROOT)));
        calls.put("upper", operands -> ofAscii(operands, text -> text.toUpperCase(Locale.ROOT)));
        calls.put("substring", TextCalls::substring);
    }

    /** A string for each value that is not NULL. */
    static LongVector strings(LongVector values, LongFunction<String> function) {
        StringCodes codes = new StringCodes();
        return values.map(value -> codes.add(function.apply(value))).in(codes);
    }

    static String constant(Scalar text) {
        LongVector known = text.known();
        if (known == null || known.isNull(0) || text.type() != Types.STRING) {
            throw Coercions.unsupported("a pattern or a unit that is no constant");
        }
        return known.string(0);
    }

    private static String text(LongVector texts, long code) {
        return requireNonNull(texts.codes()).get(code);
    }

    private static Scalar string(Scalar value) {
        return Calls.only(List.of(value), Types.STRING);
    }

    private static Scalar measure(List<Scalar> operands, ToLongFunction<String> measure) {
        return Calls.only(operands, Types.STRING)
                .then(Types.INT64, texts -> texts.map(code -> measure.applyAsLong(text(texts, code))));
    }

    private static Scalar change(Scalar value, UnaryOperator<String> change) {
        return string(value).then(Types.STRING, texts -> strings(texts, code -> change.apply(text(texts, code))));
    }

    /** Java and DuckDB map the case of other letters differently. */
    private static Scalar ofAscii(List<Scalar> operands, UnaryOperator<String> change) {
        return change(Calls.only(operands), text -> {
            if (text.chars().anyMatch(character -> character >= 0x80)) {
                throw Coercions.unsupported("the case of letters beyond ASCII");
            }
            return change.apply(text);
        });
    }

    private static Scalar test(List<Scalar> operands, BiPredicate<String, String> test) {
        Scalar left = string(operands.get(0));
        Scalar right = string(operands.get(1));
        return new Scalar(Types.BOOL, rows -> {
            LongVector texts = left.on(rows);
            LongVector others = right.on(rows);
            return texts.zip(others, (one, other) -> test.test(text(texts, one), text(others, other)) ? 1 : 0);
        });
    }

    static Scalar concat(Scalar left, Scalar right) {
        string(left);
        string(right);
        return new Scalar(Types.STRING, rows -> {
            LongVector texts = left.on(rows);
            LongVector others = right.on(rows);
            StringCodes codes = new StringCodes();
            long maxBytes = MAX_CONCATENATED_BYTES * (rows.size() + 64L);
            return texts.zip(others, (one, other) -> codes.addWithin(text(texts, one) + text(others, other), maxBytes))
                    .in(codes);
        });
    }

    private static Scalar substring(List<Scalar> operands) {
        long start = positive(operands.get(1)) - 1;
        long count = operands.size() > 2 ? positive(operands.get(2)) : Integer.MAX_VALUE;
        return change(operands.get(0), text -> {
            int characters = text.codePointCount(0, text.length());
            return text.substring(
                    text.offsetByCodePoints(0, (int) Math.min(start, characters)),
                    text.offsetByCodePoints(0, (int) Math.min(start + count, characters)));
        });
    }

    private static long positive(Scalar number) {
        LongVector known = Calls.bigint(number).known();
        if (known == null || known.isNull(0) || known.get(0) < 1 || known.get(0) > Integer.MAX_VALUE) {
            throw Coercions.unsupported("a place that is no positive constant");
        }
        return known.get(0);
    }

    /** LIKE with a constant pattern, in which only the percent sign has a meaning. */
    static Scalar like(List<Scalar> operands) {
        String pattern = constant(operands.get(1));
        if (operands.size() > 2 || pattern.contains("_")) {
            throw Coercions.unsupported("LIKE with an underscore or an escape");
        }
        String[] parts = pattern.split("%", -1);
        return string(operands.get(0))
                .then(Types.BOOL, texts -> texts.map(code -> matches(text(texts, code), parts) ? 1 : 0));
    }

    private static boolean matches(String text, String[] parts) {
        int last = parts.length - 1;
        if (last == 0 || !text.startsWith(parts[0])) {
            return last == 0 && text.equals(parts[0]);
        }
        int from = parts[0].length();
        for (int i = 1; i < last; i++) {
            int found = text.indexOf(parts[i], from);
            if (found < 0) {
                return false;
            }
            from = found + parts[i].length();
        }
        return text.length() - from >= parts[last].length() && text.endsWith(parts[last]);
    }
}
