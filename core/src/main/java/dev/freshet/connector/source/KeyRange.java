package dev.freshet.connector.source;

import java.math.BigInteger;
import java.util.StringJoiner;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Some of a table's rows, by the first column of its key, which is an integer. A bound that is null is none. */
public record KeyRange(@Nullable BigInteger after, @Nullable BigInteger upTo) {
    public static final KeyRange ALL = new KeyRange(null, null);

    /** The WHERE clause, if one is needed, in the SQL that all sources share. */
    public String where(Supplier<String> column) {
        StringJoiner terms = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
        if (after != null) {
            terms.add(column.get() + " > " + after);
        }
        if (upTo != null) {
            terms.add(column.get() + " <= " + upTo);
        }
        return terms.toString();
    }

    /** What follows a query's FROM clause, so that it finds the range's nth row. */
    public String nth(String column, long n) {
        return where(() -> column) + " ORDER BY " + column + " LIMIT 1 OFFSET " + (n - 1);
    }
}
