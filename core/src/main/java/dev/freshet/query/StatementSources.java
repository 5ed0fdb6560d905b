package dev.freshet.query;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Sources;
import dev.freshet.analyze.data.DataRequest;
import dev.freshet.analyze.data.DataSources;
import dev.freshet.analyze.data.SourceCall;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.LoadStatus;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableKinds;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.connector.QueueKind;
import dev.freshet.connector.RemoteKind;
import dev.freshet.context.Cluster;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.VirtualTables;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.error.QueryException;
import dev.freshet.format.Formats;
import dev.freshet.incremental.Stage;
import dev.freshet.mirror.MirroredTables;
import dev.freshet.mirror.SingleReads;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.MatchContext;
import dev.freshet.sql.tree.ExplainOptions;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.ViewRead;
import dev.freshet.view.managed.ViewReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives the analyzer views, system tables and files, as one statement's snapshot sees them. A view's pending change, a view
 * that is evaluated once and a queue's messages each become a scan of a virtual table, so the work is done only if and when
 * the plan is bound to be run.
 */
final class StatementSources implements Sources, DataSources, MatchContext {
    /** One use of a managed view. The plan is what stands for it in the query, unless its own query does. */
    record Use(ViewRead read, @Nullable Plan plan) {}

    /** What a scan in the query stands for: the stage with this table, as a read of its view or of one above sees it. */
    record StageUse(ViewRead read, String table) {}

    private final QueryPlanner planner;
    private final ReadNotes notes;
    private final Snapshot snapshot;
    private final ViewReader reader;
    private final SharedViews shared = new SharedViews();
    private final List<Use> uses = new ArrayList<>();
    private final Map<String, StageUse> stages = new HashMap<>();

    private final Set<String> fetched = new HashSet<>();
    private final StatementConstants constants;
    private final VirtualTables deferred;

    /** Whether the plans will not be run. A subquery that stands where a constant is needed is run all the same. */
    private boolean onlyDescribes;

    /** Whether the plans are those of a SELECT, which alone can be answered from memory. */
    private boolean isSelect;

    private boolean isUnlimited;

    /** Whether the plans may have steps that take rows away which their reader must not see, as those of a system table do. */
    private boolean hasNarrowedRows;

    /** A plain view over system.columns would otherwise describe itself without end. */
    private boolean isListingColumns;

    /** Whether the analysis checks no rights, and so must not reach the rows, the hosts and the files that need one. */
    private boolean isUnchecked;

    StatementSources(QueryPlanner planner, Snapshot snapshot, VirtualTables deferred) {
        this.planner = planner;
        this.notes = planner.notes();
        this.snapshot = snapshot;
        this.deferred = deferred;
        constants = new StatementConstants(snapshot);
        reader = new ViewReader(snapshot, planner.environment().now());
    }

    /** Sources for plans of which only the names and the types are needed. */
    static StatementSources describing(QueryPlanner planner, Snapshot snapshot) {
        StatementSources sources = new StatementSources(planner, snapshot, new VirtualTables());
        sources.onlyDescribes = true;
        return sources;
    }

    /** Virtual tables of its own keep a SELECT in memory from needing a transaction, and leave the transaction fit for reuse. */
    static StatementSources ofSelect(QueryPlanner planner, Snapshot snapshot) {
        StatementSources sources = new StatementSources(planner, snapshot, new VirtualTables());
        sources.isSelect = true;
        return sources;
    }

    /** Lifts the limits on what the plans may read. */
    StatementSources unlimited() {
        isUnlimited = true;
        return this;
    }

    Analyzer analyzer() {
        return new Analyzer(snapshot.schema(), planner.environment(), this, planner.authority());
    }

    /** The stages that the plans scan, by the names under which they do. */
    Map<String, StageUse> stages() {
        return stages;
    }

    ViewRead choose(CompiledView view, QuerySettings.ReadMode mode) {

        return isSelect
                ? planner.queries().residents().choose(view, snapshot.state(), mode)
                : ViewRead.choose(view, snapshot.state(), mode);
    }

    List<Use> uses() {
        return uses;
    }

    @Override
    public Optional<Expression.Literal> valueOf(Expression constant) {
        return constants.evaluate(constant);
    }

    @Override
    public Instant now() {
        return planner.environment().now();
    }

    @Override
    public Plan fetched(Plan rows) {
        Plan.Scan scan = Stage.scanOf(Plan.Scan.UNVERSIONED, notes.newVirtualTable(), rows.columns());
        deferred.put(scan, () -> rows);
        fetched.add(scan.table());
        return scan;
    }

    boolean hasNarrowedRows() {
        return hasNarrowedRows;
    }

    boolean isFetched(Plan.Scan scan) {
        return fetched.contains(scan.table());
    }

    /** Keeps the view from counting as unread. */
    void noteUse(long viewId) {
        notes.reads().addView(viewId);
    }

    @Override
    public Optional<Plan> managedView(ManagedView definition, Settings settings) {
        if (isListingColumns) {
            return Optional.empty();
        }
        noteUse(definition.id());
        requireCurrent(definition);
        CompiledView view = planner.compile(definition, snapshot);
        if (onlyDescribes) {
            return Optional.of(Plans.replaceScans(
                    reader.timed(view, view.staged().result()),
                    scan -> isStage(scan) ? withPendingChange(view, scan) : scan));
        }
        ViewRead read = choose(view, settings.get(QuerySettings.VIEW_READ_MODE));
        Plan plan = null;
        if (read.route() == ViewRead.Route.HYBRID ? notes.takesShortcuts() : read.route() != ViewRead.Route.LIVE) {
            plan = onStages(read, reader.timed(view, view.staged().result()));
        }
        uses.add(new Use(read, plan));
        return Optional.ofNullable(plan);
    }

    /** A plan on the view's stages, as the read sees them. This runs nothing, and leaves a query's own uses of the clock alone. */
    Plan onStages(ViewRead read, Plan plan) {
        if (read.route() == ViewRead.Route.HYBRID) {
            notes.noteShortcut();
            return Plans.replaceScans(plan, scan -> {
                if (!isStage(scan)) {
                    return scan;
                }
                Plan.Scan standIn = withPendingChange(read.view(), scan);
                stages.put(standIn.table(), new StageUse(read, scan.table()));
                return standIn;
            });
        }
        for (Plan.Scan scan : Plans.scans(plan)) {
            // A stale read of a stage is never answered from memory, even beside a Fresh one of the same.
            if (isStage(scan) && (read.route() == ViewRead.Route.STORED || !stages.containsKey(scan.table()))) {
                stages.put(scan.table(), new StageUse(read, scan.table()));
            }
        }
        return plan;
    }

    private boolean isStage(Plan.Scan scan) {
        return !isFetched(scan) && !(snapshot.schema().find(scan.tableId()).orElse(null) instanceof TableDefinition);
    }

    private Plan.Scan withPendingChange(CompiledView view, Plan.Scan stage) {
        Plan.Scan standIn = stage.from(notes.newVirtualTable());
        deferred.put(standIn.table(), (scan, conditions) -> {
            Plan rows = reader.after(view, new Plan.Scan(stage.tableId(), stage.table(), scan.stored()));
            // The change reads the view's tables, which a reader's conditions must not reach.
            return notes.isShielded() ? Plans.fenced(rows) : rows;
        });
        return standIn;
    }

    @Override
    public Plan inlined(ViewDefinition view, Settings settings, Supplier<Plan> query) {
        return !notes.sharesViews()
                ? query.get()
                : shared.read(view, settings, snapshot.state(), query, this::evaluatedOnce);
    }

    /** The rows from a temporary table, in their order if they have one. */
    private Plan evaluatedOnce(Plan rows) {
        if (onlyDescribes) {
            return rows;
        }
        notes.noteSharedView();
        Column place = new Column("place", Types.INT64);
        boolean isOrdered = Plans.isOrdered(rows);
        Plan stored = isOrdered ? new Plan.Arrival(rows, place) : rows;
        Plan scan = defer(stored.columns(), () -> snapshot.transaction().materialize(bind(stored)));
        return isOrdered ? Plans.select(Plans.sort(scan, List.of(place)), rows.columns()) : scan;
    }

    @Override
    public Plan pendingMessages(TableDefinition table, Settings settings) {
        return defer(
                table.scan().columns(),
                () -> ((QueueKind) table.kind())
                        .pending(snapshot, table, settings, planner.inputs().scratchFile()));
    }

    /** Until a load has succeeded, each statement asks the source itself, and so never takes its keys to be missing. */
    @Override
    public Plan loaded(DictionaryView view, Plan stored) {
        if (LoadStatus.of(snapshot.state(), view).hasRows()) {
            return stored;
        }
        return defer(
                stored.columns(),
                () -> planner.queries()
                        .lend(
                                planner.environment()
                                        .with(
                                                QuerySettings.DEFAULTS,
                                                view.query().database()),
                                snapshot.cancellation(),
                                analyzerOf -> snapshot.transaction()
                                        .materialize(analyzerOf.apply(snapshot).fetched(view))));
    }

    @Override
    public Plan recursion(Plan first, UnaryOperator<Plan> step, long maxDepth) {
        return defer(
                first.columns(),
                () -> Recursion.run(snapshot.transaction(), bind(first), rows -> bind(step.apply(rows)), maxDepth));
    }

    @Override
    public Plan explanation(Statement.Explain explain) {
        if (onlyDescribes && explain.options().kind() == ExplainOptions.Kind.ANALYZE) {
            return Rows.lines("explain", Stream.empty());
        }
        return Explanations.of(planner, snapshot, explain.query(), explain.options());
    }

    @Override
    public void checkReading(Plan query, Settings settings) {
        if (!onlyDescribes) {
            notes.reads().add(query, snapshot.state(), planner.authority());
        }
        if (!onlyDescribes && !isUnlimited && ReadRows.areLimited(settings)) {
            new ReadRows(snapshot, snapshot.transaction().virtualTables().bind(bind(query)), this).check(settings);
        }
    }

    /** A scan whose rows are asked of the supplier once, when a plan that has it is first bound. */
    private Plan defer(List<Column> columns, Supplier<Plan> supplier) {
        if (onlyDescribes) {
            return Plans.empty(columns);
        }
        Plan.Scan scan = Stage.scanOf(Plan.Scan.UNVERSIONED, notes.newVirtualTable(), columns);
        List<Plan> known = new ArrayList<>(1);
        deferred.put(scan, () -> {
            if (known.isEmpty()) {
                known.add(supplier.get());
            }
            return known.get(0);
        });
        return scan;
    }

    /** Does the deferred work, and returns the plan with its results in place of the virtual tables. */
    Plan bind(Plan plan) {
        return deferred.bind(plan);
    }

    @Override
    public Optional<Plan> systemTable(String name, Authority user) {
        hasNarrowedRows |= !user.hasAll();
        return planner.queries()
                .systemTables()
                .find(
                        name,
                        new SystemCatalog.Request(
                                snapshot, user, planner.environment().settings(), this::columnsOf));
    }

    private List<Field> columnsOf(Definition view) {
        if (isListingColumns) {
            return List.of();
        }
        StatementSources listing = describing(planner, snapshot);
        listing.isListingColumns = true;
        try {
            return Plans.fields(listing.uncheckedAnalyzer().relation(view.name()));
        } catch (QueryException failure) {
            if (failure.code() != ACCESS_DENIED) {
                throw failure;
            }
            listing.isUnchecked = false;
            return Plans.fields(listing.analyzer().relation(view.name()));
        }
    }

    /** An analyzer for the columns of views. It fails with ACCESS_DENIED where it would need a grant to infer them. */
    Analyzer uncheckedAnalyzer() {
        isUnchecked = true;
        return analyzer().unchecked();
    }

    @Override
    public Optional<UserFunction> function(String name) {
        return snapshot.state().function(name);
    }

    @Override
    public Cluster cluster() {
        return snapshot.store().part(Cluster.class);
    }

    @Override
    public Plan data(DataRequest request, Settings settings) {
        if (!(isUnchecked || isListingColumns) || !needsGrant(request.origin())) {
            return planner.inputs().read(request, settings, snapshot.transaction(), analyzer());
        }
        if (DataRequest.isAuto(request.structure())) {
            throw new QueryException(ACCESS_DENIED, "The columns cannot be inferred without reading the data");
        }
        return planner.inputs().withoutRows(request, settings, snapshot.transaction(), analyzer());
    }

    /** The reader's grant does not do for a host, since the view's author chose what the request tells that host. */
    private boolean needsGrant(DataRequest.Origin origin) {
        return origin instanceof DataRequest.Local
                ? !planner.authority().has(Privilege.FILE, Place.EVERYWHERE)
                : origin instanceof DataRequest.Web || origin instanceof DataRequest.Bucket;
    }

    @Override
    public boolean isFormat(String name) {
        return Formats.exists(name);
    }

    @Override
    public TableDefinition current(TableDefinition table) {
        requireCurrent(table);
        return isListingColumns ? table : RemoteKind.current(snapshot, table);
    }

    private void requireCurrent(Definition read) {
        if (!onlyDescribes) {
            MirroredTables.requireCurrent(snapshot.state(), read, planner.authority());
        }
    }

    @Override
    public Plan sourceTable(SourceCall call) {
        if (isUnchecked || isListingColumns) {
            throw new QueryException(ACCESS_DENIED, "The columns cannot be inferred without reading the data");
        }
        return SingleReads.of(snapshot, planner.inputs(), call, !onlyDescribes);
    }

    @Override
    public Plan remoteFunction(TableEngine engine) {
        if (isUnchecked || isListingColumns) {
            throw new QueryException(ACCESS_DENIED, "The columns cannot be inferred without reading the data");
        }
        return ((RemoteKind) TableKinds.ofEngine(engine.name())).read(snapshot, engine);
    }

    @Override
    public @Nullable Object evaluate(Expression expression) {
        // A constant can decide a column's type, which would then show a value of the table.
        if (isUnchecked && Plans.subqueries(expression).anyMatch(plan -> Plans.has(plan, Plan.Scan.class))) {
            throw new QueryException(ACCESS_DENIED, "The columns cannot be inferred without reading a table");
        }
        return snapshot.transaction().evaluate(Expressions.mapSubqueries(expression, this::bind));
    }

    @Override
    public void checkCancelled() {
        snapshot.cancellation().check();
    }

    @Override
    public Plan texts(List<String> values) {
        try (BlockSpool spool = new BlockSpool(planner.inputs().scratchFile(), List.of(Types.STRING))) {
            for (String value : values) {
                spool.writer().setBytes(0, ByteStrings.bytes(value));
                spool.writer().endRow();
            }
            return spool.finish();
        }
    }

    /** A consumer moves the offset before it runs its plan, so a stream's change cannot wait to be bound. */
    @Override
    public Plan stream(StreamDefinition stream) {
        hasNarrowedRows |= !planner.authority().seesAllOf(stream.source().place());
        snapshot.schema().find(stream.source()).ifPresent(this::requireCurrent);
        planner.shield(snapshot.schema(), stream.source());
        return planner.streams(snapshot).read(stream, notes.givesReceipt(stream));
    }

    @Override
    public void limited(Plan before, Plan after) {
        if (!onlyDescribes) {
            notes.noteLimit(snapshot, before, after);
        }
    }

    @Override
    public void shielded(ViewDefinition view) {
        notes.shield(view.name());
    }
}
