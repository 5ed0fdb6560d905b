package dev.freshet.bench.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.bench.harness.BenchmarkException;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.stream.IntStream;

/** The 22 queries with their validation parameters: the generator library's texts, put into ClickHouse's dialect. */
final class TpchQueries {
    private static final int COUNT = 22;

    private TpchQueries() {}

    static List<String> all(double scale) {
        return IntStream.rangeClosed(1, COUNT)
                .mapToObj(number -> adapt(number, respell(read(number)), scale))
                .toList();
    }

    private static String read(int number) {
        try (InputStream text = TpchTable.class.getResourceAsStream("queries/q" + number + ".sql")) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new BenchmarkException("Cannot read TPC-H query " + number, e);
        }
    }

    private static String respell(String query) {
        return query.replaceAll("--.*", "")
                .replaceAll("\\s+", " ")
                .replace("( ", "(")
                .replace(" )", ")")
                .replaceAll("(?i)interval '(\\d+)'", "INTERVAL $1")
                .replaceAll("decimal ('[\\d.]+')", "toDecimal64($1, 2)")
                .replace("date('", "toDate('")
                .strip();
    }

    private static String adapt(int number, String query, double scale) {
        return switch (number) {
            // A view must be deterministic, so ties at a LIMIT are broken.
            case 3 -> query.replace(" LIMIT", ", l_orderkey LIMIT");
            case 10 -> query.replace(" LIMIT", ", c_custkey LIMIT");
            case 18 -> query.replace(" LIMIT", ", o_orderkey LIMIT");
            // The specification divides this fraction by the scale factor.
            case 11 ->
                query.replace(
                        "0.0001",
                        new BigDecimal("0.0001")
                                .divide(BigDecimal.valueOf(scale), MathContext.DECIMAL32)
                                .toPlainString());
            // An outer join pads with 0, which is no order's key, and not with NULL.
            case 13 ->
                query.replace("count(o_orderkey)", "countIf(o_orderkey != 0) AS c_count")
                        .replace(" (c_custkey, c_count)", "");
            case 15 -> query.replaceAll("CREATE OR REPLACE VIEW revenue AS (.*); (.*);", "WITH revenue AS ($1) $2");
            // The sum of no rows has to be NULL, as in standard SQL.
            case 20 -> query.replace("sum(", "sumOrNull(");
            default -> query;
        };
    }
}
