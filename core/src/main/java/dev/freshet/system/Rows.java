package dev.freshet.system;

import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes plans from rows of Java values, for system tables and for statements such as SHOW. */
public final class Rows {
    private Rows() {}

    /** The structure lists the columns, as in {@code name String, rows UInt64}. */
    public static Plan table(String structure, Stream<List<@Nullable Object>> rows) {
        Type.Tuple tuple = (Type.Tuple) Parser.type("Tuple(" + structure + ")");
        return Plans.constants(tuple.namedFields(), rows.toList());
    }

    /** A table of one String column. */
    public static Plan lines(String column, Stream<String> lines) {
        return table(column + " String", lines.map(line -> row(line)));
    }

    public static List<@Nullable Object> row(@Nullable Object... values) {
        return Arrays.asList(values);
    }

    public static long flag(boolean value) {
        return value ? 1 : 0;
    }
}
