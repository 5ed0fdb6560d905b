package dev.freshet.access;

import static dev.freshet.error.ErrorCode.ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;

import dev.freshet.collect.Lists;
import dev.freshet.context.SessionState;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SqlSecurity;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one statement, or one view's query, may do. */
public final class Authority {
    /** The authority of plans that the system builds, where there are no row policies. */
    public static final Authority UNCHECKED =
            new Authority(Accounts.NONE, Account.DEFAULT, null, Context.NONE.unchecked());

    /** A condition that rows must pass, and the user whom {@code currentUser()} means in it. */
    public record RowFilter(String condition, String user) {}

    /**
     * What holds beside the user's own rights.
     *
     * @param roles are those that SET ROLE chose, if it did
     * @param temporary is the database of the session's temporary tables
     * @param reader is whoever reads the dictionary that this authority is inside of
     * @param isFiltered says that the user's row policies apply
     */
    private record Context(
            @Nullable Set<Long> roles,
            @Nullable String temporary,
            @Nullable Authority reader,
            boolean isChecked,
            boolean isFiltered) {
        static final Context NONE = new Context(null, null, null, true, true);

        Context unchecked() {
            return new Context(null, null, null, false, false);
        }
    }

    /** What a limited login cannot do, whatever its list says, as each would let it escape the limit. */
    private static final Rights ADMINISTRATION = Rights.of(
                    List.of(new Permission(Privilege.ACCESS_MANAGEMENT, Place.EVERYWHERE)))
            .with(List.of(new Permission(Privilege.SHOW_ACCESS, Place.EVERYWHERE)), false);

    private final Accounts accounts;
    private final Account user;
    private final @Nullable Rights limit;
    private final Rights rights;

    private final Context context;

    private Authority(Accounts accounts, Account user, @Nullable Rights limit, Context context) {
        this.accounts = accounts;
        this.user = user;
        this.limit = limit;
        this.context = context;
        Rights own = user.id() == Account.DEFAULT.id() || !context.isChecked
                ? Rights.ALL
                : active().stream().map(Account::rights).reduce(Rights::union).orElseThrow();
        this.rights = limit == null ? own : own.intersection(limit).minus(ADMINISTRATION);
    }

    /** The user, and the roles that count now. */
    private List<Account> active() {
        return accounts.withRoles(
                context.roles == null ? user : user.with(user.user().withRoles(context.roles)));
    }

    /** The authority of plans that the system builds. It checks no right, but inside a view the definer's row policies apply. */
    public static Authority unchecked(Accounts accounts) {
        return accounts.policies().isEmpty()
                ? UNCHECKED
                : new Authority(accounts, Account.DEFAULT, null, UNCHECKED.context);
    }

    public static String temporaryDatabase(SessionState session) {
        return Place.TEMPORARY + "." + session.key();
    }

    /** This authority with the session's roles and temporary tables. */
    public Authority in(SessionState session) {
        return new Authority(
                accounts, user, limit, new Context(session.roles(), temporaryDatabase(session), null, true, true));
    }

    /** For what a table's definition reads, which no temporary table may hide. */
    public Authority withoutSession() {
        return context.temporary == null
                ? this
                : new Authority(
                        accounts,
                        user,
                        limit,
                        new Context(context.roles, null, context.reader, context.isChecked, context.isFiltered));
    }

    public @Nullable String temporaryDatabase() {
        return context.temporary;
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
                        .orElse(null),
                Context.NONE);
    }

    /** What this authority has become in a later state. It fails as {@link #of} does. */
    public Authority renewed(Accounts later, Login login, Instant now) {
        Authority own = of(later, login, now);
        return new Authority(later, own.user, own.limit, context);
    }

    /** Is equal for authorities that have the same rights and row policies in every state. */
    public Object identity() {
        return Arrays.asList(user.id(), limit, context.roles);
    }

    private static QueryException lapsed(String cause) {
        return new QueryException(AUTHENTICATION_FAILED, "Authentication failed: " + cause);
    }

    /** The authority of a view's query, when the view is read or fired under this one. */
    public Authority inside(Definer definer) {
        if (this == UNCHECKED || definer.security() == SqlSecurity.Kind.INVOKER) {
            return withoutSession();
        }
        return as(definer, null);
    }

    /** As {@link #inside}, but the reader's row policies apply as well, so that a dictionary shows no row that its table would hide. */
    public Authority insideDictionary(Definer definer) {
        return this == UNCHECKED ? this : as(definer, this);
    }

    private Authority as(Definer definer, @Nullable Authority reader) {
        boolean hasUser = definer.security() != SqlSecurity.Kind.NONE;
        return new Authority(
                accounts,
                hasUser ? accounts.get(Accounts.Kind.USER, definer.user()) : Account.DEFAULT,
                hasUser && context.isChecked ? definer.limit() : null,
                new Context(null, null, reader, context.isChecked, hasUser));
    }

    /** The conditions that row policies put on a table or a view. */
    public List<RowFilter> filters(Place table) {
        if (accounts.policies().isEmpty()) {
            return List.of();
        }
        Optional<String> own = context.isFiltered
                ? RowPolicy.filter(accounts.policies().values(), table, active(), accounts.withRoles(user))
                : Optional.empty();
        return Lists.concat(
                own.map(condition -> new RowFilter(condition, user.name())).stream()
                        .toList(),
                context.reader == null ? List.of() : context.reader.filters(table));
    }

    /** Whether the user may read every column and every row. */
    public boolean seesAllOf(Place table) {
        return has(Privilege.SELECT, table) && filters(table).isEmpty();
    }

    /** For what cannot apply a policy. Whoever may drop the policy is let through. */
    public void requireUnfiltered(Place table, String action) {
        if (!filters(table).isEmpty()
                && !(context.isChecked && context.reader == null && has(Privilege.DROP_ROW_POLICY, Place.EVERYWHERE))) {
            throw new QueryException(
                    ACCESS_DENIED,
                    "%s: A row policy hides rows of %s, and so rules out %s".formatted(user.name(), table, action));
        }
    }

    /** SET ROLE changes none of these, or it would be a way around their bounds. */
    public SettingRules settings() {
        return SettingRules.of(accounts, accounts.withRoles(user));
    }

    /** Fails if a profile of the user's forbids one of the changes. */
    public void requireSettings(Map<String, String> changes) {
        if (!changes.isEmpty() && context.isChecked && !accounts.profiles().isEmpty()) {
            settings().requireAllowed(changes);
        }
    }

    /** The roles that count now, directly or not. */
    public List<Account> roles() {
        return active().stream().skip(1).toList();
    }

    /** Whether the privilege is held on some of the table's columns, but not on all. */
    public boolean hasOnlyOnColumns(Privilege privilege, Place table) {
        return !has(privilege, table) && !Place.isTemporary(table.database()) && rights.hasSomewhere(privilege, table);
    }

    /** Fails if the user may read some of the table's columns, but not all. */
    public void requireAllColumns(Place table) {
        if (hasOnlyOnColumns(Privilege.SELECT, table)) {
            require(Privilege.SELECT, table);
        }
    }

    /** The authority of work that nobody has asked for, such as a scheduled refresh. Inside a view it becomes the definer's. */
    public static Authority background(Accounts accounts) {
        return new Authority(accounts, Account.DEFAULT, null, Context.NONE);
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

    public Accounts accounts() {
        return accounts;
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
        if (Place.isTemporary(place.database()) && !hasAll()) {
            return Objects.equals(place.database(), context.temporary);
        }
        return hasAll()
                || switch (privilege) {
                    case SHOW_DATABASES, SHOW_TABLES -> rights.hasAny(place, null);
                    case SHOW_COLUMNS -> rights.hasAny(place, Privilege.SHOW_TABLES);
                    case CREATE_VIEW, CREATE_DICTIONARY ->
                        rights.has(new Permission(privilege, place)) || has(Privilege.CREATE_TABLE, place);
                    case DROP_VIEW, DROP_DICTIONARY ->
                        rights.has(new Permission(privilege, place)) || has(Privilege.DROP_TABLE, place);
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
                : active().stream()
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

    public QueryException denial(String grant) {
        return new QueryException(
                ACCESS_DENIED,
                "%s: Not enough privileges. To execute this query, it's necessary to have the grant %s%s"
                        .formatted(user.name(), grant, limit == null ? "" : ". This token is limited to " + limit));
    }
}
