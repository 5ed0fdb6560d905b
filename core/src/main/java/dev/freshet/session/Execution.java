package dev.freshet.session;

import dev.freshet.access.Login;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.SessionState;
import dev.freshet.mirror.Mirrors;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.LiveFallback;
import dev.freshet.statement.Reply;
import dev.freshet.statement.account.PolicyHandler;
import dev.freshet.statement.account.ShowAccessHandler;
import dev.freshet.statement.admin.BackupHandler;
import dev.freshet.statement.admin.SystemHandler;
import dev.freshet.statement.ddl.AlterHandler;
import dev.freshet.statement.ddl.CreateTableHandler;
import dev.freshet.statement.ddl.Creation;
import dev.freshet.statement.ddl.DatabaseHandler;
import dev.freshet.statement.ddl.MirrorHandler;
import dev.freshet.statement.ddl.RenameHandler;
import dev.freshet.statement.ddl.StreamHandler;
import dev.freshet.statement.query.SelectHandler;
import dev.freshet.statement.query.ShowHandler;
import dev.freshet.statement.query.SubscribeHandler;
import dev.freshet.statement.view.ViewStatements;
import dev.freshet.storage.commit.Store;
import java.io.InputStream;
import java.time.Duration;

/**
 * The parts from which the handlers of one statement are made. No handler sees this: each is given only the parts that it uses.
 *
 * @param data is what an INSERT without rows of its own reads
 */
record Execution(
        Instance instance,
        SessionState session,
        Login login,
        Caller caller,
        QueryPlanner planner,
        Reply reply,
        InputStream data) {
    SelectHandler selects() {
        return new SelectHandler(caller, planner, reply);
    }

    SubscribeHandler subscriptions() {
        return new SubscribeHandler(caller, planner, reply, login, instance.feeds());
    }

    ShowHandler shows() {
        return new ShowHandler(caller, planner, reply);
    }

    ViewStatements views() {
        return new ViewStatements(caller, planner, reply, instance.background());
    }

    StreamHandler streams() {
        return new StreamHandler(caller, planner, reply, creation());
    }

    DatabaseHandler databases() {
        return new DatabaseHandler(caller, instance.background());
    }

    MirrorHandler mirrors() {
        Store store = instance.store();
        return new MirrorHandler(caller, store, store.part(Mirrors.class), instance.background(), reply);
    }

    void attach(Statement.Attach command) {
        if (mirrors().handles(command)) {
            mirrors().attach(command);
        } else {
            renames().attach(command);
        }
    }

    RenameHandler renames() {
        return new RenameHandler(caller, planner, reply, instance.background());
    }

    SystemHandler background() {
        return new SystemHandler(caller, planner, instance.background());
    }

    BackupHandler backups() {
        return new BackupHandler(caller, planner, reply, instance.restores());
    }

    Duration undropTime() {
        return instance.limits().get(ObjectSettings.UNDROP_TIME);
    }

    ShowAccessHandler accounts() {
        return new ShowAccessHandler(caller, reply);
    }

    PolicyHandler policies() {
        return new PolicyHandler(caller, planner);
    }

    void assign(Statement.Assign assign) {
        caller.authority().requireSettings(assign.changed());
        session.set(assign.changed(), assign.reset());
    }

    private Creation creation() {
        return new Creation(caller, planner, reply, instance.background());
    }

    void createTable(Statement.CreateTable create) {
        if (Place.TEMPORARY.equals(create.name().database())) {
            TemporaryTables.prepare(caller, caller.qualifyNew(create.name()).database());
        }
        new LiveFallback(caller, planner, reply)
                .run(() -> new CreateTableHandler(caller, planner, creation()).run(create));
    }

    void alter(Statement.Alter alter) {
        new LiveFallback(caller, planner, reply).run(() -> {
            if (!views().alter(alter)) {
                new AlterHandler(caller, planner, reply).run(alter);
            }
        });
    }

    void use(Statement.Use use) {
        caller.schema().requireDatabase(use.database());
        session.use(use.database());
    }
}
