package dev.freshet.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A printed statement less the constants that tend to differ from run to run. DuckDB binds a prepared statement anew for each
 * run, with the parameters as constants, so it prunes by them and its answer is that of the statement as printed.
 *
 * @param parameters are the texts that stood in quotes where {@code sql} has $1, $2 and so on
 */
record SqlShape(String sql, List<String> parameters) {
    /**
     * Only places where any expression may stand: an operand of a comparison, the versions and times that end a row, and rows
     * of constants. The last two branches step over all other quoted text, in which a doubled quote reads as two texts.
     */
    private static final Pattern QUOTED = Pattern.compile(String.join(
            "|",
            "(?<= [<>=]{1,2} |unnest\\()'([^']*+)'(?=::)",
            "(?<!')'(\\d{1,19})'(?=::BIGINT(?:, '\\d{1,19}'::BIGINT)? FROM )",
            "'[^']*+'",
            "\"[^\"]*+\""));

    static SqlShape of(String statement) {
        List<String> parameters = new ArrayList<>();
        StringBuilder sql = new StringBuilder();
        int copied = 0;
        for (Matcher quoted = QUOTED.matcher(statement); quoted.find(); ) {
            String constant = quoted.group(1) != null ? quoted.group(1) : quoted.group(2);
            if (constant != null) {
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
