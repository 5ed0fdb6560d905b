package dev.freshet.context;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneOffset;

/** The settings of a REFRESH clause and of a workload. Some are also a managed view's. */
public final class ScheduleSettings {
    /** A part of each day in UTC, which may run past midnight. If it starts where it ends, it is the whole day. */
    public record Hours(LocalTime from, LocalTime to) {
        public boolean contain(Instant instant) {
            LocalTime time = LocalTime.ofInstant(instant, ZoneOffset.UTC);
            return from.isBefore(to)
                    ? !time.isBefore(from) && time.isBefore(to)
                    : !time.isBefore(from) || time.isBefore(to);
        }
    }

    public static final SettingGroup REFRESH = new SettingGroup("refresh");
    public static final Setting<Long> RETRIES = REFRESH.add(new Setting<>(
            "refresh_retries",
            Long.class,
            2L,
            text -> text.equals("-1")
                    ? Long.valueOf(-1)
                    : Setting.count("refresh_retries", 0, "").parser().apply(text),
            "Further attempts after a failure; -1 is no limit."));
    public static final Setting<Long> FIRST_BACK_OFF = REFRESH.add(
            Setting.count("refresh_retry_initial_backoff_ms", 100, "The pause before the first retry, which doubles."));
    public static final Setting<Long> LONGEST_BACK_OFF =
            REFRESH.add(Setting.count("refresh_retry_max_backoff_ms", 60_000, "The longest pause before a retry."));
    public static final Setting<Duration> DEPENDENCY_TIMEOUT = REFRESH.add(Setting.seconds(
            "dependency_timeout",
            0,
            "Seconds after which a view goes on with a failed parent's last good result; 0 is never."));

    public static final Setting<String> WORKLOAD_NAME =
            REFRESH.add(Setting.text("workload", "", "The workload whose limits its background refreshes keep to."));
    public static final Setting<String> WATERMARK_COLUMN = REFRESH.add(
            Setting.text("watermark_column", "", "The column whose greatest value tells how recent the data is."));
    public static final Setting<Duration> MAX_STALENESS = REFRESH.add(Setting.seconds(
            "max_staleness", 0, "Seconds after which an old result or watermark raises an alert; 0 is never."));
    public static final Setting<Duration> MAX_STALL = REFRESH.add(Setting.seconds(
            "max_watermark_stall", 0, "Seconds for which the watermark may stand still; 0 takes max_staleness."));
    public static final Setting<Long> MAX_AMPLIFICATION = REFRESH.add(Setting.count(
            "max_write_amplification",
            100,
            "Rows that a large refresh may write for each changed source row; 0 is no limit."));

    public static final SettingGroup WORKLOAD = new SettingGroup("workload");
    public static final Setting<Long> MAX_CONCURRENT = WORKLOAD.add(
            Setting.count("max_concurrent_refreshes", 0, "Refreshes that may run at once; 0 is the default's rule."));
    public static final Setting<Duration> TIMEOUT =
            WORKLOAD.add(Setting.seconds("refresh_timeout", 0, "Seconds after which an attempt fails; 0 is no limit."));
    public static final Setting<Hours> OFF_PEAK = WORKLOAD.add(new Setting<>(
            "off_peak",
            Hours.class,
            new Hours(LocalTime.MIDNIGHT, LocalTime.MIDNIGHT),
            ScheduleSettings::hours,
            "The hours in which scheduled refreshes may start."));

    static {
        REFRESH.add(TIMEOUT);
        REFRESH.addHints("all_replicas");
        WORKLOAD.addHints("""
                priority weight max_requests max_io_requests max_cost max_bytes_inflight max_speed max_bytes_per_second
                max_burst max_burst_bytes max_concurrent_threads max_cpus max_cpu_share max_burst_cpu_seconds""");
    }

    private ScheduleSettings() {}

    private static Hours hours(String text) {
        String time = "(?:[01]\\d|2[0-3]):[0-5]\\d";
        if (!text.matches(time + "-" + time)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Setting off_peak must be hours in UTC such as '22:00-06:00', not " + Quoting.string(text));
        }
        return new Hours(LocalTime.parse(text.substring(0, 5)), LocalTime.parse(text.substring(6)));
    }
}
