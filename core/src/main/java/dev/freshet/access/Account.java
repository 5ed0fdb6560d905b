package dev.freshet.access;

import static java.util.Objects.requireNonNull;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user or a role. They share one set of names. The components' names are the stored format.
 *
 * @param grantable are the rights that it may pass on
 * @param roles are the ids of the roles granted to it
 * @param profile is null for a role
 */
public record Account(
        long id,
        String name,
        Rights rights,
        Rights grantable,
        Set<Long> roles,
        @Nullable Profile profile) {
    /** The administrator, who always exists and may do everything. */
    public static final Account DEFAULT = new Account(0, "default", Rights.ALL, Rights.ALL, Set.of(), Profile.NEW);

    public static Account of(long id, String name, @Nullable Profile profile) {
        return new Account(id, name, Rights.NONE, Rights.NONE, Set.of(), profile);
    }

    public Profile user() {
        return requireNonNull(profile);
    }

    public Account renamed(String other) {
        return new Account(id, other, rights, grantable, roles, profile);
    }

    public Account with(Profile other) {
        return new Account(id, name, rights, grantable, roles, other);
    }

    public Account withRights(Rights held, Rights passedOn) {
        return new Account(id, name, held, passedOn, roles, profile);
    }

    public Account withRoles(Set<Long> others) {
        return new Account(id, name, rights, grantable, others, profile);
    }
}
