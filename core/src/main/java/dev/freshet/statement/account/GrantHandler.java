package dev.freshet.statement.account;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Rights;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** GRANT and REVOKE. */
public record GrantHandler(Caller caller) {

    public static List<Permission> qualified(Caller caller, List<Permission> permissions) {
        return permissions.stream().map(each -> each.in(caller.database())).toList();
    }

    /** The rights to which a GRANTS clause limits a password or a token, if there is one. */
    static @Nullable Rights limit(Caller caller, @Nullable List<Permission> grants) {
        return grants == null ? null : Rights.of(qualified(caller, grants));
    }

    public void privileges(Statement.GrantPrivileges grant) {
        List<Permission> permissions = qualified(caller, grant.permissions());

        AccountChanges.commit(
                caller,
                write -> accounts -> AccountChanges.changeEach(
                        accounts,
                        AccountChanges.named(caller, accounts, Accounts.Kind.EITHER, grant.grantees()),
                        account -> {
                            Account changed = changed(
                                    grant.replace() ? account.withRights(Rights.NONE, Rights.NONE) : account,
                                    grant,
                                    permissions);
                            // REVOKE ALL needs the grant option only for what it really takes away.
                            caller.authority()
                                    .requireGrantOption(account.rights()
                                            .minus(changed.rights())
                                            .union(account.grantable().minus(changed.grantable())));
                            return changed;
                        }));
    }

    private static Account changed(Account account, Statement.GrantPrivileges grant, List<Permission> permissions) {
        boolean changesRights = grant.grants() || !grant.grantOption();
        boolean changesOption = !grant.grants() || grant.grantOption();
        return account.withRights(
                changesRights ? account.rights().with(permissions, grant.grants()) : account.rights(),
                changesOption ? account.grantable().with(permissions, grant.grants()) : account.grantable());
    }

    public void roles(Statement.GrantRoles grant) {
        AccountChanges.commit(caller, write -> accounts -> {
            List<Account> roles = AccountChanges.named(caller, accounts, Accounts.Kind.ROLE, grant.roles());
            return AccountChanges.changeEach(
                    accounts,
                    AccountChanges.named(caller, accounts, Accounts.Kind.EITHER, grant.grantees()),
                    account -> {
                        Set<Long> ids = new HashSet<>(grant.replace() ? Set.of() : account.roles());
                        roles.stream().map(Account::id).forEach(grant.grants() ? ids::add : ids::remove);
                        return account.withRoles(Set.copyOf(ids));
                    });
        });
    }
}
