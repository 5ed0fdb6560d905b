package dev.freshet.session;

import static java.util.Objects.requireNonNull;

import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.account.GrantHandler;
import dev.freshet.statement.account.TokenHandler;
import dev.freshet.statement.account.UserHandler;
import dev.freshet.statement.admin.KillHandler;
import dev.freshet.statement.admin.WorkloadHandler;
import dev.freshet.statement.ddl.DropHandler;
import dev.freshet.statement.ddl.FunctionHandler;
import dev.freshet.statement.ddl.UndropHandler;
import dev.freshet.statement.dml.FileInsertHandler;
import dev.freshet.statement.dml.InsertHandler;
import dev.freshet.statement.dml.OptimizeHandler;
import dev.freshet.statement.dml.TruncateHandler;
import dev.freshet.statement.view.AlterViewHandler;
import dev.freshet.storage.memory.MemoryBudget;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds each statement's handler. None can be listed without the privileges that it needs. */
final class Statements {
    private record Handler<S extends Statement>(
            Class<S> type, boolean writes, BiConsumer<RequiredPrivileges, S> needs, BiConsumer<Execution, S> action) {
        void run(Execution execution, Statement statement) {
            needs.accept(new RequiredPrivileges(execution.caller()), type.cast(statement));
            action.accept(execution, type.cast(statement));
        }
    }

    private static final Map<Class<?>, Handler<?>> HANDLERS = Stream.of(
                    reading(), definitions(), changes(), access(), policies())
            .flatMap(List::stream)
            .collect(Collectors.toMap(Handler::type, handler -> handler));

    private Statements() {}

    private static List<Handler<?>> reading() {
        return List.of(
                reads(
                        Statement.Select.class,
                        RequiredPrivileges::nothing,
                        (run, it) -> run.selects().run(it.query())),
                reads(
                        Statement.Subscribe.class,
                        RequiredPrivileges::nothing,
                        (run, it) -> run.subscriptions().run(it)),
                reads(
                        Statement.Explain.class,
                        RequiredPrivileges::nothing,
                        (run, it) -> run.selects().explain(it)),
                reads(
                        Statement.ExplainRefresh.class,
                        (needs, it) -> needs.on(Privilege.SELECT, it.view()),
                        (run, it) -> run.views().explainRefresh(it)),
                reads(
                        Statement.Show.class,
                        (needs, it) -> needs.seeDatabase(it.database()),
                        (run, it) -> run.shows().list(it)),
                reads(
                        Statement.ShowCreate.class,
                        (needs, it) -> needs.on(Privilege.SHOW_COLUMNS, it.name()),
                        (run, it) -> run.shows().create(it)),
                reads(
                        Statement.ShowCreateDatabase.class,
                        (needs, it) -> needs.seeDatabase(it.name()),
                        (run, it) -> run.shows().createDatabase(it)),
                reads(
                        Statement.Describe.class,
                        RequiredPrivileges::describe,
                        (run, it) -> run.shows().describe(it)),
                reads(
                        Statement.ShowStreams.class,
                        (needs, it) -> needs.seeDatabase(it.database()),
                        (run, it) -> run.streams().show(it)),
                reads(
                        Statement.DescribeStream.class,
                        (needs, it) -> needs.on(Privilege.SHOW_COLUMNS, it.name()),
                        (run, it) -> run.streams().describe(it)),
                reads(
                        Statement.CheckView.class,
                        (needs, it) -> needs.onAllRows(Privilege.SELECT, it.view(), "checking it"),
                        (run, it) -> run.views().check(it)),
                reads(
                        Statement.Exists.class,
                        (needs, it) -> needs.on(Privilege.SHOW_TABLES, it.name()),
                        (run, it) -> run.shows().exists(it)),
                reads(
                        Statement.ExistsDatabase.class,
                        (needs, it) -> needs.seeDatabase(it.name()),
                        (run, it) -> run.shows().existsDatabase(it)),
                reads(Statement.Use.class, (needs, it) -> needs.seeDatabase(it.database()), Execution::use),
                reads(Statement.Assign.class, RequiredPrivileges::nothing, Execution::assign),
                reads(
                        Statement.Kill.class,
                        RequiredPrivileges::nothing,
                        (run, it) -> new KillHandler(
                                        run.caller(),
                                        run.planner(),
                                        run.reply(),
                                        run.instance().activities())
                                .run(it)));
    }

    private static List<Handler<?>> definitions() {
        return List.of(
                writes(
                        Statement.CreateDatabase.class,
                        (needs, it) -> needs.onDatabase(Privilege.CREATE_DATABASE, it.name()),
                        (run, it) -> run.databases().create(it)),
                writes(
                        Statement.DropDatabase.class,
                        (needs, it) -> needs.onDatabase(Privilege.DROP_DATABASE, it.name()),
                        (run, it) -> run.mirrors().drop(it, run.undropTime())),
                writes(
                        Statement.CreateMirror.class,
                        (needs, it) -> needs.onDatabase(Privilege.CREATE_DATABASE, it.name()),
                        (run, it) -> run.mirrors().create(it)),
                writes(
                        Statement.AlterMirror.class,
                        (needs, it) -> needs.onDatabase(Privilege.ALTER_SETTINGS, it.name()),
                        (run, it) -> run.mirrors().alter(it)),
                reads(
                        Statement.SyncDatabase.class,
                        (needs, it) -> needs.seeDatabase(it.name()),
                        (run, it) -> run.mirrors().sync(it)),
                writes(Statement.CreateTable.class, RequiredPrivileges::createTable, Execution::createTable),
                writes(
                        Statement.CreateDictionary.class,
                        (needs, it) -> needs.create(it.name(), it.onExists(), Statement.Kind.DICTIONARY),
                        (run, it) -> run.views().create(it)),
                reads(
                        Statement.FlushLogs.class,
                        RequiredPrivileges::nothing,
                        (run, it) -> run.instance()
                                .queryLogViews()
                                .flush(run.caller().cancellation())),
                writes(
                        Statement.ReloadDictionary.class,
                        RequiredPrivileges::reload,
                        (run, it) -> run.views().reload(it)),
                writes(
                        Statement.CreateFunction.class,
                        (needs, it) ->
                                needs.createGlobal(Privilege.CREATE_FUNCTION, Privilege.DROP_FUNCTION, it.onExists()),
                        (run, it) -> new FunctionHandler(run.caller()).create(it)),
                writes(
                        Statement.DropFunction.class,
                        (needs, it) -> needs.global(Privilege.DROP_FUNCTION),
                        (run, it) -> new FunctionHandler(run.caller()).drop(it)),
                writes(
                        Statement.CreateView.class,
                        (needs, it) -> needs.create(it.name(), it.onExists(), Statement.Kind.VIEW),
                        (run, it) -> run.views().create(it)),
                writes(
                        Statement.CreateMaterializedView.class,
                        (needs, it) -> needs.create(it.name(), it.onExists(), Statement.Kind.VIEW),
                        (run, it) -> run.views().create(it)),
                writes(
                        Statement.CreateStream.class,
                        RequiredPrivileges::createStream,
                        (run, it) -> run.streams().create(it)),
                writes(
                        Statement.DropStream.class,
                        (needs, it) -> needs.drop(it.name(), Statement.Kind.TABLE),
                        (run, it) -> run.streams().drop(it)),
                writes(
                        Statement.ClusterView.class,
                        (needs, it) -> needs.on(Privilege.ALTER_ORDER_BY, it.view()),
                        (run, it) -> new AlterViewHandler(run.caller(), run.planner(), run.reply()).cluster(it)),
                writes(
                        Statement.ConfigureView.class,
                        (needs, it) -> needs.on(Privilege.ALTER_SETTINGS, it.view()),
                        (run, it) -> new AlterViewHandler(run.caller(), run.planner(), run.reply()).configure(it)),
                writes(
                        Statement.Drop.class,
                        (needs, it) -> it.names().forEach(name -> needs.drop(name, it.kind())),
                        (run, it) ->
                                new DropHandler(run.caller(), run.instance().background()).run(it, run.undropTime())),
                writes(
                        Statement.Undrop.class,
                        RequiredPrivileges::undrop,
                        (run, it) -> new UndropHandler(run.caller(), run.planner(), run.reply()).run(it)),
                writes(
                        Statement.Rename.class,
                        RequiredPrivileges::rename,
                        (run, it) -> run.renames().rename(it)),
                writes(
                        Statement.RenameDatabase.class,
                        RequiredPrivileges::renameDatabase,
                        (run, it) -> run.renames().renameDatabase(it)),
                writes(
                        Statement.InsertIntoFile.class,
                        (needs, it) -> needs.global(Privilege.FILE),
                        (run, it) -> new FileInsertHandler(run.caller(), run.planner(), run.reply()).run(it)),
                writes(Statement.Attach.class, RequiredPrivileges::attach, Execution::attach),
                writes(
                        Statement.CreateWorkload.class,
                        (needs, it) ->
                                needs.createGlobal(Privilege.CREATE_WORKLOAD, Privilege.DROP_WORKLOAD, it.onExists()),
                        (run, it) -> new WorkloadHandler(run.caller()).create(it)),
                writes(
                        Statement.DropWorkload.class,
                        (needs, it) -> needs.global(Privilege.DROP_WORKLOAD),
                        (run, it) -> new WorkloadHandler(run.caller()).drop(it)));
    }

    private static List<Handler<?>> changes() {
        return List.of(
                writes(
                        Statement.Insert.class,
                        RequiredPrivileges::insert,
                        (run, it) -> new InsertHandler(
                                        run.caller(),
                                        run.planner(),
                                        run.reply(),
                                        run.data(),
                                        run.instance().commits())
                                .run(it)),
                writes(
                        Statement.Consume.class,
                        (needs, it) -> it.streams().forEach(name -> needs.on(Privilege.ALTER_DELETE, name)),
                        (run, it) -> run.streams().consume(it)),
                writes(
                        Statement.Acknowledge.class,
                        (needs, it) -> needs.on(Privilege.ALTER_DELETE, it.stream()),
                        (run, it) -> run.streams().acknowledge(it)),
                writes(Statement.Alter.class, RequiredPrivileges::alter, Execution::alter),
                writes(
                        Statement.Truncate.class,
                        RequiredPrivileges::truncate,
                        (run, it) -> new TruncateHandler(run.caller(), run.planner()).run(it)),
                writes(
                        Statement.Optimize.class,
                        RequiredPrivileges::optimize,
                        (run, it) -> new OptimizeHandler(run.caller(), run.planner()).run(it)),
                writes(
                        Statement.Refresh.class,
                        (needs, it) -> needs.on(Privilege.SYSTEM_VIEWS, it.view()),
                        (run, it) -> run.views().refresh(it)),
                writes(
                        Statement.Backup.class,
                        (needs, it) -> needs.backup(it.request()),
                        (run, it) -> run.backups().backUp(it.request())),
                writes(
                        Statement.Restore.class,
                        (needs, it) -> needs.restore(it.request()),
                        (run, it) -> run.backups().restore(it.request())),
                writes(
                        Statement.SwitchExternalWrites.class,
                        (needs, it) -> needs.global(Privilege.ALL),
                        (run, it) -> run.instance().store().externalWrites().setStopped(!it.start())),
                writes(
                        Statement.DropArrangements.class,
                        (needs, it) -> needs.global(Privilege.SYSTEM_VIEWS),
                        (run, it) ->
                                run.instance().store().part(MemoryBudget.class).dropAll()),
                writes(
                        Statement.SwitchMerges.class,
                        RequiredPrivileges::switchMerges,
                        (run, it) -> run.background().merges(it)),
                writes(
                        Statement.SteerView.class,
                        (needs, it) -> needs.on(Privilege.SYSTEM_VIEWS, it.view()),
                        (run, it) -> run.background().views(it)),
                writes(
                        Statement.FakeTime.class,
                        (needs, it) -> needs.on(Privilege.SYSTEM_VIEWS, it.view()),
                        (run, it) -> run.background().fakeTime(it)));
    }

    private static List<Handler<?>> access() {
        return List.of(
                writes(
                        Statement.CreateUser.class,
                        (needs, it) -> needs.createGlobal(Privilege.CREATE_USER, Privilege.DROP_USER, it.onExists()),
                        (run, it) -> new UserHandler(run.caller()).create(it)),
                writes(
                        Statement.AlterUser.class,
                        (needs, it) -> needs.global(Privilege.ALTER_USER),
                        (run, it) -> new UserHandler(run.caller()).alter(it)),
                writes(
                        Statement.CreateRole.class,
                        (needs, it) -> needs.createGlobal(Privilege.CREATE_ROLE, Privilege.DROP_ROLE, it.onExists()),
                        (run, it) -> new UserHandler(run.caller()).createRole(it)),
                writes(
                        Statement.AlterRole.class,
                        (needs, it) -> needs.global(Privilege.ALTER_ROLE),
                        (run, it) -> new UserHandler(run.caller()).alterRole(it)),
                reads(
                        Statement.SetRole.class,
                        RequiredPrivileges::nothing,
                        (run, it) -> run.session().setRoles(new UserHandler(run.caller()).chosenRoles(it))),
                writes(
                        Statement.DropAccounts.class,
                        (needs, it) -> needs.global(it.roles() ? Privilege.DROP_ROLE : Privilege.DROP_USER),
                        (run, it) -> new UserHandler(run.caller()).drop(it)),
                writes(
                        Statement.GrantPrivileges.class,
                        RequiredPrivileges::grant,
                        (run, it) -> new GrantHandler(run.caller()).privileges(it)),
                writes(
                        Statement.GrantRoles.class,
                        (needs, it) -> needs.global(Privilege.ROLE_ADMIN),
                        (run, it) -> new GrantHandler(run.caller()).roles(it)),
                writes(
                        Statement.CreateToken.class,
                        RequiredPrivileges::tokens,
                        (run, it) -> new TokenHandler(run.caller(), run.reply()).create(it)),
                writes(
                        Statement.DropToken.class,
                        RequiredPrivileges::tokens,
                        (run, it) -> new TokenHandler(run.caller(), run.reply()).drop(it)),
                reads(
                        Statement.ShowTokens.class,
                        (needs, it) -> needs.seeAccount(it.user(), Privilege.SHOW_USERS),
                        (run, it) -> run.accounts().tokens(it)),
                reads(
                        Statement.ShowGrants.class,
                        (needs, it) -> needs.seeAccount(it.name(), Privilege.SHOW_ACCESS),
                        (run, it) -> run.accounts().grants(it)),
                reads(
                        Statement.ShowAccounts.class,
                        (needs, it) -> needs.global(it.roles() ? Privilege.SHOW_ROLES : Privilege.SHOW_USERS),
                        (run, it) -> run.accounts().list(it)),
                reads(
                        Statement.ShowCreateAccount.class,
                        (needs, it) ->
                                needs.seeAccount(it.name(), it.role() ? Privilege.SHOW_ROLES : Privilege.SHOW_USERS),
                        (run, it) -> run.accounts().create(it)));
    }

    private static List<Handler<?>> policies() {
        return List.of(
                writes(
                        Statement.DefinePolicy.class,
                        (needs, it) -> needs.define(
                                it.mode(),
                                Privilege.CREATE_ROW_POLICY,
                                Privilege.ALTER_ROW_POLICY,
                                Privilege.DROP_ROW_POLICY),
                        (run, it) -> run.policies().definePolicy(it)),
                writes(
                        Statement.DropPolicies.class,
                        (needs, it) -> needs.global(Privilege.DROP_ROW_POLICY),
                        (run, it) -> run.policies().dropPolicies(it)),
                reads(
                        Statement.ShowCreatePolicy.class,
                        (needs, it) -> needs.global(Privilege.SHOW_ROW_POLICIES),
                        (run, it) -> run.accounts().policy(it)),
                writes(
                        Statement.DefineProfile.class,
                        (needs, it) -> needs.define(
                                it.mode(),
                                Privilege.CREATE_SETTINGS_PROFILE,
                                Privilege.ALTER_SETTINGS_PROFILE,
                                Privilege.DROP_SETTINGS_PROFILE),
                        (run, it) -> run.policies().defineProfile(it)),
                writes(
                        Statement.DropProfiles.class,
                        (needs, it) -> needs.global(Privilege.DROP_SETTINGS_PROFILE),
                        (run, it) -> run.policies().dropProfiles(it)),
                reads(
                        Statement.ShowCreateProfile.class,
                        (needs, it) -> needs.global(Privilege.SHOW_SETTINGS_PROFILES),
                        (run, it) -> run.accounts().profile(it)));
    }

    private static <S extends Statement> Handler<S> reads(
            Class<S> type, BiConsumer<RequiredPrivileges, S> needs, BiConsumer<Execution, S> action) {
        return new Handler<>(type, false, needs, action);
    }

    private static <S extends Statement> Handler<S> writes(
            Class<S> type, BiConsumer<RequiredPrivileges, S> needs, BiConsumer<Execution, S> action) {
        return new Handler<>(type, true, needs, action);
    }

    static boolean writes(Statement statement) {
        return requireNonNull(HANDLERS.get(statement.getClass())).writes();
    }

    static void run(Execution execution, Statement statement) {
        requireNonNull(HANDLERS.get(statement.getClass())).run(execution, statement);
    }
}
