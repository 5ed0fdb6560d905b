package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.DATABASE_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.PlainView;
import dev.freshet.catalog.Projections;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.StreamDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * RENAME, EXCHANGE, DETACH and ATTACH. Views are bound by name, so they follow whatever has the name afterwards. Where nothing has,
 * a managed view follows its table to the new name.
 */
public record RenameHandler(Caller caller, QueryPlanner planner, Reply reply, Background background) {

    public void rename(Statement.Rename rename) {
        List<QualifiedName> names = Lists.concat(rename.from(), rename.to()).stream()
                .map(caller::qualify)
                .toList();
        try (Write write = caller.write(schema -> DropHandler.withInnerTables(
                schema,
                Lists.<Definition>concat(
                        names.stream()
                                .flatMap(name -> schema.find(name).stream())
                                .toList(),
                        followers(schema, names, rename.exchange()))))) {
            Schema before = write.schema();
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            for (int i = 0; i < rename.from().size(); i++) {
                Name from = rename.from().get(i);
                if (rename.ifExists().contains(from)
                        && write.schema().find(caller.qualify(from)).isEmpty()) {
                    continue;
                }
                Definition first = caller.get(write.schema(), from);
                QualifiedName to = caller.qualify(rename.to().get(i));
                Definition second = rename.exchange()
                        ? caller.get(write.schema(), rename.to().get(i))
                        : null;
                if (second != null && second.id() == first.id()) {
                    continue;
                }
                Stream.of(first.name(), to).forEach(Creation::requireOrdinaryName);
                write.change(state -> {
                    Schema schema =
                            second == null ? state.schema() : state.schema().without(second);
                    schema = move(schema, first, to);
                    return state.withSchema(second == null ? schema : move(schema, second, first.name()));
                });
            }
            write.require(state -> state.schema().requireNoCycle());
            if (names.stream().map(QualifiedName::database).distinct().count() > 1) {
                // In another database, the bare names in a table's own expressions mean other tables.
                write.schema().tables().stream()
                        .filter(table -> names.contains(table.name()))
                        .forEach(table -> TableChecks.check(table, planner.describer(write)));
            }
            Map<QualifiedName, QualifiedName> moved = new TreeMap<>();
            names.stream()
                    .filter(name -> write.schema().find(name).isEmpty())
                    .flatMap(name -> before.find(name).stream())
                    .forEach(old -> moved.put(
                            old.name(),
                            write.schema().find(old.id()).orElseThrow().name()));
            new RenamedQueries(planner, write, before).followTables(moved);
            above.requireReadable(names, HAVE_DEPENDENT_OBJECTS);
            write.commit();
        }
    }

    /** The views whose definitions may change. An exchange leaves no name behind, and so waits for no refresh of an ordinary view. */
    private static List<Definition> followers(Schema schema, List<QualifiedName> names, boolean isExchange) {
        return ViewsAbove.of(schema, names).stream()
                .filter(view -> !isExchange || (view instanceof ManagedView managed && managed.keepsExpiredRows()))
                .filter(view -> view instanceof ManagedView || view instanceof PlainView)
                .map(Definition.class::cast)
                .toList();
    }

    public void renameDatabase(Statement.RenameDatabase rename) {
        String from = rename.from();
        if (from.equals(Schema.SYSTEM)
                || from.equals("default")
                || Place.isTemporary(from)
                || Place.isTemporary(rename.to())) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The databases default and system, and those of temporary tables, keep their names");
        }
        Function<Schema, Collection<? extends Definition>> contents = schema -> schema.withDetached().stream()
                .filter(each -> each.name().database().equals(from))
                .toList();
        try (Write write = new DropHandler(caller, background).lock(contents)) {
            write.change(state -> {
                Schema schema = state.schema();
                schema.requireDatabase(from);
                if (schema.hasDatabase(rename.to())) {
                    throw new QueryException(
                            DATABASE_ALREADY_EXISTS, "Database " + Quoting.identifier(rename.to()) + " already exists");
                }
                requireUnnamed(schema, from);
                Schema moved = schema.withDatabase(rename.to());
                for (Definition each : contents.apply(schema)) {
                    write.requireLocked(each);
                    // What another object owns moves with that.
                    if (!each.name().table().startsWith(ViewDefinition.INNER_PREFIX)) {
                        moved = move(
                                moved,
                                each,
                                new QualifiedName(rename.to(), each.name().table()));
                    }
                }
                moved.requireNoCycle();
                return state.withSchema(moved.withoutDatabase(from));
            });
            write.schema().tables().stream()
                    .filter(table -> table.name().database().equals(rename.to()))
                    .forEach(table -> TableChecks.check(table, planner.describer(write)));
            write.commit();
        }
    }

    /** Objects are bound by name, so one that names the database would break, or stop firing without a word. */
    private static void requireUnnamed(Schema schema, String database) {
        for (Definition each : schema.withDetached()) {
            Stream<QualifiedName> named = each instanceof ViewDefinition view
                    ? Stream.of(view.sources().stream(), Stream.ofNullable(view.to()), view.dependencies().stream())
                            .flatMap(names -> names)
                    : each instanceof StreamDefinition stream
                            ? Stream.of(stream.source())
                            : schema.readBy(each).stream();
            boolean isDetachedThere = each.name().database().equals(database) && !schema.holds(each);
            if (isDetachedThere
                    || (!Projections.isView(each.name())
                            && named.anyMatch(name -> name.database().equals(database)))) {
                throw new QueryException(
                        HAVE_DEPENDENT_OBJECTS,
                        "RENAME DATABASE is not supported while %s %s"
                                .formatted(
                                        each.name(),
                                        isDetachedThere ? "is detached" : "names the database. Drop that first"));
            }
        }
    }

    private static Schema move(Schema schema, Definition definition, QualifiedName to) {
        Creation.requireFree(schema, to);
        Definition moved = definition.renamed(to);
        Schema result = schema.without(definition).with(moved);
        if (definition instanceof TableDefinition table) {
            result = Projections.moved(result, table, (TableDefinition) moved);
        }
        if (definition instanceof ViewDefinition view && view.innerTable().isPresent()) {
            Definition inner = schema.get(view.innerTable().orElseThrow());
            result = result.without(inner)
                    .with(inner.renamed(((ViewDefinition) moved).innerTable().orElseThrow()));
        }
        return result;
    }

    public void attach(Statement.Attach command) {
        QualifiedName name = caller.qualify(command.name());
        if (command.ifNeeded() && caller.schema().find(name).isPresent() == command.attach()) {
            return;
        }
        Function<Schema, Definition> named = schema -> !command.attach()
                ? caller.get(schema, command.name())
                : schema.findDetached(name)
                        .orElseThrow(() -> schema.find(name).isPresent()
                                ? new QueryException(TABLE_ALREADY_EXISTS, "Table " + name + " is attached already")
                                : new QueryException(
                                        UNKNOWN_TABLE,
                                        command.name().position(),
                                        "There is no detached table " + name));
        try (Write write = new DropHandler(caller, background).lock(schema -> List.of(named.apply(schema)))) {
            Definition definition = named.apply(write.schema());
            if (!command.attach() && definition instanceof ManagedView view && view.keepsExpiredRows()) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "View %s keeps expired rows, and would miss those that expire while it is detached. Use SYSTEM STOP VIEW"
                                .formatted(name));
            }
            Projections.views(write.schema(), definition).forEach(view -> DropHandler.remove(write, view));
            write.change(state -> {
                if (!command.attach()) {
                    Dependents.requireUnused(state.schema(), name, Set.of());
                    return state.withSchema(state.schema().detaching(definition));
                }
                Schema schema = state.schema().without(definition).with(definition);
                schema.requireNoCycle();
                return state.withSchema(schema);
            });
            if (command.attach() && definition instanceof TableDefinition table) {
                ProjectionViews.add(planner, write, table);
            }
            write.commit();
        }
    }
}
