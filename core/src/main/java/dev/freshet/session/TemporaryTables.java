package dev.freshet.session;

import dev.freshet.access.Authority;
import dev.freshet.advice.AutomaticViews;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.ddl.DatabaseHandler;
import dev.freshet.storage.commit.Store;
import java.time.Duration;

/** A session's temporary tables lie in a database of their own, which nobody else is shown. */
public final class TemporaryTables {
    private TemporaryTables() {}

    static void prepare(Caller caller, String database) {
        if (!caller.schema().hasDatabase(database)) {
            caller.commit(state -> state.withSchema(state.schema().withDatabase(database)));
        }
    }

    /** A failure is only logged, as the next start drops what is left. */
    public static void drop(Instance instance, String database) {
        Store store = instance.store();
        try {
            if (store.state().schema().hasDatabase(database)) {
                Caller caller = new Caller(
                        store,
                        instance.queries().systemTables(),
                        Environment.INTERNAL,
                        Authority.UNCHECKED,
                        new Cancellation());
                new DatabaseHandler(caller, instance.background())
                        .drop(new Statement.DropDatabase(database, true, true), Duration.ZERO, write -> {});
            }
        } catch (QueryException failure) {
            System.getLogger(TemporaryTables.class.getName())
                    .log(System.Logger.Level.DEBUG, "Temporary tables were left for the next start", failure);
        }
    }

    static void dropAll(Instance instance) {
        instance.store().state().schema().databases().stream()
                .filter(database -> Place.isTemporary(database) && !database.equals(AutomaticViews.DATABASE))
                .forEach(database -> drop(instance, database));
    }
}
