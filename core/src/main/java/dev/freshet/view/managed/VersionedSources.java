package dev.freshet.view.managed;

import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;

import dev.freshet.access.Authority;
import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.Sources;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.LoadStatus;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.connector.RemoteKind;
import dev.freshet.context.Cluster;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.incremental.Stage;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Lets the analyzer read only what has versions.
 *
 * @param views gives a managed view's rows, or nothing if it is to stand for its query
 */
public record VersionedSources(Snapshot snapshot, Function<ManagedView, Optional<Plan>> views) implements Sources {
    private static final String UNLOADED = "unloaded_";

    static final String POINTER =
            " A managed view must equal its query at any time. Use a plain view, or a schedule (REFRESH EVERY)";

    public VersionedSources(Snapshot snapshot) {
        this(snapshot, view -> Optional.empty());
    }

    /** An analyzer for the system's own plans, in which every view stands for its query. */
    public static Analyzer analyzer(Snapshot snapshot) {
        return new Analyzer(snapshot.schema(), Environment.INTERNAL, new VersionedSources(snapshot));
    }

    @Override
    public Optional<Plan> managedView(ManagedView view, Settings settings) {
        return views.apply(view);
    }

    @Override
    public Optional<Plan> systemTable(String name, Authority reader) {
        throw unversioned("system." + name);
    }

    /** A table's ALIAS columns are analyzed even if no query uses them, so only the use of the rows may fail. */
    @Override
    public Plan loaded(DictionaryView view, Plan stored) {
        if (LoadStatus.of(snapshot.state(), view).hasRows()) {
            return stored;
        }
        Plan.Scan absent = Stage.scanOf(Plan.Scan.UNVERSIONED, UNLOADED + view.id(), stored.columns());
        snapshot.transaction().virtualTables().put(absent, () -> {
            throw notLoaded(view);
        });
        return absent;
    }

    /** Fails if the plan uses a dictionary that has no rows yet. */
    static void requireLoaded(Plan plan, Schema schema) {
        Set<String> scanned = Plans.scans(plan).stream().map(Plan.Scan::table).collect(Collectors.toSet());
        for (DictionaryView view : schema.all(DictionaryView.class)) {
            if (scanned.contains(UNLOADED + view.id())) {
                throw notLoaded(view);
            }
        }
    }

    private static QueryException notLoaded(DictionaryView view) {
        return new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "The dictionary %s could not be loaded yet. SYSTEM RELOAD DICTIONARY tries again, and gives the reason"
                        .formatted(view.name()));
    }

    @Override
    public void listsTables() {
        throw new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "A view cannot follow which tables merge() finds. Create a table with ENGINE = Merge");
    }

    @Override
    public Cluster cluster() {
        return snapshot.store().part(Cluster.class);
    }

    @Override
    public TableDefinition current(TableDefinition table) {
        return RemoteKind.current(snapshot, table);
    }

    @Override
    public Plan remoteFunction(TableEngine engine) {
        throw new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "Changes are tracked for tables, not table functions. Create a table with ENGINE = " + engine);
    }

    @Override
    public @Nullable Object evaluate(Expression expression) {
        if (!Expressions.dependsOnRowAlone(expression)) {
            throw new QueryException(
                    QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                    "A subquery or the clock cannot stand where a constant is needed." + POINTER);
        }
        return snapshot.transaction().evaluate(expression);
    }

    private static QueryException unversioned(String source) {
        return new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW, "Changes to " + source + " cannot be tracked." + POINTER);
    }
}
