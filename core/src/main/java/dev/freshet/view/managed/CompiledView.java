package dev.freshet.view.managed;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static java.util.stream.Collectors.joining;

import dev.freshet.access.Accounts;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableVersion;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Setting;
import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.incremental.Stage;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Fingerprint;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.rewrite.Outline;
import dev.freshet.storage.commit.StoredForms;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A managed view as one schema defines it. */
public final class CompiledView {
    private final RefreshingView view;
    private final Plan query;
    private final StagedView staged;
    private final List<CompiledView> below;
    private final List<Expression> order;
    private final List<Definition> definitions;
    private final Accounts policies;
    private final SortedMap<Long, QualifiedName> sources = new TreeMap<>();
    private final Set<Long> identified;
    private final List<Stage> exposed;
    private final boolean usesClock;
    private final boolean readsOnlyChanges;
    private final String fingerprint;
    private final @Nullable Outline outline;

    /** The last schema in which it was found valid. It is weak, as a schema may be large. */
    private volatile WeakReference<Schema> validIn = new WeakReference<>(null);

    private final PastRuns reads = PastRuns.ofReads();
    private final PastRuns refreshes = PastRuns.ofRefreshes();

    /**
     * @param named are the managed views that the query reads, directly or not
     * @param order is that of the exposed stage's rows, or empty for its own
     * @param schema has the view, all that it names and the row policies. While those stand, this stays valid
     */
    CompiledView(
            RefreshingView view,
            Plan query,
            StagedView staged,
            Collection<CompiledView> named,
            List<Expression> order,
            Schema schema) {
        this.view = view;
        this.query = query;
        this.staged = staged;
        this.order = order;
        this.definitions = schema.underQuery(view);
        this.policies = schema.policies();
        Set<Long> scanned = Stream.concat(staged.stages().stream().map(Stage::build), Stream.of(staged.result()))
                .flatMap(plan -> Plans.scans(plan).stream())
                .map(Plan.Scan::tableId)
                .filter(id -> id != view.id())
                .collect(Collectors.toSet());
        definitions.stream()
                .filter(each -> scanned.contains(each.id()))
                .forEach(source -> sources.put(source.id(), source.name()));
        if (scanned.stream().anyMatch(id -> id != Plan.Scan.UNVERSIONED && !sources.containsKey(id))) {
            throw new QueryException(
                    QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                    "View %s cannot follow a table that only a row policy, or a column that has changed since, reads"
                            .formatted(view.name()));
        }
        below = named.stream().filter(each -> scanned.contains(each.id())).toList();
        identified = staged.stages().stream()
                .flatMap(stage -> Plans.scans(stage.build()).stream())
                .filter(HiddenColumn::identifies)
                .map(Plan.Scan::tableId)
                .collect(Collectors.toSet());
        exposed = staged.exposed();
        usesClock = staged.usesClock();
        outline = Outline.of(staged).orElse(null);
        readsOnlyChanges = staged.readsOnlyChanges();
        // A plan names tables and columns by id, so it changes with a swap, a retyped column or a new planner. The
        // remainder counts too: with another, the stored history would mean other rows to a stream.
        String text = Stream.concat(
                        staged.stages().stream()
                                .map(stage -> stage.scan().columns().stream()
                                                .map(column -> SqlTypes.of(column.type()))
                                                .toList()
                                        + Fingerprint.of(stage.build())
                                        + exposed.contains(stage)),
                        Stream.concat(
                                Stream.of(Fingerprint.of(staged.result())),
                                below.stream().map(CompiledView::fingerprint)))
                .collect(joining(
                        "\n",
                        view.executor() == ObjectSettings.Executor.LOCAL ? "" : Setting.shown(view.executor()),
                        ""));
        fingerprint = StoredForms.digest(text);
    }

    public RefreshingView view() {
        return view;
    }

    public long id() {
        return view.id();
    }

    /** The defining query, on tables and on the stages of the views below. */
    public Plan query() {
        return query;
    }

    public StagedView staged() {
        return staged;
    }

    /** The tables and the managed views that it scans, by id. */
    public SortedMap<Long, QualifiedName> sources() {
        return Collections.unmodifiableSortedMap(sources);
    }

    /** The managed views among the sources. */
    public List<CompiledView> below() {
        return below;
    }

    /** Every managed view under this one, and then this one, each after all that it reads. */
    public List<CompiledView> fromTheBottom() {
        Map<Long, CompiledView> found = new LinkedHashMap<>();
        collect(found);
        return List.copyOf(found.values());
    }

    private void collect(Map<Long, CompiledView> found) {
        if (!found.containsKey(id())) {
            below.forEach(each -> each.collect(found));
            found.put(id(), this);
        }
    }

    public List<Stage> exposed() {
        return exposed;
    }

    /** Whether it tells its rows apart by their places in the files of a remote table, which change when those are rewritten. */
    public boolean knowsRowsByPlace(Schema schema) {
        return knowsRowsOf(schema.remoteTables());
    }

    /** Whether its rows are those of a table in which a merge can add a new row to an older one, or cancel the two. */
    public boolean knowsRowsThatFold(Schema schema) {
        return knowsRowsOf(schema.tables().stream()
                .filter(table ->
                        table.tableEngine().merges() && table.tableEngine().family() != TableEngine.Family.REPLACING)
                .toList());
    }

    private boolean knowsRowsOf(List<TableDefinition> tables) {
        return exposed.stream().anyMatch(stage -> !stage.order().containsAll(stage.identity()))
                && fromTheBottom().stream()
                        .anyMatch(each -> tables.stream().anyMatch(table -> each.identifies(table.id())));
    }

    /** Whether it reads what identifies the table's rows. */
    boolean identifies(long tableId) {
        return identified.contains(tableId);
    }

    public boolean usesClock() {
        return usesClock;
    }

    /** Finds the names of the sources' DuckDB tables, those of removed rows included. */
    Pattern sourceTables() {
        return Pattern.compile(
                sources.keySet().stream().map(String::valueOf).collect(joining("|", "\\b[tv](", ")(_|\\b)")));
    }

    public boolean readsOnlyChanges() {
        return readsOnlyChanges;
    }

    public String fingerprint() {
        return fingerprint;
    }

    List<? extends Expression> order(Stage stage) {
        return !order.isEmpty() && exposed.contains(stage) ? order : stage.order();
    }

    PastRuns reads() {
        return reads;
    }

    PastRuns refreshes() {
        return refreshes;
    }

    public Optional<Outline> outline() {
        return Optional.ofNullable(outline);
    }

    public boolean isValidIn(Schema schema) {
        if (validIn.refersTo(schema)) {
            return true;
        }
        // A Merge table may have found another table, or a row policy another holder.
        boolean isValid =
                schema.holds(view) && definitions.equals(schema.underQuery(view)) && policies.equals(schema.policies());
        if (isValid) {
            validIn = new WeakReference<>(schema);
        }
        return isValid;
    }

    /** The sources' versions in a state. */
    public SortedMap<Long, TableVersion> versions(State state) {
        SortedMap<Long, TableVersion> versions = new TreeMap<>();
        sources.keySet().forEach(id -> versions.put(id, state.version(id)));
        return versions;
    }
}
