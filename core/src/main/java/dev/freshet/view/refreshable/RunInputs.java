package dev.freshet.view.refreshable;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.RefreshableView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.collect.Lists;
import dev.freshet.connector.RemoteKind;
import dev.freshet.connector.RemoteTarget;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.RefreshClause;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.VersionedSources;
import dev.freshet.view.managed.ViewCompiler;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a refreshable view starts from.
 *
 * @param definitions are the view, its target and all that its query reads
 * @param compiled is null unless the query depends on versioned tables alone
 * @param versions are those of the tables, before the run writes
 * @param remote is there if another system stores the target
 */
record RunInputs(
        RefreshableView view,
        TableDefinition target,
        List<Definition> definitions,
        @Nullable CompiledView compiled,
        String fingerprint,
        String meaning,
        SortedMap<Long, TableVersion> versions,
        @Nullable RunResult last,
        boolean hasSteadyDefaults,
        @Nullable RemoteTarget remote) {
    static RunInputs of(Snapshot snapshot, ViewCompiler compiler, RefreshableView view) {
        RemoteKind.lookAt(
                snapshot,
                Lists.concat(
                        snapshot.schema().underQuery(view),
                        List.of(snapshot.schema().writable(view.name()))));
        TableDefinition target = snapshot.schema().writable(view.name());
        TrailingWindow.requireLocal(view, target);
        List<Definition> read = snapshot.schema().underQuery(view);
        SortedMap<Long, TableVersion> versions = new TreeMap<>();
        read.stream()
                .filter(TableDefinition.class::isInstance)
                .forEach(table -> versions.put(table.id(), snapshot.state().version(table.id())));
        List<Definition> definitions = Lists.concat(read, List.of(target));
        // Of the view itself only the query counts, so that a new schedule repeats no work.
        String text = SqlText.of(view.query().syntax())
                + view.query().settings()
                + view.refresh().lookback()
                + definitions.stream()
                        .skip(1)
                        .map(each -> each.id() + SqlText.of(each.syntax()))
                        .collect(joining("\n"));

        CompiledView compiled =
                view.refresh().mode() == RefreshClause.Mode.APPEND ? null : repeatable(snapshot, compiler, view);
        return new RunInputs(
                view,
                target,
                definitions,
                compiled,
                StoredForms.digest(text),
                RunMeaning.of(snapshot.schema(), view, target.id()),
                versions,
                snapshot.state().runs(view.id()).result(),
                hasSteadyDefaults(VersionedSources.analyzer(snapshot), view, target),
                target.isRemote() ? RemoteKind.of(target).target(snapshot, view, target) : null);
    }

    /** Whatever is really wrong with the query, running it will tell. */
    private static @Nullable CompiledView repeatable(Snapshot snapshot, ViewCompiler compiler, RefreshableView view) {
        try {
            CompiledView compiled = compiler.compile(view, snapshot);
            return compiled.usesClock() ? null : compiled;
        } catch (QueryException unrepeatable) {
            return null;
        }
    }

    List<TableDefinition> tables() {
        return definitions.stream()
                .filter(each -> versions.containsKey(each.id()))
                .distinct()
                .map(TableDefinition.class::cast)
                .toList();
    }

    boolean replaces() {
        return view.replaces();
    }

    boolean readsItsTarget() {
        return versions.containsKey(target.id());
    }

    /** How far APPEND INCREMENTAL has read. A new table under the old name starts from zero. */
    TableVersion cursor(TableDefinition source) {
        TableVersion cursor = cursors().getOrDefault(source.id(), TableVersion.NEW);
        if (cursor.version() > requireNonNull(versions.get(source.id())).version()) {
            throw RemoteTarget.ahead(target);
        }
        return cursor;
    }

    private Map<Long, TableVersion> cursors() {
        return remote != null ? remote.cursors() : last == null ? Map.of() : last.cursors();
    }

    /** An earlier source keeps its cursor, as EXCHANGE, UNDROP or MODIFY QUERY may bring it back. */
    SortedMap<Long, TableVersion> advancedCursors(State state) {
        SortedMap<Long, TableVersion> cursors = new TreeMap<>(cursors());
        cursors.keySet()
                .removeIf(id ->
                        !state.versions().containsKey(id) && !state.dropped().containsKey(id));
        if (view.appendsIncrementally()) {
            long source = IncrementalSource.of(view, state.schema()).id();
            cursors.put(source, requireNonNull(versions.get(source)));
        }
        return cursors;
    }

    /** Returns what must stay as it is for the next run to have nothing to do either. Others may write to the target of an APPEND. */
    Unchanged unchanged(State state) {
        Map<Long, TableVersion> watched = new TreeMap<>(versions);
        if (replaces()) {
            watched.put(target.id(), state.version(target.id()));
        }
        return new Unchanged(definitions, watched);
    }

    /** An aggregate without keys gives a row even then. */
    boolean givesNothingForNothing() {
        return compiled != null
                && Plans.nodes(compiled.staged().definition()).stream()
                        .noneMatch(node -> node instanceof Plan.Aggregate totals
                                && totals.keys().isEmpty());
    }

    long sourceRows() {
        return versions.values().stream().mapToLong(TableVersion::rows).sum();
    }

    /** Whether the target's other columns would be filled as they were before. */
    private static boolean hasSteadyDefaults(Analyzer analyzer, RefreshableView view, TableDefinition target) {
        Scope scope = analyzer.scope(target, target.scan());
        return target.storedColumns().stream()
                .filter(column -> !view.query().columns().contains(column.name()))
                .flatMap(column -> Stream.ofNullable(column.declaration().expression()))
                .allMatch(value -> Expressions.dependsOnRowAlone(analyzer.scalar(value, scope)));
    }

    /** Gates may look at the clock or at the last result, so they are checked at every run. So are remote tables. */
    boolean canIdle() {
        return compiled != null
                && definitions.stream().noneMatch(each -> each instanceof TableDefinition table && table.isRemote())
                && view.expectations().isEmpty()
                && (replaces() ? hasSteadyDefaults : givesNothingForNothing());
    }

    RunResult result(Write write, RunOutcome outcome) {
        TableVersion now = write.state().version(target.id());
        long changed = last == null
                ? sourceRows()
                : versions.entrySet().stream()
                        .mapToLong(table -> table.getValue()
                                .changesSince(last.sources().getOrDefault(table.getKey(), TableVersion.NEW)))
                        .sum();
        return new RunResult(
                last == null ? 1 : last.version() + 1,
                write.now(),
                fingerprint,
                meaning,
                versions,
                advancedCursors(write.state()),
                target.id(),
                now.version(),
                replaces() ? now.rows() : outcome.writtenRows(),
                outcome.readRows(),
                outcome.writtenRows(),
                changed,
                outcome.lateRows());
    }
}
