package dev.freshet.mirrors;

import static dev.freshet.error.ErrorCode.NETWORK_ERROR;

import dev.freshet.catalog.mirror.SourceAddress;
import dev.freshet.connector.source.RefusedTable;
import dev.freshet.error.QueryException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One JDBC connection, made at its first use. Its failures become errors that name the server. */
public final class Link implements AutoCloseable {
    /** A server that says nothing for so long is taken to be gone, unless the statement may take any time. */
    public static final int TIMEOUT_MILLIS = 30_000;

    public interface Connector {
        Connection connect() throws SQLException;
    }

    public interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    private final SourceAddress address;
    private final Connector connector;
    private volatile @Nullable Connection connection;
    private volatile boolean isClosed;

    public Link(SourceAddress address, Connector connector) {
        this.address = address;
        this.connector = connector;
    }

    public <T> T use(Work<T> work) {
        try {
            Connection open = connection;
            if (open == null) {
                open = connector.connect();
                connection = open;
                open.setNetworkTimeout(Runnable::run, TIMEOUT_MILLIS);
            }
            if (isClosed) {
                close();
                throw new SQLException("The connection was closed");
            }
            return work.on(open);
        } catch (SQLException failure) {
            throw failed(address, failure);
        }
    }

    public static QueryException failed(SourceAddress address, Exception cause) {
        return new QueryException(
                NETWORK_ERROR,
                "The source %s failed: %s"
                        .formatted(address, String.valueOf(cause.getMessage()).replaceFirst("\\.$", "")),
                cause);
    }

    /** Does work for one table, and throws {@link RefusedTable} if the server says that the rights or the names do not allow it. */
    public static void forTable(String table, Runnable work) {
        askForTable(table, () -> {
            work.run();
            return true;
        });
    }

    public static <T> T askForTable(String table, Supplier<T> question) {
        try {
            return question.get();
        } catch (QueryException failure) {
            throw refusal(failure)
                    .<RuntimeException>map(cause -> new RefusedTable(table, cause))
                    .orElse(failure);
        }
    }

    /** These are the states in which PostgreSQL and MySQL deny a right, and that in which MySQL lacks a table. */
    public static Optional<SQLException> refusal(QueryException failure) {
        return failure.getCause() instanceof SQLException cause
                        && String.valueOf(cause.getSQLState()).matches("42501|42000|42S02")
                ? Optional.of(cause)
                : Optional.empty();
    }

    /** For work that waits for the source's own transactions, or reads a whole table. */
    public <T> T withoutTimeout(Supplier<T> work) {
        setTimeout(0);
        T result = work.get();
        setTimeout(TIMEOUT_MILLIS);
        return result;
    }

    private void setTimeout(int millis) {
        use(open -> {
            open.setNetworkTimeout(Runnable::run, millis);
            return true;
        });
    }

    public void execute(String sql) {
        use(open -> {
            try (Statement statement = open.createStatement()) {
                return statement.execute(sql);
            }
        });
    }

    /** The values come as text, and NULL as the empty string. */
    public List<List<String>> rows(String sql, Object... parameters) {
        return use(open -> {
            try (PreparedStatement statement = open.prepareStatement(sql)) {
                for (int i = 0; i < parameters.length; i++) {
                    statement.setObject(i + 1, parameters[i]);
                }
                try (ResultSet result = statement.executeQuery()) {
                    List<List<String>> rows = new ArrayList<>();
                    while (result.next()) {
                        List<String> row = new ArrayList<>();
                        while (row.size() < result.getMetaData().getColumnCount()) {
                            row.add(Objects.requireNonNullElse(result.getString(row.size() + 1), ""));
                        }
                        rows.add(row);
                    }
                    return rows;
                }
            }
        });
    }

    public List<String> column(String sql, Object... parameters) {
        return rows(sql, parameters).stream().map(row -> row.get(0)).toList();
    }

    /** Breaks the connection off, also while another thread waits on it. */
    @Override
    public void close() {
        isClosed = true;
        Connection open = connection;
        if (open != null) {
            try {
                open.abort(Runnable::run);
            } catch (SQLException failure) {
                System.getLogger(Link.class.getName())
                        .log(System.Logger.Level.DEBUG, "A connection did not close", failure);
            }
        }
    }
}
