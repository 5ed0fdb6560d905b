package dev.freshet.sql.tree;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What CREATE USER and ALTER USER say of a user. Whatever is null is left as it is.
 *
 * @param deadline is for all the user's methods
 * @param hosts are the texts ANY and LOCAL, and networks such as 10.0.0.0/8
 * @param defaultDatabase is empty for NONE
 */
public record UserOptions(
        MethodChange change,
        List<Method> methods,
        @Nullable Deadline deadline,
        @Nullable List<String> hosts,
        @Nullable Names defaultRoles,
        @Nullable String defaultDatabase,
        @Nullable List<SettingRule> settings) {

    public enum MethodChange {
        NONE,
        REPLACE,
        ADD,
        KEEP_NEWEST
    }

    public enum Secret {
        NONE,
        PASSWORD,
        SHA256_HASH
    }

    /** One way to log in. {@code grants} limits the rights of such a login. */
    public record Method(
            Secret secret,
            String text,
            String salt,
            @Nullable Deadline deadline,
            @Nullable List<Permission> grants) {
        @Override
        public String toString() {
            return secret.name();
        }
    }

    /** VALID UNTIL or VALID FOR. With neither a time nor a span, it is never. */
    public record Deadline(@Nullable Instant time, @Nullable TimeSpan span) {
        /** The deadline in seconds since 1970, or 0 if there is none. */
        public long from(Instant now) {
            Instant end = span == null ? time : span.after(now);
            return end == null ? 0 : Math.max(1, end.getEpochSecond());
        }
    }

    /** The listed users or roles, or with {@code allBut} all others. CURRENT_USER is the empty name. */
    public record Names(List<String> names, boolean allBut) {}
}
