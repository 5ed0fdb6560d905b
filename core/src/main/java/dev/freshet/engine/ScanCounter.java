package dev.freshet.engine;
import org.duckdb.ProfilerPrintFormat;
import org.duckdb.DuckDBConnection;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;

import java.sql.Connection;
import java.io.IOException;
import java.util.function.Predicate;
import java.sql.SQLException;
import java.io.UncheckedIOException;
/** Adds up the rows that table scans pass on, after the filters that were pushed into them, from DuckDB's profiles. */
final class ScanCounter {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final Predicate<String> tables;
    private long rows;

    ScanCounter(Predicate<String> tables) {
        this.tables = tables;
    }

    long rows() {
        return rows;
    }

    /** Counts the connection's last statement. */
    void add(Connection connection) throws SQLException {
        String profile = connection.unwrap(DuckDBConnection.class).getProfilingInformation(ProfilerPrintFormat.JSON);
        try {
            MAPPER.readTree(profile).path("operator").forEach(this::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void add(JsonNode operator) {
        String table = operator.path("extra_info").path("Table").asText();
        if (operator.path("type").asText().equals("TABLE_SCAN") && !table.startsWith("temp.") && tables.test(table.substring(table.lastIndexOf('.') + 1))) {
            rows += operator.path("intermediate_rows").asLong();
        }
        operator.path("children").forEach(this::add);
    }
}
