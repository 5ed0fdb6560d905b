package dev.freshet.statement.query;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ResultSink;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.QueryException;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.query.QueryPlanner;
import dev.freshet.query.ResultLimit;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.managed.ViewRead;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** SELECT. */
public final class SelectHandler {
    private static final System.Logger LOG = System.getLogger(SelectHandler.class.getName());

    private final Execution execution;
    private final long start = System.nanoTime();
    private boolean started;

    private SelectHandler(Execution execution) {
        this.execution = execution;
    }

    public static void run(Execution execution, Statement.Select select) {
        SelectHandler handler = new SelectHandler(execution);
        try {
            handler.run(
                    select.query(),
                    handler.mayNeedNoRows(select.query())
                            ? execution.instance().store().readDeferred(execution.cancellation())
                            : execution.read());
        } catch (Snapshot.Overtaken overtaken) {
            handler.run(select.query(), execution.read());
        }
    }

    /** A view in memory answers without DuckDB, whose transactions are slow to begin while many clients read. */
    private boolean mayNeedNoRows(Query query) {
        Schema schema = execution.instance().store().state().schema();
        return query instanceof Query.Select select
                && !select.totals()
                && select.from() instanceof From.Table table
                && schema.find(execution.qualify(table.name())).orElse(null) instanceof ViewDefinition view
                && view.kind() == ViewDefinition.Kind.MANAGED
                && !schema.readsLake(view);
    }

    private void run(Query query, Snapshot given) {
        QueryException failure;
        try (Snapshot snapshot = given) {
            QueryPlanner planner = new QueryPlanner(execution, snapshot, query, false);
            try {
                run(snapshot, planner);
                return;
            } catch (QueryException first) {
                if (started
                        || !(execution.fallback().stopSharing() || planner.mayDoBetterPlainly(first))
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
        if (rows == null) {
            planner.countReads();
            return;
        }
        Transaction transaction = snapshot.transaction();
        planner.countReads();
        if (!planner.hasTotals() && sink instanceof ParquetWriter parquet) {
            parquet.write(rows, transaction, execution.inputs().scratchFile(), count -> {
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
        transaction.query(rows, block -> {
            limit.check(execution.activity().resultRows() + block.size());
            begin.run();
            sink.write(block);
        });
        begin.run();
        totals.ifPresent(plan -> transaction.query(plan, sink::totals));
        sink.finish();
    }
}
