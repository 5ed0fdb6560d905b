package dev.freshet.server.console;

import static java.util.Objects.requireNonNull;

import dev.freshet.Result;
import dev.freshet.Session;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;

/** The system tables in Prometheus's text format. They are read with the scraper's own rights. */
public final class Metrics {
    public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final String COUNTER = "_total";
    private static final Map<String, String> QUIET = Map.of("log_queries", "0", "max_result_rows", "0");

    /** The query's last column is the value, and the others are labels. */
    private record Metric(String name, String help, String query) {}

    private static final List<Metric> METRICS = List.of(
            new Metric(
                    "view_lag_seconds",
                    "How long the view's storage has trailed its tables.",
                    "SELECT database, view, kind, lag_seconds FROM system.materialized_views"),
            new Metric(
                    "view_pending_rows",
                    "Changed source rows that the view's storage lacks.",
                    "SELECT database, view, pending_rows FROM system.materialized_views"),
            new Metric(
                    "view_rows",
                    "Rows that the view stores.",
                    "SELECT database, view, stored_rows FROM system.materialized_views"),
            new Metric(
                    "view_refreshes_total",
                    "Refreshes, by strategy, or Failed.",
                    "SELECT database, view, substring(event, 8) AS strategy, value FROM system.view_events WHERE event LIKE 'Refresh%' AND event != 'RefreshMilliseconds'"),
            new Metric(
                    "view_refresh_seconds_total",
                    "The time that they have taken.",
                    "SELECT database, view, value / 1000 FROM system.view_events WHERE event = 'RefreshMilliseconds'"),
            new Metric(
                    "view_reads_total",
                    "Reads of a managed view, by mode.",
                    "SELECT database, view, substring(event, 5) AS mode, value FROM system.view_events WHERE event LIKE 'Read%'"),
            new Metric(
                    "view_alert",
                    "1 while the alert holds.",
                    "SELECT database, view, alert, 1 FROM system.view_alerts"),
            new Metric("alerts", "Alerts that hold.", "SELECT count() FROM system.view_alerts"),
            new Metric(
                    "table_rows",
                    "Rows in the table.",
                    "SELECT database, name AS table, total_rows FROM system.tables WHERE total_rows IS NOT NULL"),
            kafka("lag", "Offsets that a Kafka table has yet to consume.", "lag"),
            kafka("messages_total", "Messages that it has consumed.", "num_messages_read"),
            kafka("broken_messages_total", "Those of them that could not be parsed.", "num_broken_messages"),
            kafka("errors_total", "Its failed attempts, and gaps in its topics.", "num_errors"),
            mirror("lag_seconds", "How long the mirror has trailed its source.", "lag_seconds"),
            mirror("lag_bytes", "The source's log that it has yet to apply.", "lag_bytes"),
            mirror("retained_log_bytes", "The log that the source keeps for it.", "retained_log_bytes"),
            mirror("changes_total", "Changed rows that it has applied.", "applied_changes"),
            mirror("errors_total", "Its failed attempts.", "errors"),
            new Metric(
                    "mirror_tables",
                    "Its tables, by state.",
                    "SELECT database, state, count() FROM system.mirrors GROUP BY database, state"),
            new Metric("queries_running", "Statements that are running.", "SELECT count() - 1 FROM system.processes"),
            event("queries_total", "Statements that have ended.", "Query", 1),
            event("queries_failed_total", "Statements that have failed.", "FailedQuery", 1),
            event("query_seconds_total", "The time that statements have taken.", "QueryTimeMicroseconds", 1_000_000),
            event("inserted_rows_total", "Rows that INSERT has added.", "InsertedRows", 1),
            event("merges_total", "Background merges.", "Merge", 1),
            event("merged_rows_total", "Rows that background merges have read.", "MergedRows", 1));

    private Metrics() {}

    private static Metric event(String name, String help, String event, int divisor) {
        return new Metric(
                name, help, "SELECT value / %d FROM system.events WHERE event = '%s'".formatted(divisor, event));
    }

    /** Each of a mirror's tables has the figure of the whole mirror. */
    private static Metric mirror(String name, String help, String column) {
        return new Metric(
                "mirror_" + name,
                help,
                "SELECT database, max(%s) FROM system.mirrors GROUP BY database".formatted(column));
    }

    private static Metric kafka(String name, String help, String column) {
        return new Metric(
                "kafka_" + name,
                help,
                "SELECT database, table, sum(%s) FROM system.kafka_consumers WHERE is_currently_used GROUP BY database, table"
                        .formatted(column));
    }

    public static void write(Session session, OutputStream out) throws IOException {
        // The Kafka connector brings its system table, and may not be installed.
        boolean hasKafka = Long.valueOf(1)
                .equals(session.request("EXISTS system.kafka_consumers")
                        .settings(QUIET)
                        .fetch()
                        .get(0, 0));
        List<MetricSnapshot> snapshots = METRICS.stream()
                .filter(metric -> hasKafka || !metric.name.startsWith("kafka_"))
                .map(metric -> read(session, metric))
                .toList();
        PrometheusTextFormatWriter.create().write(out, new MetricSnapshots(snapshots));
    }

    private static MetricSnapshot read(Session session, Metric metric) {
        Result result = session.request(metric.query).settings(QUIET).fetch();
        String name = "freshet_" + metric.name.replace(COUNTER, "");
        if (metric.name.endsWith(COUNTER)) {
            CounterSnapshot.Builder counter =
                    CounterSnapshot.builder().name(name).help(metric.help);
            forEach(
                    result,
                    (labels, value) -> counter.dataPoint(CounterSnapshot.CounterDataPointSnapshot.builder()
                            .labels(labels)
                            .value(value)
                            .build()));
            return counter.build();
        }
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder().name(name).help(metric.help);
        forEach(
                result,
                (labels, value) -> gauge.dataPoint(GaugeSnapshot.GaugeDataPointSnapshot.builder()
                        .labels(labels)
                        .value(value)
                        .build()));
        return gauge.build();
    }

    private static void forEach(Result result, ObjDoubleConsumer<Labels> point) {
        int last = result.columnNames().size() - 1;
        result.rows()
                .forEach(row -> point.accept(
                        Labels.of(
                                result.columnNames().subList(0, last),
                                IntStream.range(0, last)
                                        .mapToObj(i -> String.valueOf(row.get(i)))
                                        .toList()),
                        ((Number) requireNonNull(row.get(last))).doubleValue()));
    }
}
