package dev.freshet.system.tables;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Credential;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Permission;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** system.users, roles, grants, role_grants and tokens. None shows a secret, a hash or a salt. */
public final class AccessTables {
    private AccessTables() {}

    static Plan users(Accounts accounts) {
        return Rows.table(
                """
                name String, id UUID, auth_type Array(String), auth_params Array(String), auth_grants Array(String),
                valid_until Array(DateTime64(0)), host_ip Array(String), default_database String""",
                accounts.all(Accounts.Kind.USER).stream()
                        .map(user -> Rows.row(
                                user.name(),
                                new UUID(0, user.id()),
                                each(user, Credential::method),
                                each(user, credential -> "{}"),
                                each(user, AccessTables::limit),
                                each(user, credential -> Instant.ofEpochSecond(credential.validUntil())),
                                user.user().hosts(),
                                user.user().database())));
    }

    private static List<Object> each(Account user, Function<Credential, Object> value) {
        return user.user().credentials().stream().map(value).toList();
    }

    private static String limit(Credential credential) {
        return Objects.toString(credential.limit(), "");
    }

    static Plan roles(Accounts accounts) {
        return Rows.table(
                "name String, id UUID",
                accounts.all(Accounts.Kind.ROLE).stream().map(role -> Rows.row(role.name(), new UUID(0, role.id()))));
    }

    static Plan grants(Accounts accounts) {
        return Rows.table(
                """
                user_name Nullable(String), role_name Nullable(String), access_type String, database Nullable(String),
                table Nullable(String), column Nullable(String), is_partial_revoke UInt8, grant_option UInt8""",
                accounts.all(Accounts.Kind.EITHER).stream()
                        .flatMap(account -> account.rights().steps().stream()
                                .flatMap(step -> step.privileges().stream()
                                        .map(privilege -> Rows.row(
                                                nameIf(Accounts.Kind.USER, account),
                                                nameIf(Accounts.Kind.ROLE, account),
                                                privilege.toString(),
                                                step.place().database(),
                                                step.place().table(),
                                                step.place().column(),
                                                Rows.flag(!step.grants()),
                                                Rows.flag(account.grantable()
                                                        .has(new Permission(privilege, step.place()))))))));
    }

    static Plan roleGrants(Accounts accounts) {
        return Rows.table(
                "user_name Nullable(String), role_name Nullable(String), granted_role_name String",
                accounts.all(Accounts.Kind.EITHER).stream()
                        .flatMap(account -> account.roles().stream()
                                .flatMap(id -> accounts.find(id).stream())
                                .map(role -> Rows.row(
                                        nameIf(Accounts.Kind.USER, account),
                                        nameIf(Accounts.Kind.ROLE, account),
                                        role.name()))));
    }

    private static @Nullable String nameIf(Accounts.Kind kind, Account account) {
        return kind.covers(account) ? account.name() : null;
    }

    public static Plan tokens(List<Account> users, Instant now) {
        return Rows.table(
                "id UInt64, user String, created_at DateTime, valid_until DateTime64(0), expired UInt8, grants String",
                users.stream()
                        .flatMap(user -> user.user().tokens().stream()
                                .map(token -> Rows.row(
                                        BigInteger.valueOf(token.id()),
                                        user.name(),
                                        Instant.ofEpochSecond(token.createdAt()),
                                        Instant.ofEpochSecond(token.validUntil()),
                                        Rows.flag(token.hasExpired(now)),
                                        limit(token)))));
    }
}
