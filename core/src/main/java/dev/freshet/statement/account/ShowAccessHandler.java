package dev.freshet.statement.account;

import dev.freshet.access.Account;
import dev.freshet.access.AccountText;
import dev.freshet.access.Accounts;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.tables.AccessTables;
import dev.freshet.system.tables.SystemTables;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** SHOW of users, roles, grants and tokens. */
public final class ShowAccessHandler {
    private ShowAccessHandler() {}

    public static void grants(Execution execution, Statement.ShowGrants show) {
        lines(
                execution,
                "grants",
                accounts -> AccountText.grants(
                        accounts, AccountChanges.get(execution, accounts, Accounts.Kind.EITHER, show.name())));
    }

    public static void create(Execution execution, Statement.ShowCreateAccount show) {
        lines(
                execution,
                "statement",
                accounts -> Stream.of(AccountText.create(
                        accounts, AccountChanges.get(execution, accounts, kind(show.role()), show.name()))));
    }

    public static void list(Execution execution, Statement.ShowAccounts show) {
        lines(
                execution,
                "name",
                accounts -> accounts.all(kind(show.roles())).stream().map(Account::name));
    }

    public static void tokens(Execution execution, Statement.ShowTokens show) {
        emit(
                execution,
                accounts -> AccessTables.tokens(
                        List.of(AccountChanges.get(execution, accounts, Accounts.Kind.USER, show.user())),
                        execution.environment().now()));
    }

    private static Accounts.Kind kind(boolean role) {
        return role ? Accounts.Kind.ROLE : Accounts.Kind.USER;
    }

    private static void lines(Execution execution, String column, Function<Accounts, Stream<String>> lines) {
        emit(
                execution,
                accounts -> SystemTables.table(
                        column + " String", lines.apply(accounts).map(line -> SystemTables.row(line))));
    }

    private static void emit(Execution execution, Function<Accounts, Plan> rows) {
        try (Snapshot snapshot = execution.read()) {
            execution.emit(snapshot, rows.apply(snapshot.state().accounts()));
        }
    }
}
