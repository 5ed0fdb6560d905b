package dev.freshet.statement.account;

import static dev.freshet.error.ErrorCode.HAVE_DEPENDENT_OBJECTS;
import static java.util.stream.Collectors.joining;

import dev.freshet.access.Account;
import dev.freshet.access.Accounts;
import dev.freshet.catalog.State;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.UserOptions;
import dev.freshet.statement.Caller;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.table.TtlDefiners;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What the statements that change users and roles share. */
final class AccountChanges {
    private AccountChanges() {}

    /** The change runs twice, the second time under the commit's lock, so slow work and new ids must come before it. */
    static void commit(Caller caller, Function<Write, UnaryOperator<Accounts>> prepare) {
        try (Write write = caller.write(schema -> List.of())) {
            UnaryOperator<Accounts> change = prepare.apply(write);
            write.change(state -> requireDefiners(state.withAccounts(change.apply(state.accounts()))));
            write.commit();
        }
    }

    private static State requireDefiners(State state) {
        String orphans = state.schema().withDetached().stream()
                .filter(each -> (each instanceof ViewDefinition view
                                ? Optional.of(view.query().definer())
                                : TtlDefiners.find(state, each.id()))
                        .filter(definer -> state.accounts()
                                .find(Accounts.Kind.USER, definer.user())
                                .isEmpty())
                        .isPresent())
                .map(view -> view.name().toString())
                .collect(joining(", "));
        if (!orphans.isEmpty()) {
            throw new QueryException(
                    HAVE_DEPENDENT_OBJECTS,
                    "The user is the definer of the views or TTLs of %s. Drop or replace them first"
                            .formatted(orphans));
        }
        return state;
    }

    /** The empty name is that of the current user. */
    static Account get(Caller caller, Accounts accounts, Accounts.Kind kind, String name) {
        return accounts.get(kind, name.isEmpty() ? caller.authority().user().name() : name);
    }

    static Set<Long> ids(Caller caller, Accounts accounts, Accounts.Kind kind, List<String> names) {
        return names.stream()
                .map(name -> get(caller, accounts, kind, name).id())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** ALL leaves out the user default, who keeps every right. */
    static List<Account> named(Caller caller, Accounts accounts, Accounts.Kind kind, UserOptions.Names names) {
        Set<Long> listed = ids(caller, accounts, kind, names.names());
        return accounts.all(kind).stream()
                .filter(each -> names.allBut()
                        ? !listed.contains(each.id()) && each.id() != Account.DEFAULT.id()
                        : listed.contains(each.id()))
                .toList();
    }

    static Accounts changeEach(Accounts accounts, List<Account> chosen, UnaryOperator<Account> change) {
        Accounts changed = accounts;
        for (Account account : chosen) {
            changed = changed.with(change.apply(account));
        }
        return changed;
    }
}
