package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.TABLE_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_SETTING;
import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;

import dev.freshet.analyze.data.SourceCall;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceKind;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.mirror.Connections;
import dev.freshet.mirror.MirroredTables;
import dev.freshet.mirror.Mirrors;
import dev.freshet.schedule.Background;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Quoting;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** The statements on a database that mirrors one on another server. */
public record MirrorHandler(Caller caller, Store store, Mirrors mirrors, Background background, Reply reply) {
    private static final int LABEL_LENGTH = 16;

    /** Nothing is created on the source before the commit, so a failure leaves nothing behind there. */
    public void create(Statement.CreateMirror create) {
        if (create.ifNotExists() && caller.schema().hasDatabase(create.name())) {
            return;
        }
        DatabaseHandler.requireFree(caller.schema(), create.name());
        SourceKind kind = SourceKind.ofEngine(create.engine().name());
        String label = UUID.randomUUID().toString().replace("-", "").substring(0, LABEL_LENGTH);
        Mirror draft = new Mirror(
                0, create.name(), kind.engine(), address(create.engine()), create.settings(), label, Map.of());
        Settings settings = MirrorSettings.of(create.settings());
        SourceKind.ALL.stream()
                .map(SourceKind::tablesSetting)
                .filter(other -> !other.equals(kind.tablesSetting())
                        && !settings.get(other).isEmpty())
                .forEach(other -> {
                    throw new QueryException(UNKNOWN_SETTING, kind.engine() + " has no setting " + other.name());
                });
        Collection<SourceTable> tables = inspect(draft, MirrorSettings.list(settings, kind.tablesSetting()));
        try (Write write = caller.write(schema -> List.of())) {
            write.change(state -> {
                DatabaseHandler.requireFree(state.schema(), create.name());
                return state.withSchema(state.schema().withDatabase(create.name()));
            });
            Map<String, MirroredTable> created = new HashMap<>();
            for (SourceTable table : tables) {
                if (table.obstacle().isEmpty()) {
                    created.put(table.name(), MirroredTables.create(write, create.name(), table));
                } else {
                    created.put(table.name(), MirroredTable.leftOut(table.obstacle()));
                    reply.warnings()
                            .add("The table %s is left out, as %s"
                                    .formatted(Quoting.identifier(table.name()), table.obstacle()));
                }
            }
            Mirror mirror = new Mirror(
                    write.newId(), draft.name(), draft.engine(), draft.address(), draft.settings(), label, created);
            write.change(state -> state.withMirror(mirror.name(), mirror));
            write.commit();
        }
    }

    private static SourceAddress address(Expr.Call engine) {
        List<String> words = engine.arguments().stream()
                .map(argument -> argument instanceof Expr.Literal literal && literal.value() instanceof String text
                        ? text
                        : null)
                .filter(Objects::nonNull)
                .toList();
        if (words.size() != 4 || engine.arguments().size() != 4) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    engine.position(),
                    engine.name() + " takes four strings: 'host:port', a database, a user and a password");
        }
        return new SourceAddress(words.get(0), words.get(1), words.get(2), words.get(3));
    }

    /** Describes the named tables, or without names all, and checks that the source is ready for those that can be mirrored. */
    private Collection<SourceTable> inspect(Mirror mirror, List<String> names) {
        caller.authority().require(SourceCall.privilege(mirror.engine()), Place.EVERYWHERE);
        store.externalWrites().require();
        try (Source source = Connections.open(store, mirror)) {
            Map<String, SourceTable> found = source.describe(names.isEmpty() ? source.tables() : names);
            names.stream().filter(name -> !found.containsKey(name)).findFirst().ifPresent(name -> {
                throw new QueryException(
                        UNKNOWN_TABLE, "%s has no table %s".formatted(mirror.address(), Quoting.identifier(name)));
            });
            source.requireReady(found.values().stream()
                    .filter(table -> table.obstacle().isEmpty())
                    .map(SourceTable::name)
                    .toList());
            return found.values();
        }
    }

    private Mirror mirror(String name) {
        caller.schema().requireDatabase(name);
        return store.state()
                .mirror(name)
                .orElseThrow(() -> new QueryException(
                        BAD_ARGUMENTS, "The database " + Quoting.identifier(name) + " is not a mirror"));
    }

    public void sync(Statement.SyncDatabase sync) {
        mirrors.sync(mirror(sync.name()), caller.cancellation());
        mirror(sync.name()).tables().forEach((name, table) -> {
            QualifiedName full = new QualifiedName(sync.name(), name);
            if (table.status() == MirroredTable.Status.STOPPED && caller.shows(full)) {
                throw MirroredTables.notCurrent(full, table, caller.authority());
            }
        });
    }

    /** The source must stay the same database, so only the login and the server's address can change. */
    public void alter(Statement.AlterMirror alter) {
        caller.authority().require(SourceCall.privilege(mirror(alter.name()).engine()), Place.EVERYWHERE);
        mirrors.pausing(alter.name(), caller.cancellation(), () -> {
            Mirror old = mirror(alter.name());
            SourceAddress address = alter.engine() == null ? old.address() : address(alter.engine());
            if (!address.database().equals(old.address().database())
                    || (alter.engine() != null && !alter.engine().name().equals(old.engine()))) {
                throw new QueryException(
                        BAD_ARGUMENTS, "A mirror keeps its engine, and the name of its source's database");
            }
            Stream.of(MirrorSettings.POSTGRES_TABLES, MirrorSettings.MYSQL_TABLES, MirrorSettings.POSTGRES_SCHEMA)
                    .filter(fixed -> alter.settings().containsKey(fixed.name()))
                    .forEach(fixed -> {
                        throw new QueryException(
                                BAD_ARGUMENTS,
                                "Setting %s cannot change. ATTACH TABLE adds a table, and DETACH TABLE takes one out"
                                        .formatted(fixed.name()));
                    });
            Map<String, String> settings = new HashMap<>(old.settings());
            settings.putAll(alter.settings());
            Mirror next = old.with(address, settings);
            try (Source source = Connections.open(store, next)) {
                source.describe(next.followed());
            }
            caller.commit(state -> state.withMirror(next.name(), next));
        });
    }

    /** Whether the statement is about a table of a mirror's source, and not about an object that was created beside them. */
    public boolean handles(Statement.Attach command) {
        QualifiedName name = caller.qualify(command.name());
        return store.state()
                .mirror(name.database())
                .filter(mirror -> mirror.tables().containsKey(name.table())
                        || (command.attach()
                                && caller.schema().find(name).isEmpty()
                                && caller.schema().findDetached(name).isEmpty()))
                .isPresent();
    }

    public void attach(Statement.Attach command) {
        QualifiedName name = caller.qualify(command.name());
        mirrors.pausing(name.database(), caller.cancellation(), () -> {
            Mirror mirror = mirror(name.database());
            MirroredTable known = mirror.tables().get(name.table());
            if (!command.attach()) {
                detach(mirror, name.table());
            } else if (known == null || !known.takesChanges()) {
                attach(mirror, name.table(), known == null ? 0 : known.id());
            } else if (!command.ifNeeded()) {
                throw new QueryException(TABLE_ALREADY_EXISTS, "Table " + name + " is mirrored already");
            }
        });
    }

    /** A table that was stopped keeps its id, and with it its views and streams. */
    private void attach(Mirror mirror, String name, long id) {
        SourceTable table = inspect(mirror, List.of(name)).iterator().next();
        if (!table.obstacle().isEmpty()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The table %s cannot be mirrored, as %s".formatted(Quoting.identifier(name), table.obstacle()));
        }
        try (Write write = caller.write(schema -> List.of())) {
            Mirror next = mirror.with(
                    name, id == 0 ? MirroredTables.create(write, mirror.name(), table) : MirroredTable.toCopy(id));
            write.change(state -> state.withMirror(next.name(), next));
            write.commit();
        }
    }

    /** The rows go too, as they would fall behind. */
    private void detach(Mirror mirror, String name) {
        long id = mirror.tables().getOrDefault(name, MirroredTable.leftOut("")).id();
        try (Write write = new DropHandler(caller, background)
                .lock(schema -> schema.find(id).stream().toList())) {
            write.actForMirror();
            DropHandler.drop(write, write.schema().find(id).stream().toList());
            write.change(state -> state.withMirror(mirror.name(), mirror.with(name, null)));
            write.commit();
        }
    }

    /** Drops any database. Of a mirror, the source is cleared up last before the commit, once nothing else can refuse. */
    public void drop(Statement.DropDatabase drop, Duration undropTime) {
        DatabaseHandler databases = new DatabaseHandler(caller, background);
        if (store.state().mirror(drop.name()).isEmpty()) {
            databases.drop(drop, undropTime, write -> {});
            return;
        }
        mirrors.pausing(
                drop.name(),
                caller.cancellation(),
                () -> databases.drop(
                        drop,
                        Duration.ZERO,
                        write -> write.state().mirror(drop.name()).ifPresent(mirror -> {
                            write.actForMirror();
                            write.change(state ->
                                    state.withMirror(mirror.name(), null).withMarks(mirror.id(), null));
                            clearUp(mirror);
                        })));
    }

    /** While external writes are stopped, the slot may be that of the database of which this is a copy. */
    private void clearUp(Mirror mirror) {
        if (caller.settings().get(QuerySettings.LEAVE_SOURCE)
                || store.externalWrites().areStopped()) {
            reply.warnings()
                    .add("The source was left alone. If nothing else uses them, drop what is named freshet_%s there"
                            .formatted(mirror.label()));
            return;
        }
        try (Source source = Connections.open(store, mirror)) {
            source.remove();
        } catch (QueryException failure) {
            throw new QueryException(
                    failure.code(),
                    "Nothing was dropped, as the source could not be cleared up: %s. To drop the mirror anyway, add SETTINGS %s = 1"
                            .formatted(failure.reason(), QuerySettings.LEAVE_SOURCE.name()),
                    failure);
        }
    }
}
