package dev.freshet.function.primitive;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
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
            return struct(IntStream.range(0, values.size())
                    .mapToObj(i -> of(tuple.fields().get(i), values.get(i)))
                    .toList());
        } else {
            sql = string(scalarText(value));
        }
        // An index after a bare cast would read as an array's size.
        return layout instanceof Type.Array
                ? "(" + sql + "::" + SqlTypes.of(type) + ")"
                : sql + "::" + SqlTypes.of(type);
    }

    /** A tuple of the given pieces of SQL. */
    public static String struct(List<?> fields) {
        return fields.isEmpty()
                ? "0::UTINYINT"
                : IntStream.range(0, fields.size())
                        .mapToObj(i -> SqlTypes.field(i) + " := " + fields.get(i))
                        .collect(joining(", ", "struct_pack(", ")"));
    }

    /** Text that DuckDB casts to exactly this scalar. */
    public static String scalarText(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
        }
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        }
        return value instanceof Instant instant ? instant.toString().replace("Z", "") : value.toString();
    }

    /** SQL that fails the statement with a coded error. The detail is SQL that gives text. */
    public static String failure(ErrorCode code, String message, String detail) {
        return "error(concat(" + string(EngineFailures.open(code) + message) + ", " + detail + ", "
                + string(EngineFailures.CLOSE) + "))";
    }

    public static String failure(ErrorCode code, String message) {
        return "error(" + string(EngineFailures.open(code) + message + EngineFailures.CLOSE) + ")";
    }
}
