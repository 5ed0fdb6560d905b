package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.RefreshingView;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.ObjectSettings;
import dev.freshet.error.QueryException;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.DroppedTables;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.stream.CarriedChanges;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.StageStores;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DROP TABLE and DROP VIEW. */
public record DropHandler(Caller caller, Background background) {

    /** For the given time, UNDROP can bring the objects back. */
    public void run(Statement.Drop drop, Duration undropTime) {
        Function<Schema, Collection<? extends Definition>> named = schema -> drop.names().stream()
                .filter(name ->
                        !drop.ifExists() || schema.find(caller.qualify(name)).isPresent())
                .map(name -> caller.get(schema, name))
                .distinct()
                .toList();
        try (Write write = lock(named)) {
            Collection<? extends Definition> doomed = named.apply(write.schema());
            for (Definition definition : doomed) {
                Creation.requireOrdinaryName(definition.name());
                if (drop.kind() == Statement.Kind.VIEW && !(definition instanceof ViewDefinition)) {
                    throw new QueryException(INCORRECT_QUERY, definition.name() + " is not a view");
                }
                if (drop.kind() == Statement.Kind.DICTIONARY && !(definition instanceof DictionaryView)) {
                    throw new QueryException(INCORRECT_QUERY, definition.name() + " is not a dictionary");
                }
            }
            drop(write, doomed, drop.sync() ? Duration.ZERO : undropTime);
            if (!doomed.isEmpty()) {
                write.commit();
            }
        }
    }

    /** Locks objects that are about to go, without waiting for a background refresh of them to finish. */
    Write lock(Function<Schema, Collection<? extends Definition>> objects) {
        withInnerTables(caller.schema(), objects.apply(caller.schema()))
                .forEach(each -> background.interrupt(each.id()));
        return caller.write(schema -> withInnerTables(schema, objects.apply(schema)));
    }

    public static List<Definition> withInnerTables(Schema schema, Collection<? extends Definition> definitions) {
        return Lists.concat(
                definitions,
                definitions.stream()
                        .flatMap(each -> Stream.concat(
                                innerTable(schema, each).stream(),
                                Stream.concat(Stream.of(each), innerTable(schema, each).stream())
                                        .flatMap(table -> Projections.views(schema, table).stream())))
                        .toList());
    }

    private static Optional<Definition> innerTable(Schema schema, Definition definition) {
        return definition instanceof ViewDefinition view ? view.innerTable().flatMap(schema::find) : Optional.empty();
    }

    static void drop(Write write, Collection<? extends Definition> definitions) {
        requireUnused(write, definitions);
        definitions.forEach(definition -> remove(write, definition));
    }

    /** Drops the objects, and keeps for a time those that can be brought back. On a full disk a DROP must make room at once. */
    void drop(Write write, Collection<? extends Definition> definitions, Duration undropTime) {
        if (undropTime.isZero() || write.store().disk().spareBytes() < 0) {
            drop(write, definitions);
            return;
        }
        requireUnused(write, definitions);
        Schema before = write.schema();
        Set<Definition> owned = definitions.stream()
                .flatMap(each -> innerTable(before, each).stream())
                .collect(Collectors.toSet());
        for (Definition definition : definitions) {
            if (owned.contains(definition)) {
                continue;
            }
            List<Definition> parts = Stream.concat(Stream.of(definition), innerTable(before, definition).stream())
                    .toList();
            if (canComeBack(definition)) {
                putAside(write, parts, undropTime);
            } else {
                remove(write, definition);
            }
        }
    }

    /** A stream would come back without the changes that nobody kept for it, and other systems move on meanwhile. */
    private static boolean canComeBack(Definition definition) {
        return !Place.isTemporary(definition.name().database())
                && (definition instanceof TableDefinition table
                        ? !table.isExternal()
                        : definition instanceof ViewDefinition);
    }

    private void putAside(Write write, List<Definition> parts, Duration time) {
        for (Definition part : parts) {
            Projections.views(write.schema(), part).forEach(view -> remove(write, view));
            if (part instanceof ViewDefinition view) {
                Warnings.clear(write, view);
                // Stages can be built again, and those in another system must not be left behind there.
                StageStores.ALL.stream()
                        .filter(store -> store.executor() != ObjectSettings.Executor.LOCAL)
                        .forEach(store -> store.drop(write, view));
            }
            if (part instanceof RefreshingView view && view.executor() != ObjectSettings.Executor.LOCAL) {
                StageStores.drop(write, view);
                // The version must go on counting, or the checkpoint of a view above could match another state of it.
                TableVersion version = write.state().version(view.id());
                write.change(state -> state.withCheckpoint(view.id(), null)
                        .withVersion(view.id(), version.forgetting(version.version(), 0)));
            }
        }
        DroppedTables.keep(write, parts, time, caller.authority().user().id());
    }

    private static void requireUnused(Write write, Collection<? extends Definition> definitions) {
        Set<QualifiedName> names = definitions.stream().map(Definition::name).collect(Collectors.toSet());
        write.require(state ->
                definitions.forEach(definition -> Dependents.requireUnused(state.schema(), definition.name(), names)));
    }

    /** Removes the object and what it stores, whatever depends on it. */
    public static void remove(Write write, Definition definition) {
        if (definition instanceof TableDefinition table) {
            Projections.views(write.schema(), table).forEach(view -> remove(write, view));
            TableWriter.drop(write, table);
            if (table.isQueue()) {
                Warnings.clear(write, table);
            }
        } else if (definition instanceof ViewDefinition view) {
            StageStores.drop(write, view);
            Warnings.clear(write, view);
            innerTable(write.schema(), definition).ifPresent(inner -> remove(write, inner));
        } else if (definition instanceof StreamDefinition stream) {
            CarriedChanges.drop(write, stream);
        }
        write.change(state -> state.without(definition));
    }
}
