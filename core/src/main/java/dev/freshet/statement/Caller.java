package dev.freshet.statement;

import static dev.freshet.error.ErrorCode.READONLY;

import dev.freshet.access.Accounts;
import dev.freshet.access.Authority;
import dev.freshet.access.Definer;
import dev.freshet.catalog.Definition;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.SystemCatalog;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Whoever sent a statement: with which rights and settings, what names mean to them, and their snapshots. */
public final class Caller {
    private final Store store;
    private final SystemCatalog systemTables;
    private final Environment environment;
    private final Authority authority;
    private final Cancellation cancellation;
    private @Nullable Write lastWrite;

    public Caller(
            Store store,
            SystemCatalog systemTables,
            Environment environment,
            Authority authority,
            Cancellation cancellation) {
        this.store = store;
        this.systemTables = systemTables;
        this.environment = environment;
        this.authority = authority;
        this.cancellation = cancellation;
    }

    public Authority authority() {
        return authority;
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    public Settings settings() {
        return environment.settings();
    }

    public String database() {
        return environment.database();
    }

    public Instant now() {
        return environment.now();
    }

    /** The latest definitions, for decisions that need no snapshot. */
    public Schema schema() {
        return store.state().schema();
    }

    /** Whether the user may know of the object. */
    public boolean shows(QualifiedName name) {
        return authority.has(Privilege.SHOW_TABLES, name.place());
    }

    /** A bare name means the session's temporary table, if it has one of that name. */
    public QualifiedName qualify(Name name) {
        return schema().resolve(name, database(), authority);
    }

    /** The name of what is to be created, which a temporary table does not hide. */
    public QualifiedName qualifyNew(Name name) {
        return name.database() == null ? QualifiedName.of(name, database()) : qualify(name);
    }

    public Definition get(Schema schema, Name name) {
        try {
            if (systemTables.has(qualify(name))) {
                throw new QueryException(READONLY, "System tables can only be read");
            }
            return schema.get(qualify(name));
        } catch (QueryException failure) {
            throw failure.at(name.position());
        }
    }

    /** The table that a statement is to change. */
    public TableDefinition table(Schema schema, Name name) {
        try {
            return schema.writable(get(schema, name).name());
        } catch (QueryException failure) {
            throw failure.at(name.position());
        }
    }

    /** Whose rights a stored query will have. The write fails if that user has been dropped by the time of its commit. */
    public Definer definer(Write write, SqlSecurity stated) {
        Definer definer = authority.definer(stated);
        write.require(state -> state.accounts().get(Accounts.Kind.USER, definer.user()));
        return definer;
    }

    public Snapshot read() {
        return store.read(cancellation);
    }

    /** See {@link Store#readDeferred}. */
    public Snapshot readDeferred() {
        return store.readDeferred(cancellation);
    }

    /** Locks the objects that the function names, and begins a write. */
    public Write write(Function<Schema, Collection<? extends Definition>> objects) {
        lastWrite = store.write(objects, cancellation);
        return lastWrite;
    }

    /** Notes that another statement's write holds this one's changes too. */
    public void join(Write write) {
        lastWrite = write;
    }

    /** Commits a change that involves no rows, and so needs no lock. */
    public void commit(UnaryOperator<State> change) {
        try (Write write = write(schema -> List.of())) {
            write.change(change);
            write.commit();
        }
    }

    /** The statement's latest write, if it has begun one. */
    public Optional<Write> lastWrite() {
        return Optional.ofNullable(lastWrite);
    }
}
