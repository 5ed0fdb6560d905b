package dev.freshet.function.cast;

import dev.freshet.block.PackedStrings;
import dev.freshet.function.primitive.Constant;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Kernel;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Terms for strings that are not UTF-8 text. A String is any bytes, but DuckDB's VARCHAR must be UTF-8, so other bytes
 * are held in the form of {@link EngineStrings}. That form sorts as the bytes do, so keys, joins, comparisons and sorts
 * need no conversion.
 *
 * <p>A function that looks inside a string would see the form and not the value. So such a string is first spread: each
 * byte that needs it becomes one character from a private range. The function runs on that text, and its results are
 * gathered into bytes again.
 */
public final class Bytes {
    /** What a function takes for one character of a string that is not text. */
    public enum Unit {
        BYTE,
        /** A UTF-8 character, or a byte that is part of none. */
        CHARACTER
    }

    /** The character that ends a string which is not stored as itself. */
    public static final Primitive MARK = Primitive.call("chr", Character.MAX_CODE_POINT);

    /** The character that stands for the byte 0. Real characters from here on are spread as their bytes. */
    private static final int FIRST_STAND_IN = 0x10FE00;

    /** Gives NULL for text that is not hexadecimal. */
    public static final JavaFunction FROM_HEX =
            JavaFunction.ofKernel("from_hex", String.class, List.of(String.class), Bytes::unhex);

    static final List<JavaFunction> CALLBACKS = List.of(
            JavaFunction.ofText("spread_byte", text -> spread(text, Unit.BYTE)),
            JavaFunction.ofText("spread_character", text -> spread(text, Unit.CHARACTER)),
            JavaFunction.ofText("gather", Bytes::gather),
            FROM_HEX);

    private Bytes() {}

    /** Whether any string in the value is not stored as itself. */
    public static Primitive test(Term value) {
        return Types.isString(value.type())
                ? Primitive.of("suffix(%s, %s)", value, MARK)
                : Primitive.of("contains(CAST(%s AS VARCHAR), %s)", value, MARK);
    }

    /** A string's bytes, as a BLOB. */
    public static Term toBlob(Term string) {
        return string.let(x -> Term.of(
                        x.type(),
                        "CASE WHEN %1 THEN encode(left(split_part(%2, %3, 1), -1)) || unhex(rtrim(split_part(%2, %3, 2))) ELSE encode(%2) END",
                        test(x),
                        x,
                        MARK))
                .keepingNull();
    }

    /** The string that has a BLOB's bytes. */
    public static Term fromBlob(Term blob) {
        // TRY(decode(..)) would cost an exception for each value that is not text.
        return blob.let(x -> Term.of(
                        x.type(),
                        "CASE WHEN strlen(decode(%1, 'ignore')) = octet_length(%1) THEN %2 ELSE freshet_from_hex(hex(%1)) END",
                        x,
                        fromText(Term.of(x.type(), "decode(%s)", x))))
                .keepingNull();
    }

    /** The string for a VARCHAR from outside, such as a Parquet file's, which may contain the mark. */
    public static Term fromText(Term text) {
        return text.let(x -> Term.of(
                        x.type(), "CASE WHEN contains(%1, %2) THEN freshet_from_hex(hex(%1)) ELSE %1 END", x, MARK))
                .keepingNull();
    }

    /** A value that DuckDB took from a JSON document, where an escape may have spelled the mark. */
    public static Term fromJson(Term document, Term value) {
        return Types.holdsStrings(value.type())
                ? value.let(
                        x -> unless(x, Primitive.of("contains(%s, '\\u')", document), mapStrings(x, Bytes::fromText)))
                : value;
    }

    /** The reverse of {@link #fromText}, for a string that is known to be valid UTF-8. */
    public static Term toText(Term string) {
        return string.let(x -> Term.of(x.type(), "CASE WHEN %s THEN decode(%s) ELSE %s END", test(x), toBlob(x), x))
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
            return Composites.map(value, array.element(), "b", element -> mapStrings(element, change))
                    .as(type);
        }

        // An aggregate's state over no rows is a NULL struct.
        return value.let(tuple -> Term.of(
                type,
                "CASE WHEN %s IS NOT NULL THEN %s END",
                tuple,
                Primitive.tuple(tuple.fields().stream()
                        .map(field -> mapStrings(field, change))
                        .toList())));
    }

    public static Term spread(Term value, Unit unit) {
        Constant constant = spread(value.constant(), unit);
        return constant != null
                ? Term.constant(value.type(), constant.value())
                : mapStrings(
                        value,
                        x -> Term.of(
                                x.type(),
                                unit == Unit.BYTE ? "freshet_spread_byte(%s)" : "freshet_spread_character(%s)",
                                x));
    }

    public static Term gather(Term spread) {
        return mapStrings(
                spread, x -> Term.of(x.type(), "freshet_gather(%s)", x).keepingNull());
    }

    /** The second term where the condition is true, and the first elsewhere. They have the same value on text. */
    public static Term unless(Term onText, Primitive condition, Term onBytes) {
        return new Term(
                onText.type(),
                new Primitive.Case(List.of(condition, onBytes.value(), onText.value())),
                new Primitive.Case(List.of(condition, onBytes.test(), onText.test())),
                null,
                onText.keepsNull() && onBytes.keepsNull());
    }

    /** Whether a constant has a string that is not stored as itself, at any depth. */
    public static boolean areIn(@Nullable Object value) {
        return value instanceof String string
                ? !EngineStrings.isPlain(string)
                : value instanceof List<?> parts && parts.stream().anyMatch(Bytes::areIn);
    }

    public static @Nullable Constant spread(@Nullable Constant constant, Unit unit) {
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

    /** An odd number of digits is read as if a zero came first. */
    private static void unhex(Kernel.Chunk chunk) {
        PackedStrings strings = chunk.strings(0);
        byte[] bytes = new byte[strings.bytes().length / 2 + 1];
        for (int row = 0; row < chunk.size(); row++) {
            int end = strings.end(row);
            int count = 0;
            int value = 0;
            for (int at = strings.start(row); at < end; at++) {
                int digit = strings.bytes()[at] & 0xFF;
                if (!HexFormat.isHexDigit(digit)) {
                    chunk.giveNull(row);
                    break;
                }
                value = value << 4 | HexFormat.fromHexDigit(digit);
                if ((end - at) % 2 == 1) {
                    bytes[count++] = (byte) value;
                }
            }
            chunk.give(row, bytes, 0, count);
        }
    }
}
