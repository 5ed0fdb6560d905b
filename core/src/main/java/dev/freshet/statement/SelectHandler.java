package dev.freshet.statement;

import dev.freshet.context.ResultSink;
import dev.freshet.error.QueryException;
import dev.freshet.format.ParquetWriter;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Query;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Snapshot;
import dev.freshet.view.ViewRead;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** SELECT. */
final class SelectHandler {
    private static final System.Logger LOG = System.getLogger(SelectHandler.class.getName());

    private final Execution execution;
    private final long start = System.nanoTime();
    private boolean started;

    private SelectHandler(Execution execution) {
        this.execution = execution;
    }

    static void run(Execution execution, Statement.Select select) {
        new SelectHandler(execution).run(select.query());
    }

    private void run(Query query) {
        QueryException failure;
        try (Snapshot snapshot = execution.read()) {
            QueryPlanner planner = new QueryPlanner(execution, snapshot, query, false);
            try {
                run(snapshot, planner);
                return;
            } catch (QueryException first) {
                if (started
                        || !planner.mayDoBetterPlainly(first)
                        || execution.cancellation().isDue()) {
                    throw first;
                }
                failure = first;
            }
        }
        try (Snapshot snapshot = execution.read()) {
            run(snapshot, new QueryPlanner(execution, snapshot, query, true));
        }
        LOG.log(System.Logger.Level.INFO, "A query read the tables, as reading a view failed: " + failure.getMessage());
    }

    private void run(Snapshot snapshot, QueryPlanner planner) {
        ResultLimit limit = ResultLimit.of(execution.settings());
        ResultSink sink = execution.sink();
        Plan rows = planner.hasTotals() || sink instanceof ParquetWriter || limit.fails()
                ? limit.on(planner.rows())
                : planner.rowsUnlessAnswered(execution.instance().residents(), limit::on, sink)
                        .orElse(null);
        planner.countReads();
        if (rows == null) {
            return;
        }
        if (!planner.hasTotals() && sink instanceof ParquetWriter parquet) {
            parquet.write(rows, snapshot.transaction(), execution.inputs().scratchFile(), count -> {
                limit.check(count);
                execution.activity().returned(count);
            });
            return;
        }
        List<ViewRead> reads = planner.reads();
        Optional<Plan> totals = planner.hasTotals() ? Optional.of(planner.totals()) : Optional.empty();
        // Nothing goes out before the first row, so until then the query can start again.
        Runnable begin = () -> {
            if (!started) {
                started = true;
                if (reads.size() == 1) {
                    reads.get(0).took(Duration.ofNanos(System.nanoTime() - start));
                }
                sink.start(Plans.fields(rows));
            }
        };
        snapshot.transaction().query(rows, row -> {
            limit.check(execution.activity().resultRows() + 1);
            begin.run();
            sink.row(row);
        });
        begin.run();
        totals.ifPresent(plan -> snapshot.transaction().query(plan, sink::totals));
        sink.finish();
    }
}
