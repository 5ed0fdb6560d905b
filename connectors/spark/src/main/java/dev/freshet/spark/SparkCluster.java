package dev.freshet.spark;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.external.spark.IcebergName;
import dev.freshet.external.spark.IcebergSlice;
import dev.freshet.external.spark.SparkClient;
import dev.freshet.external.spark.SparkPlan;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Prints the statements that write to Iceberg tables, and tells the session of their catalogs. */
final class SparkCluster implements SparkClient {
    private final Connection connection;
    private final Map<Map<String, String>, String> catalogs = new HashMap<>();

    SparkCluster(Connection connection) {
        this.connection = connection;
    }

    @Override
    public void insert(IcebergName table, SparkPlan rows, boolean overwrites) {
        connection.execute("INSERT %s %s %s".formatted(overwrites ? "OVERWRITE" : "INTO", name(table), query(rows)));
    }

    @Override
    public void merge(IcebergName table, SparkPlan changes, List<Integer> keys) {
        int adds = changes.plan().columns().size() - 1;
        Function<String, String> columns =
                prefix -> IntStream.range(0, adds).mapToObj(i -> prefix + i).collect(joining(", "));
        connection.execute(
                "MERGE INTO %s AS t USING (%s) AS s ON s.c%d = 0%s WHEN MATCHED THEN DELETE WHEN NOT MATCHED AND s.c%3$d = 1 THEN INSERT (%s) VALUES (%s)"
                        .formatted(
                                name(table),
                                query(changes),
                                adds,
                                keys.stream()
                                        .map(key -> " AND t.c%1$d <=> s.c%1$d".formatted(key))
                                        .collect(joining()),
                                columns.apply("c"),
                                columns.apply("s.c")));
    }

    private String query(SparkPlan plan) {
        try {
            return new QueryPrinter(
                            scan -> relation(requireNonNull(plan.slices().get(scan.table()))))
                    .print(plan.plan());
        } catch (UnsupportedOnSpark failure) {
            throw failure.refusal(plan.plan());
        }
    }

    private String relation(IcebergSlice slice) {
        String files = Sql.list(slice.files().stream().sorted().map(Sql::string).toList());
        return name(slice.table())
                + (slice.after() == IcebergSlice.NO_SNAPSHOT
                        ? " VERSION AS OF " + slice.snapshot()
                        : " WITH ('start-snapshot-id' = '%d', 'end-snapshot-id' = '%d')"
                                .formatted(slice.after(), slice.snapshot()))
                + (files.isEmpty() ? "" : " WHERE _file %sIN (%s)".formatted(slice.onlyThose() ? "" : "NOT ", files));
    }

    private String name(IcebergName table) {
        return catalogs.computeIfAbsent(table.catalog(), this::declare) + "."
                + table.parts().stream().map(Sql::name).collect(joining("."));
    }

    private String declare(Map<String, String> properties) {
        String name = "freshet" + catalogs.size();
        String key = "spark.sql.catalog." + name;
        connection.set(key, "org.apache.iceberg.spark.SparkCatalog");
        connection.set(key + ".cache-enabled", "false");
        properties.forEach((property, value) -> connection.set(key + "." + property, value));
        return name;
    }

    @Override
    public void close() {
        connection.close();
    }
}
