package dev.freshet.system.tables;

import dev.freshet.catalog.State;
import dev.freshet.catalog.TableVersion;
import dev.freshet.monitor.LagHistory;
import dev.freshet.monitor.Monitor;
import dev.freshet.monitor.ViewHealth;
import dev.freshet.plan.Plan;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;

/** system.view_watermarks, view_alerts, view_alert_log, view_lag_history and workloads. */
final class MonitorTables {
    private MonitorTables() {}

    static Plan watermarks(Monitor.Report report) {
        return Rows.table(
                """
                database String, view String, result_version UInt64, generation_time Nullable(DateTime), age_seconds Float64,
                source_versions Map(String, UInt64), source_commit_times Map(String, DateTime), watermark Nullable(String), late_rows UInt64""",
                report.views().stream()
                        .map(health -> Rows.row(
                                health.view().name().database(),
                                health.view().name().table(),
                                BigInteger.valueOf(health.version()),
                                ViewRefreshesTable.time(health.generatedAt()),
                                (double) health.ageMillis() / 1000,
                                pairs(health, source -> BigInteger.valueOf(source.version())),
                                pairs(health, source -> Instant.ofEpochSecond(source.changedAt() / 1000)),
                                health.watermark() == null
                                        ? null
                                        : health.watermark().text(),
                                BigInteger.valueOf(health.lateRows()))));
    }

    private static List<List<Object>> pairs(ViewHealth health, Function<TableVersion, Object> value) {
        return health.sources().entrySet().stream()
                .map(source -> List.of(source.getKey(), value.apply(source.getValue())))
                .toList();
    }

    static Plan alerts(Monitor.Report report) {
        return Rows.table(
                "database String, view String, alert String, since DateTime, message String",
                report.alerts().stream()
                        .map(alert -> Rows.row(
                                alert.view().database(),
                                alert.view().table(),
                                alert.kind(),
                                alert.since().truncatedTo(ChronoUnit.SECONDS),
                                alert.message())));
    }

    static Plan alertLog(Monitor.Report report) {
        return Rows.table(
                "event_time DateTime64(3), database String, view String, alert String, event String, message String",
                report.events().stream()
                        .map(event -> Rows.row(
                                event.time().truncatedTo(ChronoUnit.MILLIS),
                                event.alert().view().database(),
                                event.alert().view().table(),
                                event.alert().kind(),
                                event.started() ? "started" : "ended",
                                event.alert().message())));
    }

    static Plan lagHistory(Monitor.Report report) {
        return Rows.table(
                "database String, view String, last_time DateTime, step_seconds UInt32, seconds Array(Float32)",
                report.lags().entrySet().stream()
                        .map(each -> Rows.row(
                                each.getKey().database(),
                                each.getKey().table(),
                                each.getValue().lastTime(),
                                LagHistory.STEP.toSeconds(),
                                each.getValue().samples())));
    }

    static Plan workloads(State state) {
        return Rows.table(
                "name String, settings Map(String, String)",
                new TreeMap<>(state.workloads())
                        .values().stream()
                                .map(workload -> Rows.row(
                                        workload.name(),
                                        workload.values().entrySet().stream()
                                                .map(each -> List.of(each.getKey(), each.getValue()))
                                                .toList())));
    }
}
