package dev.freshet.sql.lexer;

import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** No word is reserved outright. These are the ones that mean something in some place where a name could stand. */
public final class Keywords {
    /** These keywords may follow an expression or a table, so they are an alias only after AS. */
    private static final Set<String> FOLLOWERS = words("""
            ALL AND ANTI ANY ARRAY AS ASOF BETWEEN BY CROSS EXCEPT FETCH FINAL FORMAT FROM FULL GLOBAL GROUP HAVING
            ILIKE IN INNER INTERSECT INTO IS JOIN LEFT LIKE LIMIT NATURAL NOT OFFSET ON ONLY OR ORDER PASTE PREWHERE
            QUALIFY RIGHT SAMPLE SELECT SEMI SETTINGS UNION USING WHERE WINDOW WITH""");

    /** These keywords may stand where an expression or a name starts. */
    private static final Set<String> LEADERS = words("""
            AFTER BOTH CASE COLUMNS CUBE CURRENT DISTINCT FALSE GROUPS IF INF INFINITY INTERVAL LEADING NAN NULL
            PARTITION RANGE RECURSIVE ROLLUP ROWS STRICT TOP TRAILING TRUE UNBOUNDED UNTIL WHEN""");

    /** These keywords are plain functions when a parenthesis follows them. */
    private static final Set<String> FUNCTIONS = words("ANY ARRAY FORMAT IF LEFT RANGE RIGHT");

    private static final Set<String> UNIT_FIRST = words("""
            DATEDIFF DATE_DIFF TIMESTAMPDIFF TIMESTAMP_DIFF DATEADD DATE_ADD TIMESTAMPADD TIMESTAMP_ADD
            DATESUB DATE_SUB TIMESTAMPSUB TIMESTAMP_SUB""");

    private Keywords() {}

    public static boolean isFollower(Token token) {
        return FOLLOWERS.contains(token.key());
    }

    /** The name, quoted if the parser could take it for anything else. */
    public static String name(String name) {
        String key = name.toUpperCase(Locale.ROOT);
        return FOLLOWERS.contains(key) || LEADERS.contains(key) ? Quoting.backQuoted(name) : Quoting.identifier(name);
    }

    public static String functionName(String name) {
        return FUNCTIONS.contains(name.toUpperCase(Locale.ROOT)) ? Quoting.identifier(name) : name(name);
    }

    public static Set<String> words(String text) {
        return Set.of(text.replace('\n', ' ').split(" "));
    }

    /** Whether a bare word such as {@code day} in first place is a unit and not a column. */
    public static boolean takesUnitFirst(String function, List<Expr> arguments) {
        return arguments.size() >= 3 && UNIT_FIRST.contains(function.toUpperCase(Locale.ROOT));
    }
}
