package dev.freshet.statement.account;

import static dev.freshet.error.ErrorCode.THERE_IS_NO_PROFILE;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROW_POLICY;

import dev.freshet.access.Account;
import dev.freshet.access.AccountText;
import dev.freshet.access.Accounts;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.system.tables.AccessTables;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** SHOW of users, roles, grants and tokens. */
public record ShowAccessHandler(Caller caller, Reply reply) {

    public void grants(Statement.ShowGrants show) {
        lines(
                "grants",
                accounts -> AccountText.grants(
                        accounts, AccountChanges.get(caller, accounts, Accounts.Kind.EITHER, show.name())));
    }

    public void create(Statement.ShowCreateAccount show) {
        lines(
                "statement",
                accounts -> Stream.of(AccountText.create(
                        accounts, AccountChanges.get(caller, accounts, kind(show.role()), show.name()))));
    }

    public void policy(Statement.ShowCreatePolicy show) {
        lines(
                "statement",
                accounts -> Stream.of(AccountText.create(
                        accounts,
                        accounts.policy(show.name().name(), show.name().place().in(caller.database()))
                                .orElseThrow(
                                        () -> new QueryException(UNKNOWN_ROW_POLICY, "There is no such row policy")))));
    }

    public void profile(Statement.ShowCreateProfile show) {
        lines(
                "statement",
                accounts -> Stream.of(AccountText.create(
                        accounts,
                        accounts.profile(show.name())
                                .orElseThrow(() -> new QueryException(
                                        THERE_IS_NO_PROFILE, "There is no such settings profile")))));
    }

    public void list(Statement.ShowAccounts show) {
        lines("name", accounts -> accounts.all(kind(show.roles())).stream().map(Account::name));
    }

    public void tokens(Statement.ShowTokens show) {
        emit(accounts -> AccessTables.tokens(
                List.of(AccountChanges.get(caller, accounts, Accounts.Kind.USER, show.user())), caller.now()));
    }

    private static Accounts.Kind kind(boolean role) {
        return role ? Accounts.Kind.ROLE : Accounts.Kind.USER;
    }

    private void lines(String column, Function<Accounts, Stream<String>> lines) {
        emit(accounts -> Rows.lines(column, lines.apply(accounts)));
    }

    private void emit(Function<Accounts, Plan> rows) {
        try (Snapshot snapshot = caller.read()) {
            reply.emit(snapshot, rows.apply(snapshot.state().accounts()));
        }
    }
}
