package dev.freshet.query;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.VirtualTables;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Query;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.managed.ViewRead;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT, analyzed once. It is then either answered from a view in memory, or rewritten and bound for DuckDB. */
public final class SelectPlan {
    private final QueryPlanner planner;
    private final Snapshot snapshot;
    private final StatementSources sources;
    private final Analyzer.Result result;
    private final @Nullable QueryRewriter rewriter;

    public SelectPlan(QueryPlanner planner, Snapshot snapshot, Query query) {
        this.planner = planner;
        this.snapshot = snapshot;
        // Virtual tables of its own keep a read in memory from needing a transaction, and leave the transaction fit for
        // reuse.
        sources = new StatementSources(planner, snapshot, new VirtualTables());
        Analyzer analyzer = sources.analyzer();
        result = analyzer.result(query);
        // A plain view, or a managed one that is read Live, may name the tables for the query.
        boolean readsTables = reads().anyMatch(read -> read.route() == ViewRead.Route.LIVE)
                || analyzer.named().stream()
                        .anyMatch(name ->
                                snapshot.schema().find(name, ManagedView.class).isEmpty());
        Settings settings = planner.environment().settings().with(query.last().settings());
        rewriter = readsTables && planner.notes().takesShortcuts() && settings.get(QuerySettings.VIEW_REWRITE)
                ? new QueryRewriter(
                        snapshot,
                        planner.queries().compiler(),
                        sources.reader(),
                        settings.get(QuerySettings.VIEW_READ_MODE))
                : null;
    }

    /** Gives the rows to the sink if the query is a simple one on a single view that memory holds. */
    public boolean answerFromMemory(UnaryOperator<Plan> limit, ResultSink sink) {
        StatementSources.Use use = sources.uses().size() == 1 ? sources.uses().get(0) : null;
        return use != null
                && use.plan() != null
                && result.totals() == null
                && use.read().route() != ViewRead.Route.STORED
                && planner.queries()
                        .residents()
                        .answer(use.read(), use.plan(), limit.apply(result.rows()), sources.reader(), snapshot, sink);
    }

    /** The plans for DuckDB. This works out the pending changes of the views that are read Hybrid. */
    public Analyzer.Result bound() {
        return new Analyzer.Result(bind(result.rows()), result.totals() == null ? null : bind(result.totals()));
    }

    private Plan bind(Plan plan) {
        if (rewriter == null) {
            return sources.bind(plan);
        }
        Plan rewritten = null;
        try {
            rewritten = rewriter.rewrite(
                    plan,
                    sources.uses().stream()
                            .flatMap(use -> Stream.ofNullable(use.plan()))
                            .toList());
        } finally {
            if (rewritten == null || !rewriter.used().isEmpty()) {
                planner.notes().noteShortcut();
            }
        }
        return sources.bind(rewritten);
    }

    private Stream<ViewRead> reads() {
        return sources.uses().stream().map(StatementSources.Use::read);
    }

    /** Counts how each view is read, also those that answer for their tables. */
    public void countReads() {
        Stream.concat(reads(), rewriter == null ? Stream.empty() : rewriter.used().stream())
                .forEach(read ->
                        planner.queries().counters().add(read.view().view().name(), "Read" + read.route(), 1));
    }

    /** Tells later choices how long the query took to give its first row, if it read just one view. */
    public void took(Duration time) {
        if (sources.uses().size() == 1) {
            sources.uses().get(0).read().took(time);
        }
    }

    /** The lines of EXPLAIN, which name only the objects that its reader may know of. */
    public List<String> explain(Predicate<QualifiedName> isShown) {
        Plan rows = bind(result.rows());
        Stream<String> views = Stream.concat(
                reads().filter(read -> isShown.test(read.view().view().name())).map(ViewRead::describe),
                rewriter == null ? Stream.empty() : rewriter.describe(isShown).stream());
        return Lists.concat(views.distinct().toList(), new PlanOutline(snapshot.schema(), isShown).lines(rows));
    }
}
