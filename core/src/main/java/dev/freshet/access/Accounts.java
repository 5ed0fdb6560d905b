package dev.freshet.access;

import static dev.freshet.error.ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.ACCESS_STORAGE_READONLY;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROLE;
import static dev.freshet.error.ErrorCode.UNKNOWN_USER;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** All users and roles at one moment. The map, by id, lacks the user {@code default} until that is changed. */
public record Accounts(Map<Long, Account> stored) {
    public static final Accounts NONE = new Accounts(Map.of());

    public enum Kind {
        USER("user"),
        ROLE("role"),
        EITHER("user or role");

        private final String title;

        Kind(String title) {
            this.title = title;
        }

        public boolean covers(Account account) {
            return this == EITHER || (this == ROLE) == (account.profile() == null);
        }
    }

    /** The accounts of this kind, in the order of their names. */
    public List<Account> all(Kind kind) {
        return everyone()
                .filter(kind::covers)
                .sorted(Comparator.comparing(Account::name))
                .toList();
    }

    private Stream<Account> everyone() {
        return Stream.concat(
                stored.values().stream(),
                Stream.of(Account.DEFAULT).filter(account -> !stored.containsKey(account.id())));
    }

    public Optional<Account> find(long id) {
        return Optional.ofNullable(stored.getOrDefault(id, id == Account.DEFAULT.id() ? Account.DEFAULT : null));
    }

    public Optional<Account> find(Kind kind, String name) {
        return everyone()
                .filter(account -> account.name().equals(name) && kind.covers(account))
                .findFirst();
    }

    public Account get(Kind kind, String name) {
        return find(kind, name)
                .orElseThrow(() -> new QueryException(
                        kind == Kind.USER ? UNKNOWN_USER : UNKNOWN_ROLE,
                        "There is no %s %s".formatted(kind.title, Quoting.backQuoted(name))));
    }

    /** The account, and the roles that count for it, directly or not. */
    public List<Account> withRoles(Account account) {
        List<Account> found = new ArrayList<>(List.of(account));
        Set<Long> seen = new HashSet<>(Set.of(account.id()));
        for (int i = 0; i < found.size(); i++) {
            Profile profile = found.get(i).profile();
            found.get(i).roles().stream()
                    .filter(role -> profile == null || profile.roles().contains(role) != profile.allRolesBut())
                    .filter(seen::add)
                    .flatMap(role -> find(role).stream())
                    .forEach(found::add);
        }
        return found;
    }

    public Accounts with(Account account) {
        if (find(Kind.EITHER, account.name())
                .filter(other -> other.id() != account.id())
                .isPresent()) {
            throw new QueryException(
                    ACCESS_ENTITY_ALREADY_EXISTS,
                    "A user or a role called %s already exists".formatted(Quoting.backQuoted(account.name())));
        }
        if (account.id() == Account.DEFAULT.id()
                && !(account.name().equals(Account.DEFAULT.name())
                        && account.grantable().equals(Rights.ALL))) {
            throw administratorStays();
        }
        Map<Long, Account> changed = new HashMap<>(stored);
        changed.put(account.id(), account);
        return new Accounts(Map.copyOf(changed));
    }

    /** Ids are never used again, so what still names a dropped role gets nothing from it. */
    public Accounts without(Account account) {
        if (account.id() == Account.DEFAULT.id()) {
            throw administratorStays();
        }
        Map<Long, Account> changed = new HashMap<>(stored);
        changed.remove(account.id());
        return new Accounts(Map.copyOf(changed));
    }

    private static QueryException administratorStays() {
        return new QueryException(
                ACCESS_STORAGE_READONLY,
                "The user default keeps its name and all rights, so that somebody can always administer the database");
    }
}
