package dev.freshet.engine.duckdb;

import dev.freshet.engine.duckdb.block.BlockScan;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A printed statement less the constants that tend to differ from run to run. DuckDB binds a prepared statement anew for each
 * run, with the parameters as constants, so it prunes by them and its answer is that of the statement as printed.
 *
 * @param parameters are the texts that stood in quotes where {@code sql} has $1, $2 and so on
 */
record SqlShape(String sql, List<String> parameters) {
    /** Matches a quoted string or name. One with a doubled quote inside matches as two. */
    private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

    /**
     * Matches the constants that become parameters, all in places where any expression may stand: an operand of a comparison, rows of constants, the versions and times that
     * stamp a row, and the name of a working file.
     */
    private static final Pattern PARAMETER = Pattern.compile(String.join(
            "|",
            "(?<= [<>=]{1,2} |unnest\\()'[^']*+'(?=::)",
            "(?<!')'\\d{1,19}'(?=::BIGINT(?:, '\\d{1,19}'::BIGINT)? FROM )",
            "(?<!')'\\d{1,19}'(?=::BIGINT, \\([\\w.\"]+ - '1'::BIGINT\\), '\\d{1,19}'::BIGINT FROM )",
            "(?<=" + BlockScan.NAME + "\\()'[^']*+'(?=,)"));

    private static final String WHERE = " WHERE ";
    private static final Pattern QUOTED_OR_WHERE = Pattern.compile(QUOTED.pattern() + "|" + WHERE);

    /**
     * The statement with one more term before its first condition, which is true if $1 is 0. DuckDB cannot tell that parameter's
     * type, so it stops planning there until it has the value. Gives nothing if the statement has no condition.
     */
    static Optional<String> withUntypedParameter(String statement) {
        for (Matcher found = QUOTED_OR_WHERE.matcher(statement); found.find(); ) {
            if (statement.startsWith(WHERE, found.start())) {
                return Optional.of(
                        statement.substring(0, found.end()) + "-$1 = 0 AND " + statement.substring(found.end()));
            }
        }
        return Optional.empty();
    }

    static SqlShape of(String statement) {
        List<String> parameters = new ArrayList<>();
        StringBuilder sql = new StringBuilder();
        Matcher parameter = PARAMETER.matcher(statement).useTransparentBounds(true);
        int copied = 0;
        for (Matcher quoted = QUOTED.matcher(statement); quoted.find(); ) {
            if (parameter.region(quoted.start(), quoted.end()).matches()) {
                String constant = statement.substring(quoted.start() + 1, quoted.end() - 1);
                // Equal constants stay one, so that DuckDB still knows equal expressions.
                if (!parameters.contains(constant)) {
                    parameters.add(constant);
                }
                sql.append(statement, copied, quoted.start()).append('$').append(parameters.indexOf(constant) + 1);
                copied = quoted.end();
            }
        }
        return new SqlShape(sql.append(statement, copied, statement.length()).toString(), parameters);
    }
}
