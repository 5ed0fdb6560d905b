package dev.freshet.access;

import static dev.freshet.error.ErrorCode.ACCESS_ENTITY_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.ACCESS_STORAGE_READONLY;
import static dev.freshet.error.ErrorCode.UNKNOWN_ROLE;
import static dev.freshet.error.ErrorCode.UNKNOWN_USER;

import dev.freshet.collect.Maps;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Place;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All users, roles, row policies and settings profiles at one moment, each by its id. The user {@code default} is stored only once it is changed. */
public record Accounts(Map<Long, Account> stored, Map<Long, RowPolicy> policies, Map<Long, SettingsProfile> profiles) {
    public static final Accounts NONE = new Accounts(Map.of(), Map.of(), Map.of());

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
        return new Accounts(Maps.with(stored, account.id(), account), policies, profiles);
    }

    /** Ids are never used again, so what still names a dropped role gets nothing from it. */
    public Accounts without(Account account) {
        if (account.id() == Account.DEFAULT.id()) {
            throw administratorStays();
        }
        return new Accounts(Maps.with(stored, account.id(), null), policies, Maps.with(profiles, account.id(), null));
    }

    /** The names of those accounts that still exist, in order. */
    public List<String> names(Set<Long> ids) {
        return ids.stream()
                .flatMap(id -> find(id).stream())
                .map(Account::name)
                .sorted()
                .toList();
    }

    public Optional<RowPolicy> policy(String name, Place place) {
        return policies.values().stream()
                .filter(each -> each.name().equals(name) && each.place().equals(place))
                .findFirst();
    }

    public Optional<SettingsProfile> profile(String name) {
        return profiles.values().stream()
                .filter(each -> name.equals(each.name()))
                .findFirst();
    }

    /** Null removes it. */
    public Accounts withPolicy(long id, @Nullable RowPolicy policy) {
        return new Accounts(stored, Maps.with(policies, id, policy), profiles);
    }

    /** Null removes it. */
    public Accounts withProfile(long id, @Nullable SettingsProfile profile) {
        return new Accounts(stored, policies, Maps.with(profiles, id, profile));
    }

    private static QueryException administratorStays() {
        return new QueryException(
                ACCESS_STORAGE_READONLY,
                "The user default keeps its name and all rights, so that somebody can always administer the database");
    }
}
