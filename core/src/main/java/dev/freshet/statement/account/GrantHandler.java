package dev.freshet.statement.account;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.access.Rights;
import dev.freshet.sql.tree.Permission;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** GRANT and REVOKE. */
public final class GrantHandler {
    private GrantHandler() {}

    public static List<Permission> qualified(Execution execution, List<Permission> permissions) {
        return permissions.stream()
                .map(each -> each.in(execution.environment().database()))
                .toList();
    }

    public static void privileges(Execution execution, Statement.GrantPrivileges grant) {
        List<Permission> permissions = qualified(execution, grant.permissions());

        AccountChanges.commit(
                execution,
                write -> accounts -> AccountChanges.changeEach(
                        accounts,
                        AccountChanges.named(execution, accounts, Accounts.Kind.EITHER, grant.grantees()),
                        account -> {
                            Account changed = changed(
                                    grant.replace() ? account.withRights(Rights.NONE, Rights.NONE) : account,
                                    grant,
                                    permissions);
                            // REVOKE ALL needs the grant option only for what it really takes away.
                            execution
                                    .authority()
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

    public static void roles(Execution execution, Statement.GrantRoles grant) {
        AccountChanges.commit(execution, write -> accounts -> {
            List<Account> roles = AccountChanges.named(execution, accounts, Accounts.Kind.ROLE, grant.roles());
            return AccountChanges.changeEach(
                    accounts,
                    AccountChanges.named(execution, accounts, Accounts.Kind.EITHER, grant.grantees()),
                    account -> {
                        Set<Long> ids = new HashSet<>(grant.replace() ? Set.of() : account.roles());
                        roles.stream().map(Account::id).forEach(grant.grants() ? ids::add : ids::remove);
                        return account.withRoles(Set.copyOf(ids));
                    });
        });
    }
}
