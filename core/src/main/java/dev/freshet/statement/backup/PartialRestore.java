package dev.freshet.statement.backup;

import static dev.freshet.error.ErrorCode.CANNOT_RESTORE_TABLE;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static dev.freshet.error.ErrorCode.UNKNOWN_DATABASE;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.catalog.Definition;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.BackupSettings;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.TableChain;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.ddl.DatabaseHandler;
import dev.freshet.statement.ddl.KeptHistory;
import dev.freshet.statement.ddl.Reinstatement;
import dev.freshet.statement.ddl.ViewsAbove;
import dev.freshet.storage.backup.Chain;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.DroppedTables;
import dev.freshet.storage.table.TableWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings some of a backup's objects into a running server, in one commit. */
public final class PartialRestore {
    private final Caller caller;
    private final QueryPlanner planner;
    private final Reply reply;
    private final Consumer<String> warn;
    private final BackupRequest request;
    private final Chain backup;
    private final Settings options;
    private final boolean withRows;
    private final State saved;

    public PartialRestore(Caller caller, QueryPlanner planner, Reply reply, BackupRequest request, Chain backup) {
        this.caller = caller;
        this.planner = planner;
        this.reply = reply;
        this.warn = reply.warnings()::add;
        this.request = request;
        this.backup = backup;
        options = request.options();
        withRows = !options.get(BackupSettings.STRUCTURE_ONLY);
        try (Snapshot snapshot = caller.read()) {
            saved = backup.catalog(snapshot.transaction()).state();
        }
    }

    /** The function readies the restored objects' state for other systems, which have moved on since the backup. */
    public void run(UnaryOperator<State> prepare) {
        Selection selection = select();
        Renaming names = selection.names();
        try (Write write = caller.write(schema -> selection.objects().stream()
                .map(each -> names.of(each.name()))
                .flatMap(name -> schema.find(name).isEmpty()
                        ? KeptHistory.locks(schema, name).stream()
                        : Selection.parts(schema, schema.get(name)).stream().filter(TableDefinition.class::isInstance))
                .toList())) {
            ViewsAbove above = new ViewsAbove(planner, reply, write);
            write.requireRoom();
            Schema before = write.schema();
            List<Definition> objects = restorable(selection, before);
            // Tables are filled first, or the backup's own expired rows would be taken for ones that were kept since.
            objects.sort(Comparator.comparing(each ->
                    before.find(names.of(each.name()), ManagedView.class).isPresent()));
            Renumbering renumbering = new Renumbering(saved, objects, names, id -> write.newId());
            State restored = prepare.apply(renumbering.state(selection.databases(), withRows));
            restored.schema().databases().forEach(database -> createDatabase(write, database, selection));
            TableChain tables = backup.tables(write.transaction());
            Copier copier =
                    new Copier(write, tables, renumbering, backup.isOfEverything() && tables.lacksBinaryColumns());
            List<Definition> created = new ArrayList<>();
            Set<QualifiedName> filled = new HashSet<>();
            for (Definition object : objects) {
                Optional<Definition> present = before.find(names.of(object.name()));
                if (present.isPresent()) {
                    refill(copier, object, present.get()).ifPresent(filled::add);
                } else {
                    created.addAll(create(copier, object, restored));
                }
            }
            created.stream()
                    .filter(each -> restored.version(each.id()).rows() > 0)
                    .forEach(each -> filled.add(each.name()));
            write.change(state -> renumbering.withMeanings(added(state, restored, created)));
            new Reinstatement(caller, planner).complete(write, above, created, CANNOT_RESTORE_TABLE);
            Neighbours neighbours = new Neighbours(caller, planner, write, created, filled);
            write.require(neighbours::requireNoRepeats);
            neighbours.requireOwnSources(names, warn);
            neighbours.warnings().forEach(warn);
            write.commit();
        }
    }

    private Selection select() {
        Selection selection;
        try {
            selection = Selection.of(request.items(), saved.schema(), caller);
        } catch (QueryException failure) {
            throw failure.code() == UNKNOWN_TABLE || failure.code() == UNKNOWN_DATABASE
                    ? failure.within("in the backup")
                    : failure;
        }
        for (Definition object : selection.objects()) {
            PartialBackup.requireReadable(caller.authority(), saved, object, withRows);
            requirePolicies(object, selection.names().of(object.name()));
        }
        return selection;
    }

    /** Policies go by name and stay behind, so the rows may come out from under them. */
    private void requirePolicies(Definition object, QualifiedName name) {
        State present = planner.queries().store().state();
        boolean hadPolicies = Stream.of(saved, present)
                .anyMatch(
                        state -> !DroppedTables.policies(state, List.of(object)).isEmpty());
        if (withRows
                && hadPolicies
                && DroppedTables.policies(present, List.of(object.renamed(name)))
                        .isEmpty()) {
            caller.authority().require(Privilege.DROP_ROW_POLICY, Place.EVERYWHERE);
            warn.accept("%s is under no row policy, though %s was".formatted(name, object.name()));
        }
    }

    /** Leaves out, with a warning, what cannot be restored safely. If the list names such an object, the statement fails. */
    private List<Definition> restorable(Selection selection, Schema present) {
        List<Definition> objects = new ArrayList<>(selection.objects());
        Predicate<Definition> isFresh =
                each -> present.find(selection.names().of(each.name())).isEmpty();
        // One omission can lead to another.
        for (int count = -1; count != objects.size(); ) {
            count = objects.size();
            Set<QualifiedName> fresh = objects.stream()
                    .filter(isFresh)
                    .flatMap(each -> Selection.parts(saved.schema(), each).stream())
                    .map(Definition::name)
                    .collect(Collectors.toSet());
            Omissions omissions = new Omissions(saved.schema(), present, selection.names(), fresh);
            for (Definition object : objects.stream().filter(isFresh).toList()) {
                omissions.reason(object).ifPresent(reason -> {
                    if (selection.named().contains(object.name())) {
                        throw new QueryException(
                                CANNOT_RESTORE_TABLE, "%s cannot be restored, as %s".formatted(object.name(), reason));
                    }
                    warn.accept("%s was left out, as %s".formatted(object.name(), reason));
                    objects.remove(object);
                });
            }
        }
        return objects;
    }

    private void createDatabase(Write write, String database, Selection selection) {
        BackupSettings.Creating mode = options.get(BackupSettings.CREATE_DATABASE);
        if (mode == BackupSettings.Creating.MUST_EXIST) {
            write.schema().requireDatabase(database);
        } else if (mode == BackupSettings.Creating.CREATE
                && selection.databases().contains(database)) {
            DatabaseHandler.requireFree(write.schema(), database);
        }
        if (!write.schema().hasDatabase(database)) {
            caller.authority().require(Privilege.CREATE_DATABASE, new Place(database, null));
            write.change(state -> state.withSchema(state.schema().withDatabase(database)));
        }
    }

    /** Stores the rows of the object's parts, and returns their new definitions. */
    private List<Definition> create(Copier copier, Definition object, State restored) {
        List<Definition> parts = Selection.parts(saved.schema(), object);
        List<Definition> created =
                parts.stream().map(copier.renumbering::definition).toList();
        Definition own = created.get(0);
        if (options.get(BackupSettings.CREATE_TABLE) == BackupSettings.Creating.MUST_EXIST) {
            throw new QueryException(
                    UNKNOWN_TABLE, "Table " + own.name() + " does not exist, and create_table says that it must");
        }
        new Reinstatement(caller, planner).requireCreating(own);
        for (int i = 0; i < parts.size(); i++) {
            if (restored.version(created.get(i).id()).rows() > 0) {
                caller.authority().require(Privilege.INSERT, own.name().place());
            }
            List<String> stored = withRows ? copier.tablesOf(parts.get(i)) : List.of();
            stored.forEach(copier::copy);
            if (stored.isEmpty() && created.get(i) instanceof TableDefinition table && !table.isExternal()) {
                if (restored.version(table.id()).rows() > 0) {
                    throw new QueryException(CORRUPTED_DATA, "It lacks the rows of " + object.name());
                }
                TableWriter.create(copier.write, table);
            }
        }
        return created;
    }

    /** Returns the name of the table that got rows, if one did. */
    private Optional<QualifiedName> refill(Copier copier, Definition object, Definition present) {
        Write write = copier.write;
        ExistingObjects existing = new ExistingObjects(caller, planner, write, options);
        existing.requireAlike(copier.renumbering.definition(object), present);
        if (withRows
                && lastPart(saved.schema(), object) instanceof TableDefinition old
                && !old.isExternal()
                && saved.version(old.id()).rows() > 0
                && lastPart(write.schema(), present) instanceof TableDefinition table
                && existing.wantsRows(present, table)) {
            existing.requireRoomForHistory(copier.renumbering.definition(object), present);
            TableDefinition copy = (TableDefinition) copier.renumbering.definition(old);
            copier.copy(old.storedName());
            existing.fill(present, table, copy);
            write.transaction().dropTable(copy.storedName());
            return Optional.of(table.name());
        }
        return Optional.empty();
    }

    private static Definition lastPart(Schema schema, Definition object) {
        List<Definition> parts = Selection.parts(schema, object);
        return parts.get(parts.size() - 1);
    }

    private static State added(State state, State restored, List<Definition> created) {
        Schema schema = state.schema();
        List<Definition> attached = new ArrayList<>(schema.definitions());
        List<Definition> detached = new ArrayList<>(schema.detached());
        for (Definition each : created) {
            schema.requireDatabase(each.name().database());
            Reinstatement.requireFree(schema, each.name());
            (restored.schema().find(each.id()).isPresent() ? attached : detached).add(each);
        }
        State next = state.withSchema(Schema.of(schema.databases(), attached, detached));
        for (Definition each : created) {
            next = next.withProgress(each.id(), restored.progress(each.id()));
        }
        return next;
    }

    /** Copies DuckDB tables out of the backup, under their new names. */
    private record Copier(Write write, TableChain tables, Renumbering renumbering, boolean isOfFormat1) {
        /** All that the object has but its stages, which start with another letter. */
        List<String> tablesOf(Definition object) {
            return tables.tables().stream()
                    .filter(table -> table.startsWith("t") && DroppedTables.ownerOf(table) == object.id())
                    .toList();
        }

        void copy(String table) {
            String name = renumbering.storedName(table);
            tables.copy(table, name, renumbering::storedName);
            write.transaction().adoptStrings(name, isOfFormat1);
        }
    }
}
