package dev.freshet.access;

import java.util.Set;

/** Who has logged in, and with which credentials. It holds no rights: each statement looks those up anew. */
public record Login(long userId, Set<Long> credentialIds) {
    /** The program that has opened the database's folder. It needs no credential. */
    public static final Login OWNER = new Login(Account.DEFAULT.id(), Set.of());
}
