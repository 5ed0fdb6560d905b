package dev.freshet;

import dev.freshet.access.Accounts;
import dev.freshet.access.Login;
import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.session.Instance;
import dev.freshet.storage.commit.Write;
import dev.freshet.storage.folder.TemporaryFolder;
import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * An open database. It is safe for many threads, each with a {@link Session} of its own. Every failure is a {@link
 * dev.freshet.error.QueryException}.
 */
public final class Freshet implements AutoCloseable {
    private final Instance instance;
    private final @Nullable TemporaryFolder toDelete;

    private Freshet(Instance instance, @Nullable TemporaryFolder toDelete) {
        this.instance = instance;
        this.toDelete = toDelete;
    }

    /** Opens the database in a folder, or creates one there. Only one process can hold a folder. */
    public static Freshet open(Path directory) {
        return open(directory, Map.of());
    }

    /** Opens it with settings of the database, and defaults for its sessions, in one map. */
    public static Freshet open(Path directory, Map<String, String> settings) {
        return open(directory, settings, Clock.systemUTC());
    }

    public static Freshet open(Path directory, Map<String, String> settings, Clock clock) {
        return new Freshet(Instance.open(directory, settings, clock), null);
    }

    /** Opens an empty database that is deleted when it is closed. If the process is killed, the next call of this deletes it. */
    public static Freshet temporary() {
        return temporary(Map.of());
    }

    public static Freshet temporary(Map<String, String> settings) {
        TemporaryFolder folder = TemporaryFolder.in(Path.of(System.getProperty("java.io.tmpdir")));
        try {
            return new Freshet(Instance.open(folder.database(), settings, Clock.systemUTC()), folder);
        } catch (RuntimeException failure) {
            folder.close();
            throw failure;
        }
    }

    /** A session of the user {@code default}, who may do everything. Whoever can open the folder needs no password. */
    public Session session() {
        return session(Login.OWNER);
    }

    /** Checks a password or a token. A user who has no password can log in from a loopback address alone. */
    public Login login(String user, String secret, InetAddress from) {
        Accounts accounts = instance.store().state().accounts();
        Login login = instance.logins().check(accounts, user, secret, from);
        instance.logins().rehash(accounts, login, secret).ifPresent(this::storeHash);
        return login;
    }

    /** The login is good even if its password's new hash cannot be stored. The next one then tries again. */
    private void storeHash(UnaryOperator<Accounts> change) {
        try (Write write = instance.store().write(schema -> List.of(), new Cancellation())) {
            write.change(state -> state.withAccounts(change.apply(state.accounts())));
            write.commit();
        } catch (QueryException failure) {
            System.getLogger(Freshet.class.getName())
                    .log(System.Logger.Level.WARNING, "A password's new hash was not stored", failure);
        }
    }

    /** A session whose every statement has the rights that the login has at that moment. */
    public Session session(Login login) {
        return new Session(instance, login);
    }

    /** Whether the user {@code default} has a password. */
    public boolean hasPassword() {
        return instance.store()
                .state()
                .accounts()
                .find(Login.OWNER.userId())
                .orElseThrow()
                .user()
                .needsPassword();
    }

    /** Rolls back whatever is still running. What was acknowledged is already on disk. */
    @Override
    public synchronized void close() {
        instance.close();
        if (toDelete != null) {
            toDelete.close();
        }
    }
}
