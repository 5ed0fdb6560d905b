package dev.freshet.access;

import java.util.List;
import java.util.Set;

/** The users and roles to which a policy or a profile applies: those with these ids, or all others. The components' names are the stored format. */
public record Holders(Set<Long> ids, boolean allBut) {
    public static final Holders NONE = new Holders(Set.of(), false);

    /** The accounts are a user and that user's roles. */
    boolean include(List<Account> accounts) {
        return accounts.stream().anyMatch(account -> ids.contains(account.id())) != allBut;
    }
}
