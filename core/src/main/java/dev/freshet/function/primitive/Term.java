package dev.freshet.function.primitive;

import dev.freshet.function.cast.Bytes;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A typed piece of DuckDB SQL: a function's argument or its result. In the text, {@code $1} stands for the first
 * argument's value and {@code ?1} for its truth.
 *
 * @param sql has exactly the DuckDB type that {@link SqlTypes} gives, and needs no parentheses around it
 * @param test is the same as a DuckDB BOOLEAN. ClickHouse's conditions are numbers, so each term has both spellings.
 * @param keepsNull says that the SQL is NULL by itself whenever an argument is, so it needs no guard
 * @param textOnly is a quicker spelling, which is right if every string in the arguments is UTF-8 text: see {@link Bytes}
 */
public record Term(
        Type type,
        String sql,
        String test,
        @Nullable Constant constant,
        boolean keepsNull,
        @Nullable Term textOnly) {
    private static final int CHEAP_TO_REPEAT = 60;

    public Term(Type type, String sql, String test, @Nullable Constant constant, boolean keepsNull) {
        this(type, sql, test, constant, keepsNull, null);
    }

    /** SQL that already has the right DuckDB type. Any {@code %s} is replaced by the next part. */
    public static Term of(Type type, String pattern, Object... parts) {
        String sql = fill(pattern, parts);
        return new Term(type, sql, "(" + sql + " <> 0)", null, false);
    }

    /** SQL that must be cast to the right DuckDB type. */
    public static Term cast(Type type, String pattern, Object... parts) {
        return of(type, "CAST(%s AS %s)", fill(pattern, parts), SqlTypes.of(type));
    }

    /** A UInt8 from SQL of type BOOLEAN. */
    public static Term condition(String pattern, Object... parts) {
        String test = "(" + fill(pattern, parts) + ")";
        return new Term(Types.UINT8, test + "::UTINYINT", test, null, false);
    }

    public static Term constant(Type type, @Nullable Object value) {
        Term term = of(type, SqlLiterals.of(type, value));
        return new Term(type, term.sql, term.test, new Constant(value), true);
    }

    public static Term defaultOf(Type type) {
        return constant(type, Types.defaultValue(type));
    }

    /** Stands for an argument; the first is number 1. */
    public static Term argument(int number, Type type, @Nullable Constant constant) {
        return new Term(type, "$" + number, "?" + number, constant, true);
    }

    /** The same SQL under another ClickHouse type of the same DuckDB type. */
    public Term as(Type other) {
        return new Term(other, sql, test, constant, keepsNull);
    }

    public Term keepingNull() {
        return new Term(type, sql, test, constant, true);
    }

    /** The spelling for arguments that hold no bytes other than text. */
    public Term onText() {
        return textOnly == null ? this : textOnly;
    }

    public Term withTextOnly(Term spelling) {
        return equals(spelling) ? this : new Term(type, sql, test, constant, keepsNull, spelling);
    }

    /** This term with its arguments replaced by others. */
    public Term on(List<Term> arguments) {
        return new Term(type, Templates.expand(sql, arguments), Templates.expand(test, arguments), constant, keepsNull);
    }

    /** Lets the body use this term several times without the SQL growing with each level of nesting. */
    public Term let(Function<Term, Term> body) {
        return sql.length() <= CHEAP_TO_REPEAT || constant != null ? body.apply(this) : named(body);
    }

    /** Evaluates this term ahead of the body. DuckDB's TRY needs that, as it takes no operand that can raise an error of ours. */
    public Term named(Function<Term, Term> body) {
        // Longer than any name inside it, so it captures none.
        String name = "v" + sql.length();
        Term result = body.apply(of(type, name));
        return of(result.type, "list_transform([%s], lambda %s: %s)[1]", this, name, result);
    }

    @Override
    public String toString() {
        return sql;
    }

    /** Unlike String.format, leaves a lone % alone: it is an operator in SQL. */
    private static String fill(String pattern, Object... parts) {
        StringBuilder out = new StringBuilder();
        int from = 0;
        for (Object part : parts) {
            int at = pattern.indexOf("%s", from);
            out.append(pattern, from, at).append(part);
            from = at + 2;
        }
        return out.append(pattern, from, pattern.length()).toString();
    }
}
