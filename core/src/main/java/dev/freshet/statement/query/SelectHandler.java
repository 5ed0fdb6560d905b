package dev.freshet.statement.query;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.error.QueryException;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.query.QueryPlanner;
import dev.freshet.query.ResultLimit;
import dev.freshet.query.SelectPlan;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import java.time.Duration;

/** SELECT, and EXPLAIN of one. */
public final class SelectHandler {
    private static final System.Logger LOG = System.getLogger(SelectHandler.class.getName());

    private final Caller caller;
    private final QueryPlanner planner;
    private final Reply reply;
    private final long start = System.nanoTime();
    private boolean started;

    public SelectHandler(Caller caller, QueryPlanner planner, Reply reply) {
        this.caller = caller;
        this.planner = planner;
        this.reply = reply;
    }

    public void explain(Statement.Explain explain) {
        try (Snapshot snapshot = caller.read()) {
            reply.emit(
                    snapshot,
                    Rows.lines(
                            "explain",
                            new SelectPlan(planner, snapshot, explain.query()).explain(caller::shows).stream()));
        }
    }

    public void run(Statement.Select select) {
        Query query = select.query();
        try {
            runWithFallback(query, mayNeedNoRows(query) ? caller.readDeferred() : caller.read());
        } catch (Snapshot.Overtaken overtaken) {
            runWithFallback(query, caller.read());
        }
    }

    /** A view in memory answers without DuckDB, whose transactions are slow to begin while many clients read. */
    private boolean mayNeedNoRows(Query query) {
        Schema schema = caller.schema();
        return query instanceof Query.Select select
                && !select.totals()
                && select.from() instanceof From.Table table
                && schema.find(caller.qualify(table.name())).orElse(null) instanceof ManagedView view
                && !schema.readsRemote(view);
    }

    /** A failure ends the snapshot, so a second attempt has one of its own, for which the query is planned anew. */
    private void runWithFallback(Query query, Snapshot first) {
        try {
            attempt(query, first);
        } catch (QueryException failure) {
            if (started || !planner.fallBack(failure) || caller.cancellation().isDue()) {
                throw failure;
            }
            attempt(query, caller.read());
            LOG.log(
                    System.Logger.Level.INFO,
                    "A query read the tables, as reading a view failed: " + failure.getMessage());
        }
    }

    private void attempt(Query query, Snapshot snapshot) {
        try (snapshot) {
            SelectPlan plan = new SelectPlan(planner, snapshot, query);
            ResultLimit limit = ResultLimit.of(caller.settings());
            if (!(reply.sink() instanceof ParquetWriter)
                    && !limit.fails()
                    && plan.answerFromMemory(limit::on, reply.sink())) {
                plan.countReads();
                return;
            }
            Analyzer.Result bound = plan.bound();
            // A deferred snapshot may be overtaken here, and the read must then not have been counted.
            snapshot.transaction();
            plan.countReads();
            reply.emit(snapshot, new Analyzer.Result(limit.on(bound.rows()), bound.totals()), limit::check, () -> {
                started = true;
                plan.took(Duration.ofNanos(System.nanoTime() - start));
            });
        }
    }
}
