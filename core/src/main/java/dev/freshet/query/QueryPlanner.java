package dev.freshet.query;

import static dev.freshet.error.ErrorCode.LOGICAL_ERROR;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.view.managed.ViewRead;
import dev.freshet.view.managed.ViewReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one SELECT: it chooses how each view is read, and answers what it can of the rest from views. */
public final class QueryPlanner {
    private final Snapshot snapshot;
    private final Supplier<Analyzer> analyzers;
    private final ViewReader reader;
    private final Query query;
    private final @Nullable QueryRewriter rewriter;
    private final List<ViewRead> reads = new ArrayList<>();
    private final List<Plan> ofViews = new ArrayList<>();
    private final QuerySettings.ReadMode mode;
    private Analyzer analyzer;
    private Predicate<ViewRead> defers = read -> false;
    private boolean hasDeferred;
    private boolean takesShortcuts;

    /** Planning plainly leaves out rewrites and pending changes. */
    public QueryPlanner(Execution execution, Snapshot snapshot, Query query, boolean plainly) {
        this.snapshot = snapshot;
        this.query = query;
        Settings settings = execution.settings().with(query.last().settings());
        mode = settings.get(QuerySettings.VIEW_READ_MODE);
        reader = execution.viewReader(snapshot);
        analyzers = () -> execution.analyzer(snapshot, read -> {
            reads.add(read);
            boolean isHybrid = read.route() == ViewRead.Route.HYBRID;
            takesShortcuts |= isHybrid;
            if (plainly && isHybrid) {
                return Optional.empty();
            }
            boolean deferred = isHybrid && defers.test(read);
            hasDeferred |= deferred;
            Optional<Plan> plan = deferred ? Optional.of(read.view().staged().result()) : reader.plan(read);
            plan.ifPresent(ofViews::add);
            return plan;
        });
        analyzer = analyzers.get();
        rewriter = !plainly && settings.get(QuerySettings.VIEW_REWRITE)
                ? new QueryRewriter(snapshot, execution.instance().views(), reader, mode)
                : null;
    }

    public boolean hasTotals() {
        return query instanceof Query.Select select && select.totals();
    }

    public Plan rows() {
        return rewritten(hasTotals() ? analyzer.withTotals((Query.Select) query, false) : analyzer.result(query));
    }

    /**
     * The rows, unless the view in memory has answered. Planning a pending change costs more than such an answer, so the view's
     * stored rows stand in for it at first, and the query is planned again if that was in vain.
     */
    public Optional<Plan> rowsUnlessAnswered(ResidentViews residents, UnaryOperator<Plan> limit, ResultSink sink) {
        if (query instanceof Query.Select select && select.from() instanceof From.Table) {
            defers = read -> ResidentViews.mayHold(read, snapshot.state());
        }
        Plan rows = limit.apply(rows());
        defers = read -> false;
        ViewRead read = reads.size() == 1 && ofViews.size() == 1 ? reads.get(0) : null;
        if (read != null
                && (hasDeferred || read.route() == ViewRead.Route.FRESH)
                && residents.answer(read, rows, reader, snapshot, sink)) {
            return Optional.empty();
        }
        if (!hasDeferred) {
            return Optional.of(rows);
        }
        hasDeferred = false;
        reads.clear();
        ofViews.clear();
        analyzer = analyzers.get();
        return Optional.of(limit.apply(rows()));
    }

    public Plan totals() {
        return rewritten(analyzer.withTotals((Query.Select) query, true));
    }

    private Plan rewritten(Plan plan) {
        // A plain view, or a managed one that is read Live, may name the tables for the query.
        boolean readsTables = reads.stream().anyMatch(read -> read.route() == ViewRead.Route.LIVE)
                || analyzer.named().stream()
                        .anyMatch(name -> !(snapshot.schema().find(name).orElse(null) instanceof ViewDefinition view
                                && view.kind() == ViewDefinition.Kind.MANAGED));
        if (rewriter == null || !readsTables || hasDeferred) {
            return plan;
        }
        boolean before = takesShortcuts;
        takesShortcuts = true;
        Plan result = rewriter.rewrite(plan, ofViews);
        takesShortcuts = before || !rewriter.used().isEmpty();
        return result;
    }

    /** The views that the query names. */
    public List<ViewRead> reads() {
        return reads;
    }

    /** Counts how each view is read, also those that answer for their tables. */
    public void countReads() {
        Stream.concat(reads.stream(), rewriter == null ? Stream.empty() : rewriter.used().stream())
                .forEach(read -> snapshot.counters().add(read.view().view().name(), "Read" + read.route(), 1));
    }

    /** Whether a failure may be that of a view's plan alone, which can meet rows and columns that the query leaves out. */
    public boolean mayDoBetterPlainly(QueryException failure) {
        // Whoever forces Hybrid is testing it, and wants to see a bug.
        return takesShortcuts && !(mode == QuerySettings.ReadMode.HYBRID && failure.code() == LOGICAL_ERROR);
    }

    public List<String> describe(Predicate<QualifiedName> isShown) {
        return Stream.concat(
                        reads.stream()
                                .filter(read -> isShown.test(read.view().view().name()))
                                .map(ViewRead::describe),
                        rewriter == null ? Stream.empty() : rewriter.describe(isShown).stream())
                .distinct()
                .toList();
    }
}
