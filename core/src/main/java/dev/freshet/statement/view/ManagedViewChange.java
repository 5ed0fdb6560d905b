package dev.freshet.statement.view;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.StoredQuery;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Maps;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Name;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.ddl.ViewsAbove;
import dev.freshet.storage.commit.Write;
import dev.freshet.stream.StreamTransfer;
import dev.freshet.view.managed.CompiledView;
import dev.freshet.view.managed.Refresher;
import dev.freshet.view.managed.StageTransfer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Gives a managed view another definition in one commit. It keeps its id, and so its name's grants. Its stages and those of the
 * views above it are kept where they still hold, and streams on any of them get the net change.
 *
 * @param newSources are the names that the new query reads
 */
record ManagedViewChange(Caller caller, QueryPlanner planner, Reply reply, Name name, Set<QualifiedName> newSources) {
    private enum Attempt {
        /** Stages that all stay as they are may lag, so this is tried first. */
        AS_STORED,
        AFTER_REFRESH,
        /** The old query may be the very thing that fails. */
        WITHOUT_REFRESH
    }

    void run(BiFunction<Write, ManagedView, ManagedView> change) {

        for (Attempt attempt : Attempt.values()) {
            try (Write write = caller.write(this::locks)) {
                if ((attempt != Attempt.AFTER_REFRESH || refreshes(write))
                        && changes(write, change, attempt == Attempt.AS_STORED)) {
                    write.commit();
                    return;
                }
            }
        }
    }

    private ManagedView managed(Schema schema) {
        return AlterViewHandler.managed(caller, schema, name);
    }

    /** The view, and then the managed views above it, each after those that it reads. */
    private List<ManagedView> affected(Schema schema) {
        ManagedView view = managed(schema);
        return Stream.concat(Stream.of(view), ViewsAbove.of(schema, List.of(view.name())).stream())
                .flatMap(each -> each instanceof ManagedView managed ? Stream.of(managed) : Stream.empty())
                .toList();
    }

    /** A stage is built from the stages of the views below, so those may have to be refreshed. */
    private List<Definition> locks(Schema schema) {
        List<Definition> locks =
                new ArrayList<>(ViewsAbove.of(schema, List.of(managed(schema).name())));
        for (ManagedView view : affected(schema)) {
            locks.addAll(Refresher.locks(schema, view));
            locks.addAll(schema.streamsOn(view.name()));
            view.innerTable().flatMap(schema::find).ifPresent(locks::add);
        }
        newSources.stream()
                .flatMap(each -> schema.find(each).stream())
                .flatMap(each -> schema.under(each).stream())
                .filter(ManagedView.class::isInstance)
                .forEach(locks::add);
        return locks;
    }

    private boolean refreshes(Write write) {
        try {
            new Refresher(write.store(), planner.queries().compiler(), QuerySettings.RefreshMode.INCREMENTAL)
                    .refreshWithin(write, managed(write.schema()));
            return true;
        } catch (QueryException failure) {
            caller.cancellation().check();
            return false;
        }
    }

    /** Returns false if the view should be refreshed first. */
    private boolean changes(Write write, BiFunction<Write, ManagedView, ManagedView> change, boolean mayStartAgain) {
        State before = write.state();
        ManagedView old = managed(before.schema());
        List<QualifiedName> names = List.of(old.name());
        Map<Long, CompiledView> compiled = new LinkedHashMap<>();
        affected(before.schema())
                .forEach(view -> compiledIfSound(write, view).ifPresent(each -> compiled.put(view.id(), each)));
        List<StreamDefinition> streams = affected(before.schema()).stream()
                .flatMap(view -> before.schema().streamsOn(view.name()).stream())
                .filter(stream -> planner.streams(write).fault(stream).isEmpty())
                .toList();
        ViewsAbove above = new ViewsAbove(planner, reply, write);
        Runnable requireUnbroken = above.watch(names);

        ManagedView changed = change.apply(write, old);
        write.change(state -> state.with(changed));
        hideNewColumns(write, old, changed);
        above.arrangeHistory(names, HAVE_DEPENDENT_OBJECTS);
        AlterViewHandler.check(planner, write, managed(write.schema()));
        above.requireReadable(names, HAVE_DEPENDENT_OBJECTS);

        Set<Long> inPlace = new HashSet<>();
        List<Runnable> steps = new ArrayList<>();
        for (CompiledView was : compiled.values()) {
            CompiledView now =
                    planner.compile((ManagedView) write.schema().find(was.id()).orElseThrow(), write);
            StageTransfer stages = new StageTransfer(was, before, now);
            boolean stays = stages.isInPlace()
                    && now.fromTheBottom().stream()
                            .map(CompiledView::id)
                            .allMatch(id -> id == now.id() || inPlace.contains(id) || !compiled.containsKey(id));
            boolean reuses = !stays && was.id() == old.id() && stages.savesWork();
            if (reuses && !stages.isCurrent() && mayStartAgain) {
                return false;
            }
            List<StreamTransfer> transfers = stays && stages.keepsResult()
                    ? List.of()
                    : streams.stream()
                            .filter(stream -> stream.source().equals(now.view().name()))
                            .map(stream -> new StreamTransfer(write, stream, was, before, now))
                            .toList();
            if (stays) {
                inPlace.add(now.id());
                steps.add(() -> stages.adopt(write));
            } else if ((reuses && stages.isCurrent()) || !transfers.isEmpty()) {
                steps.add(() -> {
                    now.below().forEach(below -> planner.refresher().refreshWithin(write, (ManagedView) below.view()));
                    stages.rewrite(write, was.id() == old.id());
                });
            }
            transfers.forEach(transfer -> steps.add(() -> transfer.finish(now)));
        }
        planner.shield(write.schema(), old.name());
        steps.forEach(Runnable::run);
        requireUnbroken.run();
        return true;
    }

    private Optional<CompiledView> compiledIfSound(Write write, ManagedView view) {
        try {
            return Optional.of(planner.compile(view, write));
        } catch (QueryException broken) {
            return Optional.empty();
        }
    }

    /** As with a table, a column that the view gains must not enter a {@code *} or shadow a name in the views above it. */
    private static void hideNewColumns(Write write, ManagedView old, ManagedView changed) {
        for (ViewDefinition reader : old.columnNames().containsAll(changed.columnNames())
                ? List.<ViewDefinition>of()
                : write.schema().all(ViewDefinition.class)) {
            StoredQuery query = reader.query();
            if (reader.id() != old.id()
                    && query.sources().contains(old.name())
                    && !query.knownColumns().containsKey(old.id())) {
                write.change(state -> state.with(reader.withQuery(query.withSources(
                        query.sources(), Maps.with(query.knownColumns(), old.id(), old.columnNames())))));
            }
        }
    }
}
