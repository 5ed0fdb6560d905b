package dev.freshet.engine.duckdb;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;
import org.duckdb.DuckDBConnection;
import org.duckdb.ProfilerPrintFormat;

/** Adds up the rows that table scans pass on, after the filters that were pushed into them, from DuckDB's profiles. */
final class ScanCounter {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    static final String USUAL_METRICS =
            "SET tracked_metrics = ['operator.type', 'operator.extra_info', 'operator.intermediate_rows']";

    private final Pattern tables;
    private long rows;

    ScanCounter(Pattern tables) {
        this.tables = tables;
    }

    /** Limits a connection's profiles to the metrics that are needed here. This does not switch profiling on. */
    static void prepare(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(USUAL_METRICS);
        }
    }

    long rows() {
        return rows;
    }

    boolean mayCount(String sql) {
        return tables.matcher(sql).find();
    }

    /** Counts the connection's last statement. */
    void add(Connection connection) throws SQLException {
        String profile = connection.unwrap(DuckDBConnection.class).getProfilingInformation(ProfilerPrintFormat.JSON);
        try {
            MAPPER.readTree(profile).path("operator").forEach(this::add);
        } catch (JsonProcessingException truncated) {
            // The driver cuts off a profile that has a character beyond 16 bits. A count is not worth a failure.
            System.getLogger(ScanCounter.class.getName())
                    .log(System.Logger.Level.DEBUG, "A statement's scans were not counted", truncated);
        }
    }

    private void add(JsonNode operator) {
        // DuckDB applies some conditions in the scan, and others just above it.
        JsonNode scan = operator.path("type").asText().equals("FILTER")
                ? operator.path("children").path(0)
                : operator;
        if (scan.path("type").asText().equals("TABLE_SCAN")
                && tables.matcher(scan.path("extra_info").path("Table").asText())
                        .find()) {
            rows += operator.path("intermediate_rows").asLong();
        } else {
            operator.path("children").forEach(this::add);
        }
    }
}
