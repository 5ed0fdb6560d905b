package dev.freshet.statement.query;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.plan.Plan;
import dev.freshet.query.Explanations;
import dev.freshet.query.QueryPlanner;
import dev.freshet.query.ResultLimit;
import dev.freshet.query.SelectPlan;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** SELECT, and EXPLAIN of one. */
public final class SelectHandler {
    private static final System.Logger LOG = System.getLogger(SelectHandler.class.getName());

    /** Memory may have moved past a snapshot too, and then a second try finds it there. */
    private static final int DEFERRED_TRIES = 2;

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

    /** EXPLAIN ANALYZE runs the query, so it falls back on the tables as that would. */
    public void explain(Statement.Explain explain) {
        try {
            explainOnce(explain);
        } catch (QueryException failure) {
            if (started
                    || explain.options().kind() != ExplainOptions.Kind.ANALYZE
                    || !planner.fallBack(failure)
                    || caller.cancellation().isDue()) {
                throw failure;
            }
            explainOnce(explain);
        }
    }

    private void explainOnce(Statement.Explain explain) {
        try (Snapshot snapshot = caller.read()) {
            Plan lines = Explanations.of(planner, snapshot, explain.query(), explain.options());
            started = true;
            reply.emit(snapshot, lines);
        }
    }

    /** Returns the state whose rows went out. */
    public State run(Query query) {
        for (int tried = 0; ; tried++) {
            try {
                boolean defers = tried < DEFERRED_TRIES
                        && query instanceof Query.Select own
                        && mayNeedNoRows(own.from(), caller.schema());
                return runWithFallback(query, defers ? caller.readDeferred() : caller.read());
            } catch (Snapshot.Overtaken overtaken) {
                LOG.log(System.Logger.Level.TRACE, "A query starts again, as a commit came before it needed rows");
            }
        }
    }

    /** A view in memory answers without DuckDB, whose transactions are slow to begin while many clients read. */
    private boolean mayNeedNoRows(@Nullable From from, Schema schema) {
        if (from instanceof From.Join join) {
            return schema.remoteTables().isEmpty()
                    && (mayNeedNoRows(join.left(), schema) || mayNeedNoRows(join.right(), schema));
        } else if (from instanceof From.Derived derived) {
            return schema.remoteTables().isEmpty()
                    && mayNeedNoRows(derived.query().first().from(), schema);
        }
        Definition read = from instanceof From.Table table
                ? schema.find(caller.qualify(table.name())).orElse(null)
                : null;
        return read instanceof ManagedView view
                ? !schema.readsRemote(view)
                : read instanceof TableDefinition
                        && schema.remoteTables().isEmpty()
                        && !schema.managedViewsOn(read.name()).isEmpty();
    }

    /** A failure ends the snapshot, so a second attempt has one of its own, for which the query is planned anew. */
    private State runWithFallback(Query query, Snapshot first) {
        try {
            return attempt(query, first);
        } catch (QueryException failure) {
            if (started || !planner.fallBack(failure) || caller.cancellation().isDue()) {
                throw failure;
            }
            State read = attempt(query, caller.read());
            LOG.log(
                    System.Logger.Level.INFO,
                    "A query read the tables, as reading a view failed: " + failure.getMessage());
            return read;
        }
    }

    private State attempt(Query query, Snapshot snapshot) {
        try (snapshot) {
            SelectPlan plan = new SelectPlan(planner, snapshot, query);
            ResultLimit limit = ResultLimit.of(caller.settings());
            if (!(reply.sink() instanceof ParquetWriter)
                    && plan.answerFromMemory(limit, reply.sink(), () -> started = true)) {
                plan.countReads();
                return snapshot.state();
            }
            Analyzer.Result bound = plan.toRun();
            // A deferred snapshot may be overtaken here, and the read must then not have been counted.
            snapshot.transaction();
            plan.countReads();
            reply.emit(snapshot, new Analyzer.Result(limit.on(bound.rows()), bound.totals()), limit::check, () -> {
                started = true;
                plan.took(Duration.ofNanos(System.nanoTime() - start));
            });
            return snapshot.state();
        }
    }
}
