package dev.freshet.engine.duckdb;

import dev.freshet.engine.duckdb.print.FileReaders;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The recurring statements of one connection, kept prepared. Parsing is a third of what DuckDB spends on a small one. */
final class ParsedStatements {
    private static final int LONGEST = 32_000;
    private static final int MAX_CHARACTERS = 400_000;
    private static final int MAX_SEEN = 20_000;

    private final Connection connection;
    private final Set<Integer> seen;
    private final Map<String, PreparedStatement> kept = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<String, PreparedStatement> planned = new HashMap<>();
    private int characters;
    private long plannedFor;

    /** The set, which all connections share, has the hashes of the shapes that have run. */
    ParsedStatements(Connection connection, Set<Integer> seen) {
        this.connection = connection;
        this.seen = seen;
    }

    /** The statement, ready to run and not to be closed. There is none for a new shape, as preparing binds once more. */
    Optional<PreparedStatement> find(String sql) throws SQLException {
        if (sql.length() > LONGEST || FileReaders.mayBeCalledIn(sql)) {
            return Optional.empty();
        }
        SqlShape shape = SqlShape.of(sql);
        PreparedStatement statement = kept.get(shape.sql());
        // The driver closes a statement that fails.
        if (statement == null || statement.isClosed()) {
            if (seen.size() > MAX_SEEN) {
                seen.clear();
            }
            if (seen.add(shape.sql().hashCode())) {
                return Optional.empty();
            }
            statement = connection.prepareStatement(shape.sql());
            keep(shape.sql(), statement);
        }
        for (int i = 0; i < shape.parameters().size(); i++) {
            statement.setString(i + 1, shape.parameters().get(i));
        }
        return Optional.of(statement);
    }

    /** One of a few statements that read no table. Under another layout DuckDB would plan it for each run, so it is prepared again. */
    Optional<PreparedStatement> planned(String sql, List<@Nullable Object> parameters, long layout)
            throws SQLException {
        if (layout != plannedFor) {
            for (PreparedStatement outdated : planned.values()) {
                outdated.close();
            }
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

    private void keep(String sql, PreparedStatement statement) throws SQLException {
        characters += kept.put(sql, statement) == null ? sql.length() : 0;
        Iterator<Map.Entry<String, PreparedStatement>> eldest = kept.entrySet().iterator();
        while (characters > MAX_CHARACTERS) {
            Map.Entry<String, PreparedStatement> entry = eldest.next();
            characters -= entry.getKey().length();
            entry.getValue().close();
            eldest.remove();
        }
    }
}
