package dev.freshet.bench.harness;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** DuckDB in this process, on a file, with its default settings and the same sales. Its SQL is written by hand. */
public final class BareDuckDb implements Database, AutoCloseable {
    public static final String ROLLUP =
            "SELECT time::DATE AS day, count(*) AS orders, sum(price) AS revenue FROM sales WHERE state = 'paid'";

    private final Connection connection;

    public BareDuckDb(Path file) {
        try {
            connection = DriverManager.getConnection("jdbc:duckdb:" + file);
        } catch (SQLException e) {
            throw new BenchmarkException("DuckDB did not open " + file, e);
        }
    }

    public void load(long rows) {
        execute("CREATE TABLE sales (id UBIGINT, buyer UINTEGER, time TIMESTAMP, price DECIMAL(12, 2), state VARCHAR)");
        execute(insert(0, rows));
        execute(
                "CREATE TABLE buyers AS SELECT range::UINTEGER AS id, 'region ' || (range * 613 % 1009 % 25) AS region FROM range("
                        + Sales.BUYERS + ")");
        execute("CHECKPOINT");
    }

    public static String insert(long firstId, long count) {
        return """
                INSERT INTO sales SELECT n + %s, n * 7919 %% 1000003, make_timestamp((%s + n * %s // %s) * 1000000), \
                (100 + n * 104729 %% 49999)::DECIMAL(9, 0) * 0.01, \
                CASE WHEN n * 613 %% 1009 < 800 THEN 'paid' WHEN n * 613 %% 1009 < 950 THEN 'open' ELSE 'cancelled' END \
                FROM range(%s) AS numbers(n)""".formatted(firstId, Sales.START.getEpochSecond(), Sales.SPAN.toSeconds(), count, count);
    }

    @Override
    public String execute(String sql) {
        StringBuilder text = new StringBuilder();
        try (Statement statement = connection.createStatement()) {
            if (statement.execute(sql)) {
                print(statement.getResultSet(), text);
            }
        } catch (SQLException e) {
            throw new BenchmarkException("DuckDB failed on " + sql + "\n" + e.getMessage(), e);
        }
        return text.toString();
    }

    private static void print(ResultSet rows, StringBuilder text) throws SQLException {
        int columns = rows.getMetaData().getColumnCount();
        while (rows.next()) {
            for (int i = 1; i <= columns; i++) {
                Object value = rows.getObject(i);
                text.append(
                        value instanceof BigDecimal decimal
                                ? decimal.stripTrailingZeros().toPlainString()
                                : value);
                text.append(i < columns ? '\t' : '\n');
            }
        }
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new BenchmarkException("DuckDB did not close", e);
        }
    }
}
