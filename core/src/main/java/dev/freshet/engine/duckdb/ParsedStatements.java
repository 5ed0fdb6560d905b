package dev.freshet.engine.duckdb;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.engine.duckdb.print.FileReaders;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The recurring statements of one connection, kept prepared. DuckDB takes about 8 ms to parse and plan 1,000 characters.
 * Preparing saves the parsing, which is a third of the time of a small statement. DuckDB still plans one anew for each run if it reads a table.
 */
final class ParsedStatements {
    private static final int MAX_LENGTH = 32_000;
    private static final int MAX_CHARACTERS = 400_000;
    private static final int MAX_SEEN = 20_000;

    private final Connection connection;
    private final Set<Integer> seen;

    /** Statements are evicted on the thread that adds one, which is the only thread that uses the connection. */
    private final Cache<String, PreparedStatement> kept = Caffeine.newBuilder()
            .maximumWeight(MAX_CHARACTERS)
            .weigher((String sql, PreparedStatement statement) -> sql.length())
            .evictionListener((sql, statement, cause) -> close(requireNonNull(statement)))
            .executor(Runnable::run)
            .build();

    private final Map<String, PreparedStatement> planned = new HashMap<>();

    private long plannedFor;
    private @Nullable PreparedStatement anyQuery;
    private @Nullable PreparedStatement lastChange;

    /** The set comes from {@link #newShapeSet}. */
    ParsedStatements(Connection connection, Set<Integer> seen) {
        this.connection = connection;
        this.seen = seen;
    }

    /** Holds the hashes of the shapes that have run, for all connections. */
    static Set<Integer> newShapeSet() {
        return Collections.newSetFromMap(Caffeine.newBuilder()
                .maximumSize(MAX_SEEN)
                .executor(Runnable::run)
                .<Integer, Boolean>build()
                .asMap());
    }

    /** Finds the statement, ready to run. The caller must not close it. A shape is prepared only at its second run, as preparing has a cost. */
    Optional<PreparedStatement> find(String sql) throws SQLException {
        if (sql.length() > MAX_LENGTH || FileReaders.mayBeCalledIn(sql)) {
            return Optional.empty();
        }
        SqlShape shape = SqlShape.of(sql);
        PreparedStatement statement = kept.getIfPresent(shape.sql());
        // The driver closes a statement that fails.
        if (statement == null || statement.isClosed()) {

            if (seen.add(shape.sql().hashCode())) {
                return Optional.empty();
            }
            statement = connection.prepareStatement(shape.sql());
            kept.put(shape.sql(), statement);
            // A full cache may turn the newcomer away, and then has closed it.
            if (statement.isClosed()) {
                return Optional.empty();
            }
        }
        for (int i = 0; i < shape.parameters().size(); i++) {
            statement.setString(i + 1, shape.parameters().get(i));
        }
        return Optional.of(statement);
    }

    /**
     * Makes a SELECT ready for one run. Only a prepared statement gives its rows in chunks, and DuckDB would plan that both when it is
     * prepared and when it runs. As the argument of {@code query}, it is planned once. The caller must not close the statement.
     */
    PreparedStatement selectOnce(String sql) throws SQLException {
        if (anyQuery == null || anyQuery.isClosed()) {
            anyQuery = connection.prepareStatement("FROM query(?)");
        }
        anyQuery.setString(1, sql);
        return anyQuery;
    }

    /** The same for a change that returns rows, which {@code query} refuses. The statement lasts until the next such one. */
    PreparedStatement changeOnce(String sql) throws SQLException {
        if (lastChange != null) {
            lastChange.close();
        }
        Optional<String> deferred = SqlShape.withUntypedParameter(sql);
        lastChange = connection.prepareStatement(deferred.orElse(sql));
        if (deferred.isPresent()) {
            lastChange.setInt(1, 0);
        }
        return lastChange;
    }

    /** Finds a statement that reads no table, for which DuckDB also keeps the plan. DDL outdates that plan, so it is then prepared again. */
    Optional<PreparedStatement> planned(String sql, List<@Nullable Object> parameters, long layout)
            throws SQLException {
        if (layout != plannedFor) {
            planned.values().forEach(ParsedStatements::close);
            planned.clear();
            plannedFor = layout;
        }
        PreparedStatement statement = planned.get(sql);
        if (statement == null || statement.isClosed()) {
            statement = connection.prepareStatement(sql);
            planned.put(sql, statement);
        }
        for (int i = 0; i < parameters.size(); i++) {
            statement.setObject(i + 1, parameters.get(i));
        }
        return Optional.of(statement);
    }

    private static void close(PreparedStatement statement) {
        try {
            statement.close();
        } catch (SQLException failure) {
            throw EngineErrors.translate(failure);
        }
    }
}
