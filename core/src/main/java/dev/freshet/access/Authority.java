package dev.freshet.access;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;

import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SqlSecurity;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one statement, or one view's query, may do. */
public final class Authority {
    /** The authority of plans that the system builds. Unlike the administrator's, it does not change to a definer's inside a view. */
    public static final Authority UNCHECKED = new Authority(Accounts.NONE, Account.DEFAULT, null);

    /** What a limited login cannot do, whatever its list says, as each would let it escape the limit. */
    private static final Rights ADMINISTRATION = Rights.of(
                    List.of(new Permission(Privilege.ACCESS_MANAGEMENT, Place.EVERYWHERE)))
            .with(List.of(new Permission(Privilege.SHOW_ACCESS, Place.EVERYWHERE)), false);

    private final Accounts accounts;
    private final Account user;
    private final @Nullable Rights limit;
    private final Rights rights;

    private Authority(Accounts accounts, Account user, @Nullable Rights limit) {
        this.accounts = accounts;
        this.user = user;
        this.limit = limit;
        Rights own = user.id() == Account.DEFAULT.id()
                ? Rights.ALL
                : accounts.withRoles(user).stream()
                        .map(Account::rights)
                        .reduce(Rights::union)
                        .orElseThrow();
        this.rights = limit == null ? own : own.intersection(limit).minus(ADMINISTRATION);
    }

    /** Fails if the user or a credential is gone or has expired. Where one secret matched several, all their limits hold. */
    public static Authority of(Accounts accounts, Login login, Instant now) {
        Account user = accounts.find(login.userId()).orElseThrow(() -> lapsed("the user has been dropped"));
        List<Credential> used = user.user().credentials().stream()
                .filter(each -> login.credentialIds().contains(each.id()))
                .toList();
        if (used.size() < login.credentialIds().size()) {
            throw lapsed("the password or token has been withdrawn");
        }
        if (used.stream().anyMatch(each -> each.hasExpired(now))) {
            throw lapsed("the password or token has expired");
        }
        return new Authority(
                accounts,
                user,
                used.stream()
                        .flatMap(each -> Stream.ofNullable(each.limit()))
                        .reduce(Rights::intersection)
                        .orElse(null));
    }

    private static QueryException lapsed(String cause) {
        return new QueryException(AUTHENTICATION_FAILED, "Authentication failed: " + cause);
    }

    /** The authority of a view's query, when the view is read or fired under this one. */
    public Authority inside(Definer definer) {
        if (this == UNCHECKED || definer.security() == SqlSecurity.Kind.INVOKER) {
            return this;
        }
        return definer.security() == SqlSecurity.Kind.NONE
                ? new Authority(accounts, Account.DEFAULT, null)
                : new Authority(accounts, accounts.get(Accounts.Kind.USER, definer.user()), definer.limit());
    }

    /** The authority of work that nobody has asked for, such as a scheduled refresh. Inside a view it becomes the definer's. */
    public static Authority background(Accounts accounts) {
        return new Authority(accounts, Account.DEFAULT, null);
    }

    /** The definer of a view that is made under this authority. */
    public Definer definer(SqlSecurity stated) {
        String name = Objects.requireNonNullElse(stated.definer(), user.name());
        if (!name.equals(user.name())) {
            require(Privilege.SET_DEFINER, Place.EVERYWHERE);
            accounts.get(Accounts.Kind.USER, name);
        }
        if (stated.kind() == SqlSecurity.Kind.NONE) {
            require(Privilege.ALLOW_SQL_SECURITY_NONE, Place.EVERYWHERE);
        }
        return new Definer(name, stated.kind(), limit);
    }

    public Account user() {
        return user;
    }

    public boolean isLimited() {
        return limit != null;
    }

    @SuppressWarnings("ReferenceEquality") // It only saves work.
    public boolean hasAll() {
        return rights == Rights.ALL;
    }

    /** As in ClickHouse, any right on an object shows it, and whoever may create or drop a table may do so with a view. */
    public boolean has(Privilege privilege, Place place) {
        return hasAll()
                || switch (privilege) {
                    case SHOW_DATABASES, SHOW_TABLES -> rights.hasAny(place, null);
                    case SHOW_COLUMNS -> rights.hasAny(place, Privilege.SHOW_TABLES);
                    case CREATE_VIEW ->
                        rights.has(new Permission(privilege, place)) || has(Privilege.CREATE_TABLE, place);
                    case DROP_VIEW -> rights.has(new Permission(privilege, place)) || has(Privilege.DROP_TABLE, place);
                    default -> rights.has(new Permission(privilege, place));
                };
    }

    public void require(Privilege privilege, Place place) {
        if (!has(privilege, place)) {
            throw denial(new Permission(privilege, place).toString());
        }
    }

    /** A limited login passes nothing on. Somebody who has no grant option at all is refused even for no rights. */
    public void requireGrantOption(Rights wanted) {
        Rights grantable = isLimited()
                ? Rights.NONE
                : accounts.withRoles(user).stream()
                        .map(Account::grantable)
                        .reduce(Rights::union)
                        .orElseThrow();
        Rights lacking = wanted.minus(grantable);
        if (!lacking.equals(Rights.NONE) || grantable.equals(Rights.NONE)) {
            throw denial(lacking + " WITH GRANT OPTION");
        }
    }

    /** Whether the other's statements count as this one's own. Those of a wider login do not. */
    public boolean covers(Authority other) {
        return user.id() == other.user.id() && (limit == null || limit.equals(other.limit));
    }

    private QueryException denial(String grant) {
        return new QueryException(
                ACCESS_DENIED,
                "%s: Not enough privileges. To execute this query, it's necessary to have the grant %s%s"
                        .formatted(user.name(), grant, limit == null ? "" : ". This token is limited to " + limit));
    }
}
