package dev.freshet.session;

import static java.util.Objects.requireNonNull;

import dev.freshet.query.LiveFallback;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.statement.account.GrantHandler;
import dev.freshet.statement.account.ShowAccessHandler;
import dev.freshet.statement.account.TokenHandler;
import dev.freshet.statement.account.UserHandler;
import dev.freshet.statement.admin.BackupHandler;
import dev.freshet.statement.admin.KillHandler;
import dev.freshet.statement.admin.SystemHandler;
import dev.freshet.statement.admin.UpkeepHandler;
import dev.freshet.statement.admin.WorkloadHandler;
import dev.freshet.statement.ddl.AlterHandler;
import dev.freshet.statement.ddl.CreateTableHandler;
import dev.freshet.statement.ddl.DatabaseHandler;
import dev.freshet.statement.ddl.DropHandler;
import dev.freshet.statement.ddl.RenameHandler;
import dev.freshet.statement.ddl.StreamHandler;
import dev.freshet.statement.dml.InsertHandler;
import dev.freshet.statement.dml.OptimizeHandler;
import dev.freshet.statement.query.CheckHandler;
import dev.freshet.statement.query.ExplainHandler;
import dev.freshet.statement.query.SelectHandler;
import dev.freshet.statement.query.ShowHandler;
import dev.freshet.statement.view.AlterViewHandler;
import dev.freshet.statement.view.CreateViewHandler;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds each statement's handler. None can be listed without what it needs. */
final class Statements {
    private record Handler<S extends Statement>(
            Class<S> type, boolean writes, BiConsumer<RequiredPrivileges, S> needs, BiConsumer<Execution, S> action) {
        void run(Execution execution, Statement statement) {
            needs.accept(new RequiredPrivileges(execution), type.cast(statement));
            action.accept(execution, type.cast(statement));
        }
    }

    private static final Map<Class<?>, Handler<?>> HANDLERS = Stream.of(reading(), definitions(), changes(), access())
            .flatMap(List::stream)
            .collect(Collectors.toMap(Handler::type, handler -> handler));

    private Statements() {}

    private static List<Handler<?>> reading() {
        return List.of(
                reads(Statement.Select.class, RequiredPrivileges::nothing, SelectHandler::run),
                reads(Statement.Explain.class, RequiredPrivileges::nothing, ExplainHandler::query),
                reads(
                        Statement.ExplainRefresh.class,
                        (needs, it) -> needs.on(Privilege.SELECT, it.view()),
                        ExplainHandler::refresh),
                reads(Statement.Show.class, (needs, it) -> needs.seeDatabase(it.database()), ShowHandler::list),
                reads(
                        Statement.ShowCreate.class,
                        (needs, it) -> needs.on(Privilege.SHOW_COLUMNS, it.name()),
                        ShowHandler::create),
                reads(
                        Statement.ShowCreateDatabase.class,
                        (needs, it) -> needs.seeDatabase(it.name()),
                        ShowHandler::createDatabase),
                reads(Statement.Describe.class, RequiredPrivileges::describe, ShowHandler::describe),
                reads(
                        Statement.ShowStreams.class,
                        (needs, it) -> needs.seeDatabase(it.database()),
                        StreamHandler::show),
                reads(
                        Statement.DescribeStream.class,
                        (needs, it) -> needs.on(Privilege.SHOW_COLUMNS, it.name()),
                        StreamHandler::describe),
                reads(
                        Statement.CheckView.class,
                        (needs, it) -> needs.onRows(Privilege.SELECT, it.view()),
                        CheckHandler::run),
                reads(
                        Statement.Exists.class,
                        (needs, it) -> needs.on(Privilege.SHOW_TABLES, it.name()),
                        ShowHandler::exists),
                reads(
                        Statement.ExistsDatabase.class,
                        (needs, it) -> needs.seeDatabase(it.name()),
                        ShowHandler::existsDatabase),
                reads(Statement.Use.class, (needs, it) -> needs.seeDatabase(it.database()), DatabaseHandler::use),
                reads(
                        Statement.Assign.class,
                        RequiredPrivileges::nothing,
                        (execution, it) -> execution.session().set(it.changed(), it.reset())),
                reads(Statement.Kill.class, RequiredPrivileges::nothing, KillHandler::run));
    }

    private static List<Handler<?>> definitions() {
        return List.of(
                writes(
                        Statement.CreateDatabase.class,
                        (needs, it) -> needs.onDatabase(Privilege.CREATE_DATABASE, it.name()),
                        DatabaseHandler::create),
                writes(
                        Statement.DropDatabase.class,
                        (needs, it) -> needs.onDatabase(Privilege.DROP_DATABASE, it.name()),
                        DatabaseHandler::drop),
                writes(Statement.CreateTable.class, RequiredPrivileges::createTable, withFallback(CreateTableHandler::run)),
                writes(
                        Statement.CreateView.class,
                        (needs, it) -> needs.create(it.name(), it.onExists(), true),
                        CreateViewHandler::plain),
                writes(
                        Statement.CreateMaterializedView.class,
                        (needs, it) -> needs.create(it.name(), it.onExists(), true),
                        CreateViewHandler::materialized),
                writes(Statement.CreateStream.class, RequiredPrivileges::createStream, StreamHandler::create),
                writes(Statement.DropStream.class, (needs, it) -> needs.drop(it.name(), false), StreamHandler::drop),
                writes(
                        Statement.ClusterView.class,
                        (needs, it) -> needs.on(Privilege.ALTER_ORDER_BY, it.view()),
                        AlterViewHandler::cluster),
                writes(
                        Statement.ConfigureView.class,
                        (needs, it) -> needs.on(Privilege.ALTER_SETTINGS, it.view()),
                        AlterViewHandler::configure),
                writes(
                        Statement.Drop.class,
                        (needs, it) -> it.names().forEach(name -> needs.drop(name, it.viewOnly())),
                        DropHandler::run),
                writes(Statement.Rename.class, RequiredPrivileges::rename, RenameHandler::rename),
                writes(Statement.Attach.class, RequiredPrivileges::attach, RenameHandler::attach),
                writes(
                        Statement.CreateWorkload.class,
                        (needs, it) ->
                                needs.createGlobal(Privilege.CREATE_WORKLOAD, Privilege.DROP_WORKLOAD, it.onExists()),
                        WorkloadHandler::create),
                writes(
                        Statement.DropWorkload.class,
                        (needs, it) -> needs.global(Privilege.DROP_WORKLOAD),
                        WorkloadHandler::drop));
    }

    private static List<Handler<?>> changes() {
        return List.of(
                writes(Statement.Insert.class, RequiredPrivileges::insert, InsertHandler::run),
                writes(
                        Statement.Consume.class,
                        (needs, it) -> it.streams().forEach(name -> needs.on(Privilege.ALTER_DELETE, name)),
                        StreamHandler::consume),
                writes(
                        Statement.Acknowledge.class,
                        (needs, it) -> needs.on(Privilege.ALTER_DELETE, it.stream()),
                        StreamHandler::acknowledge),
                writes(Statement.Alter.class, RequiredPrivileges::alter, withFallback(AlterHandler::run)),
                writes(
                        Statement.Truncate.class,
                        (needs, it) -> needs.on(Privilege.TRUNCATE, it.table()),
                        UpkeepHandler::truncate),
                writes(
                        Statement.Optimize.class,
                        (needs, it) -> needs.onRows(Privilege.OPTIMIZE, it.table()),
                        OptimizeHandler::run),
                writes(
                        Statement.Refresh.class,
                        (needs, it) -> needs.on(Privilege.SYSTEM_VIEWS, it.view()),
                        UpkeepHandler::refresh),
                writes(
                        Statement.Backup.class,
                        (needs, it) ->
                                Stream.of(Privilege.BACKUP, Privilege.FILE).forEach(needs::global),
                        BackupHandler::backUp),
                writes(Statement.Restore.class, (needs, it) -> needs.global(Privilege.ALL), BackupHandler::restore),
                writes(
                        Statement.SwitchExternalWrites.class,
                        (needs, it) -> needs.global(Privilege.ALL),
                        SystemHandler::externalWrites),
                writes(Statement.SwitchMerges.class, RequiredPrivileges::switchMerges, SystemHandler::merges),
                writes(
                        Statement.SteerView.class,
                        (needs, it) -> needs.on(Privilege.SYSTEM_VIEWS, it.view()),
                        SystemHandler::views),
                writes(
                        Statement.FakeTime.class,
                        (needs, it) -> needs.on(Privilege.SYSTEM_VIEWS, it.view()),
                        SystemHandler::fakeTime));
    }

    private static List<Handler<?>> access() {
        return List.of(
                writes(
                        Statement.CreateUser.class,
                        (needs, it) -> needs.createGlobal(Privilege.CREATE_USER, Privilege.DROP_USER, it.onExists()),
                        UserHandler::create),
                writes(
                        Statement.AlterUser.class,
                        (needs, it) -> needs.global(Privilege.ALTER_USER),
                        UserHandler::alter),
                writes(
                        Statement.CreateRole.class,
                        (needs, it) -> needs.createGlobal(Privilege.CREATE_ROLE, Privilege.DROP_ROLE, it.onExists()),
                        UserHandler::createRole),
                writes(
                        Statement.RenameRole.class,
                        (needs, it) -> needs.global(Privilege.ALTER_ROLE),
                        UserHandler::renameRole),
                writes(
                        Statement.DropAccounts.class,
                        (needs, it) -> needs.global(it.roles() ? Privilege.DROP_ROLE : Privilege.DROP_USER),
                        UserHandler::drop),
                writes(Statement.GrantPrivileges.class, RequiredPrivileges::grant, GrantHandler::privileges),
                writes(
                        Statement.GrantRoles.class,
                        (needs, it) -> needs.global(Privilege.ROLE_ADMIN),
                        GrantHandler::roles),
                writes(Statement.CreateToken.class, RequiredPrivileges::tokens, TokenHandler::create),
                writes(Statement.DropToken.class, RequiredPrivileges::tokens, TokenHandler::drop),
                reads(
                        Statement.ShowTokens.class,
                        (needs, it) -> needs.seeAccount(it.user(), Privilege.SHOW_USERS),
                        ShowAccessHandler::tokens),
                reads(
                        Statement.ShowGrants.class,
                        (needs, it) -> needs.seeAccount(it.name(), Privilege.SHOW_ACCESS),
                        ShowAccessHandler::grants),
                reads(
                        Statement.ShowAccounts.class,
                        (needs, it) -> needs.global(it.roles() ? Privilege.SHOW_ROLES : Privilege.SHOW_USERS),
                        ShowAccessHandler::list),
                reads(
                        Statement.ShowCreateAccount.class,
                        (needs, it) ->
                                needs.seeAccount(it.name(), it.role() ? Privilege.SHOW_ROLES : Privilege.SHOW_USERS),
                        ShowAccessHandler::create));
    }

    private static <S extends Statement> Handler<S> reads(
            Class<S> type, BiConsumer<RequiredPrivileges, S> needs, BiConsumer<Execution, S> action) {
        return new Handler<>(type, false, needs, action);
    }

    private static <S extends Statement> Handler<S> writes(
            Class<S> type, BiConsumer<RequiredPrivileges, S> needs, BiConsumer<Execution, S> action) {
        return new Handler<>(type, true, needs, action);
    }

    private static <S> BiConsumer<Execution, S> withFallback(BiConsumer<Execution, S> action) {
        return (execution, statement) -> LiveFallback.run(execution, attempt -> action.accept(attempt, statement));
    }

    static boolean writes(Statement statement) {
        return requireNonNull(HANDLERS.get(statement.getClass())).writes();
    }

    static void run(Execution execution, Statement statement) {
        requireNonNull(HANDLERS.get(statement.getClass())).run(execution, statement);
    }
}
