package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;

import dev.freshet.context.FormatSettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.FieldParser;
import dev.freshet.type.JsonFieldParser;
import dev.freshet.type.Notation;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Converts the fields of a text file. A field that does not parse fails with its line and column. */
public final class FieldConversions {
    private static final List<Class<?>> PARAMETERS = List.of(String.class, String.class, String.class, String.class);

    private static final JavaFunction READ_TEXT = reader("read_text", FieldParser::parse);
    private static final JavaFunction READ_JSON = reader("read_json", JsonFieldParser::parse);
    private static final JavaFunction READ_TIME = reader("read_time", (type, text) -> anyTime(type, text, false));
    private static final JavaFunction READ_US_TIME = reader("read_us_time", (type, text) -> anyTime(type, text, true));
    private static final JavaFunction REWRITE = JavaFunction.of(
            "rewrite_notation",
            String.class,
            List.of(String.class, String.class),
            arguments -> ((String) arguments[1]).isEmpty()
                    ? arguments[0]
                    : Notation.valueOf((String) arguments[1]).rewrite((String) arguments[0]));
    static final List<JavaFunction> READERS = List.of(READ_TEXT, READ_JSON, READ_TIME, READ_US_TIME, REWRITE);

    private FieldConversions() {}

    /**
     * NULL stays NULL.
     *
     * @param line is the text that follows "At line" in an error
     * @param column is the text that follows the line
     * @param json says that arrays, tuples and maps are written in JSON
     */
    public static Term parse(
            Term text, Type target, Term line, String column, boolean json, FormatSettings.TimeInput times) {

        Type base = target.base();
        if (base == Types.STRING) {
            return text.as(target);
        }
        JavaFunction reader = json && !base.canBeNull() ? READ_JSON : READ_TEXT;
        if (base instanceof Type.Moment && times != FormatSettings.TimeInput.BASIC) {
            reader = times == FormatSettings.TimeInput.BEST_EFFORT ? READ_TIME : READ_US_TIME;
        }
        Primitive exact = Primitive.call(reader.name(), text, base.toString(), line, column);
        return TextConversions.parse(text, base, exact).as(target);
    }

    /** Parses a text that has no line in a file. An error starts with the given place. */
    static Term parse(Term text, Type target, String place) {
        return parse(text, target, Term.defaultOf(Types.STRING), place, false, FormatSettings.TimeInput.BASIC);
    }

    /** The text in the usual notation. The second term is the name of the {@link Notation} that it is in, or is empty. */
    public static Term rewrite(Term text, Term notation) {
        return REWRITE.on(text.type(), text, notation);
    }

    /** What {@link #parse} makes of a text, worked out in Java, as {@link EngineText}. */
    public static @Nullable String toEngineText(String text, Type base, boolean json, FormatSettings.TimeInput times) {
        if (base instanceof Type.Moment && times != FormatSettings.TimeInput.BASIC) {
            return EngineText.of(base, anyTime(base, text, times == FormatSettings.TimeInput.BEST_EFFORT_US));
        }
        return EngineText.of(
                base, json && !base.canBeNull() ? JsonFieldParser.parse(base, text) : FieldParser.parse(base, text));
    }

    /**
     * The value of a field that was read as a number: a Decimal in units of its last place, a date in days, and an instant in
     * microseconds on its zone's clock.
     */
    public static Term fromUsual(Term number, Type type) {
        if (type.base() instanceof Type.Moment moment) {
            return TimeConversions.fromLocal(Primitive.call("make_timestamp", number), moment);
        }
        if (type.base() instanceof Type.Decimal decimal && decimal.scale() > 0) {
            return NumberConversions.fromUnscaled(number.value(), 18, decimal).as(type);
        }
        return Types.isDate(type)
                ? Term.of(type, "DATE '1970-01-01' + %s::INTEGER", number)
                : Term.cast(type, "%s", number);
    }

    /** The value of {@link EngineText}, which needs no checking. */
    public static Term fromEngineText(Term text, Type type) {
        return EngineText.value(text, type);
    }

    /** The type's default in place of NULL, also where the type is one that cannot be Nullable. */
    public static Term orDefault(Term value, Type type) {
        return type.isNullable() ? value.as(type) : value.orDefault(type);
    }

    private static @Nullable Object anyTime(Type type, String text, boolean monthFirst) {
        try {
            return FieldParser.parse(type, text);
        } catch (QueryException failure) {
            if (failure.code() != CANNOT_PARSE_DATETIME) {
                throw failure;
            }
            return BestEffortDates.parse(text, (Type.Moment) type, monthFirst).orElseThrow(() -> failure);
        }
    }

    private static JavaFunction reader(String name, BiFunction<Type, String, @Nullable Object> parser) {
        return JavaFunction.of(name, String.class, PARAMETERS, arguments -> {
            Type type = CastCallbacks.type((String) arguments[1]);
            try {
                return EngineText.of(type, parser.apply(type, (String) arguments[0]));
            } catch (QueryException failure) {
                String line = ((String) arguments[2]).isEmpty() ? "" : "At line " + arguments[2];
                throw new QueryException(failure.code(), line + arguments[3] + ": " + failure.reason());
            }
        });
    }
}
