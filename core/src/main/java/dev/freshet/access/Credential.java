package dev.freshet.access;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One way in which a user can log in. Times are seconds since 1970. The components' names are the stored format.
 *
 * @param secret is null if no password is needed
 * @param validUntil is 0 for never
 * @param limit is the most that such a login may do, if there is a limit
 */
public record Credential(
        long id,
        boolean token,
        @Nullable Secret secret,
        long createdAt,
        long validUntil,
        @Nullable Rights limit) {
    public boolean hasExpired(Instant now) {
        return validUntil != 0 && now.getEpochSecond() >= validUntil;
    }

    public Credential until(long time) {
        return new Credential(id, token, secret, createdAt, time, limit);
    }

    Credential with(Secret other) {
        return new Credential(id, token, other, createdAt, validUntil, limit);
    }

    /** ClickHouse's name for this way of logging in. */
    public String method() {
        return secret == null ? "no_password" : "sha256_password";
    }
}
