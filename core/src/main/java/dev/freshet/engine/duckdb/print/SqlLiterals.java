package dev.freshet.engine.duckdb.print;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.cast.EngineText;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Constants as DuckDB SQL. All of users' text that reaches DuckDB inside a statement passes through here. */
public final class SqlLiterals {
    private SqlLiterals() {}

    public static String string(String value) {
        return varchar(EngineStrings.encode(value));
    }

    /** A VARCHAR with exactly this text, which is not a String value but, for example, a document that holds some. */
    public static String varchar(String text) {
        String quoted = "'" + text.replace("'", "''") + "'";
        return text.indexOf('\0') < 0 ? quoted : "(" + quoted.replace("\0", "' || chr(0) || '") + ")";
    }

    /** The name of a column in a file. */
    public static String name(String name) {
        if (name.isEmpty() || name.indexOf('\0') >= 0) {
            throw new QueryException(NOT_IMPLEMENTED, "A file's column cannot be named " + Quoting.string(name));
        }
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    public static String of(Type type, @Nullable Object value) {
        Type layout = SqlTypes.layout(type);
        String sql;
        if (value == null) {
            sql = "NULL";
        } else if (layout instanceof Type.Array array) {
            sql = ((List<?>) value)
                    .stream().map(element -> of(array.element(), element)).collect(joining(", ", "[", "]"));
        } else if (layout instanceof Type.Tuple tuple) {
            List<?> values = (List<?>) value;
            List<Term> fields = IntStream.range(0, values.size())
                    .mapToObj(i -> Term.constant(tuple.fields().get(i), values.get(i)))
                    .toList();
            return PrimitivePrinter.print(Primitive.tuple(fields), Object::toString);
        } else {
            sql = string(EngineText.scalar(value));
        }
        return sql + "::" + SqlTypes.of(type);
    }

    /** A constant of {@link Primitive.Untyped}. A number has an exponent only if it is to be a DOUBLE. */
    static String untyped(@Nullable Object value) {
        if (value instanceof String text) {
            return varchar(text);
        }
        if (value instanceof Double number) {
            return number.toString().contains("E") ? number.toString() : number + "e0";
        }
        return value instanceof BigDecimal number ? number.toPlainString() : Objects.toString(value, "NULL");
    }
}
