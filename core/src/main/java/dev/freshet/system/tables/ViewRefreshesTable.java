package dev.freshet.system.tables;

import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.State;
import dev.freshet.catalog.Timing;
import dev.freshet.plan.Plan;
import dev.freshet.schedule.RunStatus;
import dev.freshet.system.Rows;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** system.view_refreshes, with ClickHouse's columns. */
final class ViewRefreshesTable {
    private ViewRefreshesTable() {}

    static Plan plan(State state, List<RunStatus> statuses) {
        return Rows.table(
                """
                database String, view String, uuid UUID, status String, last_success_time Nullable(DateTime),
                last_success_duration_ms Nullable(UInt64), last_refresh_time Nullable(DateTime), last_refresh_replica String,
                next_refresh_time Nullable(DateTime), exception String, retry UInt64, progress Nullable(Float64),
                read_rows Nullable(UInt64), read_bytes Nullable(UInt64), total_rows Nullable(UInt64),
                written_rows Nullable(UInt64), written_bytes Nullable(UInt64)""",
                statuses.stream()
                        .map(status ->
                                row(status, state.runs(status.view().id()).result())));
    }

    private static List<@Nullable Object> row(RunStatus status, @Nullable RunResult result) {
        Timing timing = status.timing();
        Timing.Success success = timing.success();
        boolean isRunning = status.runningSince() != Timing.NEVER;
        boolean hasRun = isRunning || timing.run().id() > 0;
        BigInteger read = result == null || isRunning ? null : BigInteger.valueOf(result.readRows());
        return Rows.row(
                status.view().name().database(),
                status.view().name().table(),
                new UUID(0, status.view().id()),
                status.status(),
                success == null ? null : time(success.startedAt()),
                success == null ? null : BigInteger.valueOf(success.millis()),
                hasRun ? time(isRunning ? status.runningSince() : timing.endedAt()) : null,
                "",
                time(status.nextRun()),
                timing.exception(),
                BigInteger.valueOf(timing.failures()),
                hasRun ? status.progress() : null,
                read,
                null,
                read,
                result == null || isRunning ? null : BigInteger.valueOf(result.writtenRows()),
                null);
    }

    static @Nullable Instant time(long millis) {
        return millis == Timing.NEVER ? null : Instant.ofEpochSecond(Math.floorDiv(millis, 1000));
    }
}
