package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TableWriter;
import dev.freshet.stream.CarriedChanges;
import dev.freshet.view.Warnings;
import dev.freshet.view.managed.StageStores;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** DROP TABLE and DROP VIEW. */
public record DropHandler(Caller caller, Background background) {

    public void run(Statement.Drop drop) {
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
            drop(write, doomed);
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
        Set<QualifiedName> names = definitions.stream().map(Definition::name).collect(Collectors.toSet());
        write.require(state ->
                definitions.forEach(definition -> Dependents.requireUnused(state.schema(), definition.name(), names)));
        definitions.forEach(definition -> remove(write, definition));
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
