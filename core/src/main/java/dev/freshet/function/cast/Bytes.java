package dev.freshet.function.cast;

import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.Constant;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * SQL for strings that are not UTF-8 text, which DuckDB holds in the form of {@link EngineStrings}. DuckDB's functions
 * would see that form and not the value, so such a string is first spread: each byte that needs it becomes one
 * character from a private range. The function runs on that text, and its results are gathered into bytes again.
 */
public final class Bytes {
    /** What a function takes for one character of a string that is not text. */
    public enum Unit {
        BYTE,
        /** A UTF-8 character, or a byte that is part of none. */
        CHARACTER
    }

    /** A raw mark in a statement shows a constant that is not text, so tests for the mark spell it by its number. */
    private static final String MARK = "chr(" + Character.MAX_CODE_POINT + ")";

    /** The character that stands for the byte 0. Real characters from here on are spread as their bytes. */
    private static final int FIRST_STAND_IN = 0x10FE00;

    private Bytes() {}

    public static void declare(Functions.Registry table) {
        List<Class<?>> text = List.of(String.class);
        table.java("spread_byte", String.class, text, a -> spread((String) a[0], Unit.BYTE));
        table.java("spread_character", String.class, text, a -> spread((String) a[0], Unit.CHARACTER));
        table.java("gather", String.class, text, a -> gather((String) a[0]));
        table.java(
                "from_hex",
                String.class,
                text,
                a -> ByteStrings.of(HexFormat.of().parseHex((String) a[0])));
    }

    /** Whether evaluating this SQL may give a string that is not text, even if its arguments are. Only Java makes one. */
    public static boolean mayMakeBytes(String sql) {
        return sql.contains(JavaFunction.PREFIX);
    }

    /** SQL for a BOOLEAN: whether any string in the value is not stored as itself. */
    public static String test(Term value) {
        return Types.isString(value.type())
                ? "suffix(%s, %s)".formatted(value, MARK)
                : "contains(CAST(%s AS VARCHAR), %s)".formatted(value, MARK);
    }

    /** A string's bytes, as a BLOB. */
    public static Term toBlob(Term string) {
        return string.let(x -> Term.of(
                        x.type(),
                        "(CASE WHEN %s THEN encode(left(split_part(%s, %s, 1), -1)) || unhex(rtrim(split_part(%s, %s, 2))) ELSE encode(%s) END)",
                        test(x),
                        x,
                        MARK,
                        x,
                        MARK,
                        x))
                .keepingNull();
    }

    /** The string that has a BLOB's bytes. */
    public static Term fromBlob(Term blob) {
        // TRY(decode(..)) would cost an exception for each value that is not text.
        return blob.let(x -> Term.of(
                        x.type(),
                        "(CASE WHEN strlen(decode(%s, 'ignore')) = octet_length(%s) THEN %s ELSE freshet_from_hex(hex(%s)) END)",
                        x,
                        x,
                        fromText(Term.of(x.type(), "decode(%s)", x)),
                        x))
                .keepingNull();
    }

    /** The string for a VARCHAR from outside, such as a Parquet file's, which may contain the mark. */
    public static Term fromText(Term text) {
        return text.let(x -> Term.of(
                        x.type(),
                        "(CASE WHEN contains(%s, %s) THEN freshet_from_hex(hex(%s)) ELSE %s END)",
                        x,
                        MARK,
                        x,
                        x))
                .keepingNull();
    }

    /** A value that DuckDB took from a JSON document, where an escape may have spelled the mark. */
    public static Term fromJson(Term document, Term value) {
        return Types.holdsStrings(value.type())
                ? value.let(x -> unless(x, "contains(%s, '\\u')".formatted(document), mapStrings(x, Bytes::fromText)))
                : value;
    }

    /** The reverse of {@link #fromText}, for a string that is known to be valid UTF-8. */
    public static Term toText(Term string) {
        return string.let(x -> Term.of(x.type(), "(CASE WHEN %s THEN decode(%s) ELSE %s END)", test(x), toBlob(x), x))
                .keepingNull();
    }

    /** The value with each String and FixedString in it replaced, at any depth. */
    public static Term mapStrings(Term value, UnaryOperator<Term> change) {
        Type type = value.type();
        if (!Types.holdsStrings(type)) {
            return value;
        }
        if (Types.isString(type)) {
            return change.apply(value).as(type);
        }
        if (SqlTypes.layout(type) instanceof Type.Array array) {
            return Term.of(
                    type, "list_transform(%s, lambda b: %s)", value, mapStrings(Term.of(array.element(), "b"), change));
        }
        int fields = ((Type.Tuple) SqlTypes.layout(type)).fields().size();
        // An aggregate's state over no rows is a NULL struct.
        return value.let(tuple -> Term.of(
                type,
                "(CASE WHEN %s IS NOT NULL THEN %s END)",
                tuple,
                SqlLiterals.struct(IntStream.range(0, fields)
                        .mapToObj(i -> mapStrings(CompositeFunctions.field(tuple, i), change))
                        .toList())));
    }

    /** Spells a call for any bytes, from a rule that counts and cuts characters. It costs calls into Java. */
    public static Term spread(Invocation call, Unit unit, Function<Invocation, Term> rule) {
        List<Term> places = IntStream.range(0, call.size())
                .mapToObj(i ->
                        Term.argument(i + 1, call.type(i), spread(call.get(i).constant(), unit)))
                .toList();
        Term result = rule.apply(new Invocation(
                call.name(),
                places,
                call.lambda(),
                call.environment(),
                index -> call.evaluator().apply(index).map(constant -> spread(constant, unit))));
        Term spread = result.on(
                call.arguments().stream().map(term -> spread(term, unit)).toList());
        return gather(Term.of(result.type(), spread.sql()));
    }

    public static Term spread(Term value, Unit unit) {
        Constant constant = spread(value.constant(), unit);
        return constant != null
                ? Term.constant(value.type(), constant.value())
                : mapStrings(
                        value,
                        x -> Term.of(
                                x.type(), "freshet_spread_%s(%s)", unit.name().toLowerCase(Locale.ROOT), x));
    }

    static Term gather(Term spread) {
        return mapStrings(
                spread, x -> Term.of(x.type(), "freshet_gather(%s)", x).keepingNull());
    }

    /** The second term where a condition, given as SQL, is true, and the first elsewhere. They have the same value on text. */
    public static Term unless(Term onText, String condition, Term onBytes) {
        String choice = "(CASE WHEN %s THEN %s ELSE %s END)";
        return new Term(
                onText.type(),
                choice.formatted(condition, onBytes, onText),
                choice.formatted(condition, onBytes.test(), onText.test()),
                null,
                onText.keepsNull() && onBytes.keepsNull(),
                null);
    }

    /** Whether a constant has a string that is not stored as itself, at any depth. */
    public static boolean areIn(@Nullable Object value) {
        return value instanceof String string
                ? !EngineStrings.isPlain(string)
                : value instanceof List<?> parts && parts.stream().anyMatch(Bytes::areIn);
    }

    private static @Nullable Constant spread(@Nullable Constant constant, Unit unit) {
        return constant == null ? null : new Constant(spreadValue(constant.value(), unit));
    }

    private static @Nullable Object spreadValue(@Nullable Object value, Unit unit) {
        if (value instanceof List<?> parts) {
            return parts.stream()
                    .<@Nullable Object>map(part -> spreadValue(part, unit))
                    .toList();
        }
        return value instanceof String string ? spread(string, unit) : value;
    }

    public static String spread(String value, Unit unit) {
        StringBuilder out = new StringBuilder(value.length());
        for (int at = 0; at < value.length(); at = value.offsetByCodePoints(at, 1)) {
            int character = value.codePointAt(at);
            if (character < 0x80
                    || (unit == Unit.CHARACTER && character < FIRST_STAND_IN && !ByteStrings.isByte(value, at))) {
                out.appendCodePoint(character);
            } else {
                for (byte each : ByteStrings.bytes(Character.toString(character))) {
                    out.appendCodePoint(FIRST_STAND_IN + (each & 0xFF));
                }
            }
        }
        return out.toString();
    }

    private static String gather(String spread) {
        StringBuilder out = new StringBuilder(spread.length());
        spread.codePoints().forEach(character -> {
            int value = character - FIRST_STAND_IN;
            out.appendCodePoint(value >= 0x80 && value <= 0xFF ? ByteStrings.standIn((byte) value) : character);
        });
        return out.toString();
    }
}
