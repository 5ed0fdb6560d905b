package dev.freshet.query;

import static java.util.Objects.requireNonNull;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.context.Settings;
import dev.freshet.engine.memory.operator.Meter;
import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.BlockConversion;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Query;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Counters;
import dev.freshet.type.Type;
import dev.freshet.view.managed.ViewRead;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One SELECT, analyzed and rewritten once. It is then either answered by the memory engine, or bound for DuckDB. */
public final class SelectPlan {
    private static final int MAX_BLOCK_ROWS = 2048;

    private final QueryPlanner planner;
    private final Snapshot snapshot;
    private final StatementSources sources;
    private final Analyzer.Result analyzed;
    private final Analyzer.Result result;
    private final @Nullable QueryRewriter rewriter;

    public SelectPlan(QueryPlanner planner, Snapshot snapshot, Query query) {
        this(planner, snapshot, query, StatementSources.ofSelect(planner, snapshot));
    }

    /** A plan that is only looked at, and so may be one that would read too much. */
    static SelectPlan toExplain(QueryPlanner planner, Snapshot snapshot, Query query) {
        return new SelectPlan(
                planner,
                snapshot,
                query,
                StatementSources.ofSelect(planner, snapshot).unlimited());
    }

    private SelectPlan(QueryPlanner planner, Snapshot snapshot, Query query, StatementSources sources) {
        this.planner = planner;
        this.snapshot = snapshot;
        this.sources = sources;
        Analyzer analyzer = sources.analyzer();
        analyzed = analyzer.result(query);
        // A plain view, or a managed one that is read Live, may name the tables for the query.
        boolean readsTables = reads().anyMatch(read -> read.route() == ViewRead.Route.LIVE)
                || analyzer.named().stream()
                        .anyMatch(name ->
                                snapshot.schema().find(name, ManagedView.class).isEmpty());
        Settings settings = planner.environment().settings().with(query.last().settings());
        rewriter = readsTables && planner.notes().takesShortcuts() && settings.get(QuerySettings.VIEW_REWRITE)
                ? new QueryRewriter(
                        snapshot, planner.queries().compiler(), sources, settings.get(QuerySettings.VIEW_READ_MODE))
                : null;
        result = new Analyzer.Result(
                rewritten(analyzed.rows()), analyzed.totals() == null ? null : rewritten(analyzed.totals()));
    }

    /** Gives the rows to the sink if the query reads views, and the memory engine can run it. */
    public boolean answerFromMemory(ResultLimit limit, ResultSink sink, Runnable onStart) {
        if (!readsViews()) {
            return false;
        }
        MemoryRead.Answer answer;
        try {
            answer = inMemory(limit, null);
        } catch (Declined declined) {
            return false;
        }
        limit.check(answer.rows().size());
        snapshot.cancellation().check();
        planner.queries().counters().add(Counters.Event.MEMORY_QUERY, 1);
        onStart.run();
        sink.start(Plans.fields(result.rows()));
        List<Type> types = Plans.types(result.rows());
        for (int first = 0; first < answer.rows().size(); first += MAX_BLOCK_ROWS) {
            sink.write(BlockConversion.toBlock(
                    answer.rows(), types, first, Math.min(answer.rows().size(), first + MAX_BLOCK_ROWS)));
        }
        Batch totals = answer.totals();
        if (totals != null && totals.size() > 0) {
            sink.totals(
                    BlockConversion.toBlock(totals, Plans.types(requireNonNull(result.totals())), 0, totals.size()));
        }
        sink.finish();
        return true;
    }

    boolean readsViews() {
        return !sources.stages().isEmpty();
    }

    MemoryRead.Answer inMemory(ResultLimit limit, @Nullable Meter meter) {
        return memory().run(new Analyzer.Result(limit.on(result.rows()), result.totals()), meter);
    }

    /** The name in DuckDB of what a scan stands for. */
    String storedName(String table) {
        StatementSources.StageUse use = sources.stages().get(table);
        return use == null ? table : use.table();
    }

    /** Whether the reader may select every row and column of all that the query reads, and so may learn how many rows each step has. */
    boolean showsAllRows() {
        Authority reader = planner.authority();
        Stream<Definition> scanned =
                Plans.scans(analyzed.rows()).stream().flatMap(scan -> snapshot.schema().find(scan.tableId()).stream());
        return !planner.notes().isShielded()
                && !sources.hasNarrowedRows()
                && Plans.nodes(analyzed.rows()).stream().noneMatch(Plans::isFence)
                && scanned.allMatch(each -> reader.seesAllOf(each.name().place()));
    }

    /** Only running the query tells whether the memory engine can, so EXPLAIN does. */
    private String engine() {
        try {
            return inMemory(new ResultLimit(0, 0, false), null).engine();
        } catch (Declined declined) {
            return "DuckDB (not memory, as " + declined.reason() + ")";
        }
    }

    /** The plans for DuckDB. This works out the pending changes of the views that are read Hybrid. */
    Analyzer.Result bound() {
        return new Analyzer.Result(
                sources.bind(result.rows()), result.totals() == null ? null : sources.bind(result.totals()));
    }

    /** The bound plans, fitted to their tables and to the memory that there is. This may count some of their rows. */
    public Analyzer.Result toRun() {
        return new Analyzer.Result(tuned(result.rows()), result.totals() == null ? null : tuned(result.totals()));
    }

    private MemoryRead memory() {
        return new MemoryRead(snapshot, sources, planner.queries().residents());
    }

    private Plan tuned(Plan plan) {
        Plan bound = sources.bind(GroupsInMemory.of(plan, memory()));
        return snapshot.transaction()
                .tuned(
                        bound,
                        scan -> scan.tableId() == Plan.Scan.UNVERSIONED
                                ? 0
                                : snapshot.state().version(scan.tableId()).rows());
    }

    ReadRows readRows() {
        return new ReadRows(snapshot, bound().rows(), sources);
    }

    private Plan rewritten(Plan plan) {
        if (rewriter == null) {
            return plan;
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
        return rewritten;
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
    List<String> explain(Predicate<QualifiedName> isShown, PlanOutline outline) {
        // How the query fares in memory depends on the rows that a view leaves out, and would tell the reader of them.
        List<String> engine =
                sources.stages().isEmpty() || planner.notes().isShielded() ? List.of() : List.of("Engine: " + engine());
        Plan rows = sources.bind(result.rows());
        return Lists.concat(Lists.concat(describeViews(isShown), engine), outline.lines(rows));
    }

    List<String> describeViews(Predicate<QualifiedName> isShown) {
        return Stream.concat(
                        reads().filter(read -> isShown.test(read.view().view().name()))
                                .map(ViewRead::describe),
                        rewriter == null ? Stream.empty() : rewriter.describe(isShown, showsAllRows()).stream())
                .distinct()
                .toList();
    }
}
