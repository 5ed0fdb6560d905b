package dev.freshet.view.refreshable;

import static dev.freshet.error.ErrorCode.VIOLATED_CONSTRAINT;
import static java.util.stream.Collectors.joining;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The conditions of EXPECT. They see the target as the run has left it, before anyone else does. */
public final class Gates {
    private static final String FAILED = "The new result was not taken, as it breaks the gate ";

    private Gates() {}

    public static boolean isFailure(String exception) {
        return exception.contains(FAILED);
    }

    /** One row, with the value of each gate over the target's rows that were inserted after the version. */
    public static Plan plan(Analyzer analyzer, RefreshableView view, long afterVersion) {
        String sql = "SELECT %s, count() FROM %s WHERE _block_number > %d"
                .formatted(
                        view.expectations().stream()
                                .map(gate -> "toBool(" + SqlText.of(gate) + ")")
                                .collect(joining(", ")),
                        view.target(),
                        afterVersion);
        try {
            return analyzer.queryOf(view, Parser.query(sql));
        } catch (QueryException failure) {
            throw failure.within("in EXPECT, whose conditions are aggregates over the view's columns");
        }
    }

    /** A gate that is NULL has not been shown to hold, and fails. */
    static void check(RunContext run, long afterVersion) {
        List<Expr> gates = run.inputs().view().expectations();
        if (!gates.isEmpty()) {
            List<@Nullable Object> values = run.write()
                    .transaction()
                    .rows(plan(run.analyzer(), run.inputs().view(), afterVersion))
                    .get(0);
            String broken = IntStream.range(0, gates.size())
                    .filter(i -> !Boolean.TRUE.equals(values.get(i)))
                    .mapToObj(i -> SqlText.of(gates.get(i)))
                    .collect(joining(", and "));
            if (!broken.isEmpty()) {
                throw new QueryException(VIOLATED_CONSTRAINT, FAILED + broken);
            }
        }
    }
}
