package dev.freshet.statement.account;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.SET_NON_GRANTED_ROLE;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Credential;
import dev.freshet.access.Networks;
import dev.freshet.access.Profile;
import dev.freshet.access.Secret;
import dev.freshet.access.SettingRules;
import dev.freshet.access.SettingsProfile;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.SettingRule;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.UserOptions;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import java.net.InetAddress;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CREATE, ALTER and DROP of users and roles. */
public record UserHandler(Caller caller) {
    static final int MAX_METHODS = 100;

    public void create(Statement.CreateUser create) {
        UserOptions options = create.options();
        UserOptions.Names roles = options.defaultRoles();
        List<String> granted = roles == null || roles.allBut() ? List.of() : roles.names();
        if (!granted.isEmpty()) {
            caller.authority().require(Privilege.ROLE_ADMIN, Place.EVERYWHERE);
        }
        create(
                create.names(),
                create.onExists(),
                (write, name) -> {
                    Account user = Account.of(write.newId(), name, Profile.NEW);
                    List<Credential> given = credentials(write, options);
                    return accounts -> changed(
                            accounts,
                            user.withRoles(AccountChanges.ids(caller, accounts, Accounts.Kind.ROLE, granted)),
                            options,
                            given);
                },
                options.settings());
    }

    public void createRole(Statement.CreateRole create) {
        create(
                create.names(),
                create.onExists(),
                (write, name) -> {
                    Account role = Account.of(write.newId(), name, null);
                    return accounts -> role;
                },
                create.settings());
    }

    private void create(
            List<String> names,
            Statement.OnExists onExists,
            BiFunction<Write, String, Function<Accounts, Account>> maker,
            @Nullable List<SettingRule> settings) {
        AccountChanges.commit(caller, write -> {
            List<Function<Accounts, Account>> makers =
                    names.stream().map(name -> maker.apply(write, name)).toList();
            return before -> {
                Accounts accounts = before;
                for (Function<Accounts, Account> each : makers) {
                    Account account = each.apply(accounts);
                    Account old = accounts.find(
                                    account.profile() == null ? Accounts.Kind.ROLE : Accounts.Kind.USER, account.name())
                            .orElse(null);
                    if (old == null || onExists != Statement.OnExists.SKIP) {
                        accounts = withSettings(
                                old != null && onExists == Statement.OnExists.REPLACE
                                        ? accounts.without(old)
                                        : accounts,
                                account,
                                settings);
                    }
                }
                return accounts;
            };
        });
    }

    public void alter(Statement.AlterUser alter) {
        AccountChanges.commit(caller, write -> {
            Map<String, List<Credential>> given = new LinkedHashMap<>();
            alter.names().forEach(name -> given.put(name, credentials(write, alter.options())));
            return before -> {
                Accounts accounts = before;
                for (Map.Entry<String, List<Credential>> each : given.entrySet()) {
                    if (!alter.ifExists()
                            || each.getKey().isEmpty()
                            || accounts.find(Accounts.Kind.USER, each.getKey()).isPresent()) {
                        Account user = AccountChanges.get(caller, accounts, Accounts.Kind.USER, each.getKey());
                        accounts = withSettings(
                                accounts,
                                changed(accounts, user, alter.options(), each.getValue())
                                        .renamed(Objects.requireNonNullElse(alter.newName(), user.name())),
                                alter.options().settings());
                    }
                }
                return accounts;
            };
        });
    }

    public void alterRole(Statement.AlterRole alter) {
        AccountChanges.commit(
                caller,
                write -> accounts -> alter.ifExists()
                                && accounts.find(Accounts.Kind.ROLE, alter.name())
                                        .isEmpty()
                        ? accounts
                        : withSettings(
                                accounts,
                                accounts.get(Accounts.Kind.ROLE, alter.name())
                                        .renamed(Objects.requireNonNullElse(alter.newName(), alter.name())),
                                alter.settings()));
    }

    /** The ids of the roles that SET ROLE chooses, which must all have been granted. */
    public @Nullable Set<Long> chosenRoles(Statement.SetRole set) {
        UserOptions.Names names = set.roles();
        if (names == null) {
            return null;
        }
        Set<Long> granted = caller.authority().user().roles();
        Accounts accounts = caller.authority().accounts();
        if (!Set.copyOf(accounts.names(granted)).containsAll(names.names())) {
            throw new QueryException(SET_NON_GRANTED_ROLE, "A role must be granted before it can be set");
        }
        Set<Long> listed = AccountChanges.ids(caller, accounts, Accounts.Kind.ROLE, names.names());
        return granted.stream()
                .filter(id -> listed.contains(id) != names.allBut())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Stores the account. A user's plain values stand in its {@link Profile}, and any other rules in a profile of its own. */
    private static Accounts withSettings(Accounts accounts, Account account, @Nullable List<SettingRule> rules) {
        if (rules == null) {
            return accounts.with(account);
        }
        SettingRules.check(accounts, rules);
        boolean arePlain =
                rules.isEmpty() || (account.profile() != null && rules.stream().allMatch(SettingRule::onlySets));
        return accounts.with(
                        account.profile() == null
                                ? account
                                : account.with(account.user()
                                        .withSettings(arePlain ? new SettingRules(rules).values() : Map.of())))
                .withProfile(account.id(), arePlain ? null : SettingsProfile.ownedBy(account, rules));
    }

    public void drop(Statement.DropAccounts drop) {
        Accounts.Kind kind = drop.roles() ? Accounts.Kind.ROLE : Accounts.Kind.USER;
        AccountChanges.commit(caller, write -> before -> {
            Accounts accounts = before;
            for (String name : drop.names()) {
                if (!drop.ifExists() || before.find(kind, name).isPresent()) {
                    accounts = accounts.without(before.get(kind, name));
                }
            }
            return accounts;
        });
    }

    private List<Credential> credentials(Write write, UserOptions options) {
        Instant now = caller.now();
        return options.methods().stream()
                .map(method -> new Credential(
                        write.newId(),
                        false,
                        switch (method.secret()) {
                            case NONE -> null;
                            case PASSWORD -> Secret.ofPassword(method.text());
                            case SHA256_HASH -> new Secret(0, method.salt(), method.text());
                        },
                        now.getEpochSecond(),
                        method.deadline() == null ? 0 : method.deadline().from(now),
                        GrantHandler.limit(caller, method.grants())))
                .toList();
    }

    private Account changed(Accounts accounts, Account user, UserOptions options, List<Credential> given) {
        Profile old = user.user();
        List<Credential> credentials = switch (options.change()) {
            case NONE -> old.credentials();
            case REPLACE -> given;
            case ADD -> Lists.concat(old.credentials(), given);
            case KEEP_NEWEST ->
                old.credentials()
                        .subList(
                                Math.max(0, old.credentials().size() - 1),
                                old.credentials().size());
        };
        UserOptions.Deadline deadline = options.deadline();
        List<String> hosts = Objects.requireNonNullElse(options.hosts(), old.hosts());
        hosts.forEach(host -> Networks.contains(host, InetAddress.getLoopbackAddress()));

        UserOptions.Names roles = options.defaultRoles();
        return user.with(new Profile(
                checked(credentials.stream()
                        .map(each -> deadline == null ? each : each.until(deadline.from(caller.now())))
                        .toList()),
                hosts,
                roles == null ? old.roles() : AccountChanges.ids(caller, accounts, Accounts.Kind.ROLE, roles.names()),
                roles == null ? old.allRolesBut() : roles.allBut(),
                Objects.requireNonNullElse(options.defaultDatabase(), old.database()),
                old.settings()));
    }

    static List<Credential> checked(List<Credential> credentials) {
        if (credentials.size() > 1 && credentials.stream().anyMatch(each -> each.secret() == null)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "A user who needs no password can have no token or other method, as it would keep nobody out. Set one with ALTER USER first");
        }
        if (credentials.size() > MAX_METHODS) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "A user can have at most %d passwords and tokens (max_authentication_methods_per_user)"
                            .formatted(MAX_METHODS));
        }
        return credentials;
    }
}
