package dev.freshet.function;

import dev.freshet.error.QueryException;
import dev.freshet.type.FieldParser;
import dev.freshet.type.JsonFieldParser;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Converts the fields of a text file. A field that does not parse fails with its line and column. */
public final class FieldConversions {
    private static final List<Class<?>> PARAMETERS = List.of(String.class, String.class, String.class, String.class);

    static final JavaFunction READ_TEXT = reader("freshet_read_text", FieldParser::parse);
    static final JavaFunction READ_JSON = reader("freshet_read_json", JsonFieldParser::parse);

    private FieldConversions() {}

    /**
     * NULL stays NULL.
     *
     * @param line is the text that follows "At line" in an error
     * @param column is the text that follows the line
     * @param json says that arrays, tuples and maps are written in JSON
     */
    public static Term parse(Term text, Type target, Term line, String column, boolean json) {
        Type base = target.base();
        if (base == Types.STRING) {
            return text.as(target);
        }
        String exact = "%s(%s, %s, %s, %s)"
                .formatted(
                        (json && !base.canBeNull() ? READ_JSON : READ_TEXT).name(),
                        text,
                        SqlLiterals.string(base.toString()),
                        line,
                        SqlLiterals.string(column));
        return TextConversions.parse(text, base, exact).as(target);
    }

    /** The type's default in place of NULL, also where the type is one that cannot be Nullable. */
    public static Term orDefault(Term value, Type type) {
        return type.isNullable() ? value.as(type) : Term.of(type, "coalesce(%s, %s)", value, Term.defaultOf(type));
    }

    private static JavaFunction reader(String name, BiFunction<Type, String, @Nullable Object> parser) {
        return new JavaFunction(name, PARAMETERS, String.class, arguments -> {
            Type type = JavaFunctions.type((String) arguments[1]);
            try {
                return EngineText.of(type, parser.apply(type, (String) arguments[0]));
            } catch (QueryException failure) {
                throw new QueryException(
                        failure.code(), "At line " + arguments[2] + arguments[3] + ": " + failure.reason());
            }
        });
    }
}
