package dev.freshet.server.serving;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.SESSION_IS_LOCKED;
import static dev.freshet.error.ErrorCode.SESSION_NOT_FOUND;
import static dev.freshet.error.ErrorCode.USER_SESSION_LIMIT_EXCEEDED;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.access.Login;
import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lends each request a session: a new one, or the one that its {@code session_id} names. */
public final class Sessions implements AutoCloseable {
    /** With the login in it, a token never gets the session of a wider login, nor learns that there is one. */
    private record Key(Login login, String id) {}

    private record Idle(Session session, long expiryNanos) {
        boolean isExpired(long nowNanos) {
            return nowNanos - expiryNanos >= 0;
        }
    }

    private static final long SWEEP_INTERVAL_NANOS = Duration.ofSeconds(1).toNanos();

    private final Freshet database;
    private final long maxForUser;
    private final Map<Key, Idle> idle = new HashMap<>();
    private final Set<Key> lockedIds = new HashSet<>();
    private final Set<Lease> leases = new HashSet<>();
    private long lastSweepNanos = System.nanoTime();
    private boolean closed;

    /** The limit is on named sessions, and 0 is none. */
    Sessions(Freshet database, long maxForUser) {
        this.maxForUser = maxForUser;
        this.database = database;
    }

    /** A named session lives on for the timeout after the lease ends. */
    public synchronized Lease lease(Login login, @Nullable NamedSession asked) {
        Key id = asked == null ? null : new Key(login, asked.id());
        if (closed) {
            throw new QueryException(ABORTED, "The server is shutting down");
        }
        if (id != null && lockedIds.contains(id)) {
            throw new QueryException(SESSION_IS_LOCKED, "Session " + id.id() + " is locked by a concurrent client");
        }
        long now = System.nanoTime();
        Idle named = idle.get(id);
        if (now - lastSweepNanos >= SWEEP_INTERVAL_NANOS || (named != null && named.isExpired(now))) {
            lastSweepNanos = now;
            closeIdle(session -> session.isExpired(now));
        }
        Idle kept = idle.remove(id);
        if (kept == null && asked != null && asked.mustExist()) {
            throw new QueryException(SESSION_NOT_FOUND, "Session " + asked.id() + " has expired, or never began");
        }
        if (kept == null && id != null) {
            requireRoom(login);
        }
        Lease lease = new Lease(
                id,
                kept != null ? kept.session() : database.session(login),
                asked == null ? Duration.ZERO : asked.timeout());
        leases.add(lease);
        if (id != null) {
            lockedIds.add(id);
        }
        return lease;
    }

    private void requireRoom(Login login) {
        if (maxForUser > 0
                && idle.size() + lockedIds.size() >= maxForUser
                && Stream.concat(idle.keySet().stream(), lockedIds.stream())
                                .filter(key -> key.login().userId() == login.userId())
                                .count()
                        >= maxForUser) {
            throw new QueryException(
                    USER_SESSION_LIMIT_EXCEEDED,
                    "The user has too many named sessions and native connections: max_sessions_for_user is "
                            + maxForUser);
        }
    }

    /** Cancels the statements of the sessions on loan, which close as they come back. */
    @Override
    public synchronized void close() {
        closed = true;
        leases.forEach(lease -> lease.session.cancel());
        closeIdle(session -> true);
    }

    private void closeIdle(Predicate<Idle> condition) {
        for (Iterator<Idle> sessions = idle.values().iterator(); sessions.hasNext(); ) {
            Idle next = sessions.next();
            if (condition.test(next)) {
                sessions.remove();
                next.session().close();
            }
        }
    }

    private synchronized void giveBack(Lease lease) {
        leases.remove(lease);
        lockedIds.remove(lease.id);
        if (lease.id == null || lease.timeout.isZero() || closed) {
            lease.session.close();
        } else {
            idle.put(lease.id, new Idle(lease.session, System.nanoTime() + lease.timeout.toNanos()));
        }
    }

    public final class Lease implements AutoCloseable {
        private final @Nullable Key id;
        private final Session session;
        private final Duration timeout;

        private Lease(@Nullable Key id, Session session, Duration timeout) {
            this.id = id;
            this.session = session;
            this.timeout = timeout;
        }

        public Session session() {
            return session;
        }

        @Override
        public void close() {
            giveBack(this);
        }
    }
}
