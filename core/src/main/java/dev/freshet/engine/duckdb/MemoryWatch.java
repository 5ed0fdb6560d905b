package dev.freshet.engine.duckdb;

import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.freshet.context.Cancellation;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Holds a statement to its max_memory_usage. DuckDB does not tell which statement uses its memory, so a statement is charged
 * with all the growth since the lowest point of its own run.
 */
final class MemoryWatch {
    /** The tags are those of caches, which DuckDB gives up when it needs the room. */
    private static final String BYTES = """
            SELECT sum(memory_usage_bytes)::BIGINT FROM duckdb_memory()
            WHERE tag %s ('BASE_TABLE', 'METADATA', 'EXTERNAL_FILE_CACHE', 'OBJECT_CACHE')""";

    private final Cancellation cancellation;
    private long lowestBytes;

    MemoryWatch(Cancellation cancellation, long workingBytes) {
        this.cancellation = cancellation;
        this.lowestBytes = workingBytes;
    }

    static long workingBytes(Connection connection) throws SQLException {
        return bytes(connection, "NOT IN");
    }

    static long cachedBytes(Connection connection) throws SQLException {
        return bytes(connection, "IN");
    }

    private static long bytes(Connection connection, String test) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet sum = statement.executeQuery(BYTES.formatted(test))) {
            return sum.next() ? sum.getLong(1) : 0;
        }
    }

    synchronized void check(long workingBytes) {
        lowestBytes = Math.min(lowestBytes, workingBytes);
        if (workingBytes - lowestBytes > cancellation.memoryLimit()) {
            cancellation.fail(
                    MEMORY_LIMIT_EXCEEDED,
                    "The memory in use grew by more than max_memory_usage, %d bytes, while the statement ran"
                            .formatted(cancellation.memoryLimit()));
        }
    }
}
