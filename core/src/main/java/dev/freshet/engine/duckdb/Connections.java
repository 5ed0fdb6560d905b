package dev.freshet.engine.duckdb;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;

/**
 * Every connection to one DuckDB instance. While a single one is open the instance lives on, with whatever damage it has, and DuckDB
 * offers it to whoever opens the file next.
 */
final class Connections implements AutoCloseable {
    private static final Duration BETWEEN_TRIES = Duration.ofMillis(20);
    private static final int TRIES = 250;

    interface Use<T> {
        T of(Connection connection) throws SQLException;
    }

    private final DuckDBConnection root;
    private final Set<Connection> open = ConcurrentHashMap.newKeySet();

    Connections(Path file, Properties options) throws SQLException {
        // DuckDB refuses to share an instance whose options differ, so this one is new.
        options.put("custom_user_agent", "freshet/" + UUID.randomUUID());
        root = connect(file, options);
    }

    private static DuckDBConnection connect(Path file, Properties options) throws SQLException {
        for (int tried = 1; ; tried++) {
            try {
                return (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:" + file, options);
            } catch (SQLException failure) {
                if (tried == TRIES || !EngineErrors.findsEarlierInstance(failure)) {
                    throw failure;
                }
                LockSupport.parkNanos(BETWEEN_TRIES.toNanos());
            }
        }
    }

    /** Opens one more connection. This fails after {@link #close()}. */
    synchronized Connection open() throws SQLException {
        Connection connection = root.duplicate();
        open.add(connection);
        return connection;
    }

    <T> T briefly(Use<T> use) throws SQLException {
        Connection connection = open();
        try {
            return use.of(connection);
        } finally {
            close(connection);
        }
    }

    /** Closes the connection, after waiting for any statement that another thread runs on it. */
    void close(Connection connection) {
        try {
            connection.close();
        } catch (SQLException failure) {
            System.getLogger(Connections.class.getName())
                    .log(System.Logger.Level.WARNING, "Closing a connection failed", failure);
        }
        open.remove(connection);
    }

    @Override
    public synchronized void close() {
        List.copyOf(open).forEach(this::close);
        close(root);
    }
}
