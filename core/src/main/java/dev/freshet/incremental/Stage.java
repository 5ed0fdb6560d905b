package dev.freshet.incremental;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One stored step of a managed view. */
public sealed interface Stage permits AggregateStage, RowStage, WholeStage {
    /** Reads the stored rows. */
    Plan.Scan scan();

    /** All the rows, from the tables and the earlier stages as they are. */
    Plan build();

    /** The order in which the rows are stored unless the view says CLUSTER BY. */
    List<Column> order();

    /** One line for EXPLAIN REFRESH. */
    String describe();

    /** What a refresh would do, given the changes of the tables and of the earlier stages. */
    Pending pending(Function<Plan.Scan, Change> scans, long storedRows, Evaluator evaluator);

    static Plan.Scan scanOf(String table, List<Column> columns) {
        return new Plan.Scan(
                Plan.Scan.UNVERSIONED,
                table,
                Plans.zip(
                        columns,
                        IntStream.range(0, columns.size())
                                .mapToObj(i -> "c" + i)
                                .toList()));
    }
}
