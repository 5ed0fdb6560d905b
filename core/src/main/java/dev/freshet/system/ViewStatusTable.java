package dev.freshet.system;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.schedule.RefreshScheduler;
import dev.freshet.storage.Snapshot;
import dev.freshet.view.ViewCompiler;
import dev.freshet.view.ViewRead;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.materialized_views. */
record ViewStatusTable(Snapshot snapshot, ViewCompiler compiler, RefreshScheduler scheduler) {
    Plan plan() {
        return SystemTables.table(
                """
                database String, view String, kind String, state String, read_path String, reason String, lag_seconds Float64,
                pending_rows UInt64, stored_rows UInt64, target_lag Float64, last_refresh_time Nullable(DateTime), last_error String""",
                Stream.concat(
                        snapshot.schema().views(ViewDefinition.Kind.MANAGED).stream()
                                .map(this::row),
                        snapshot.schema().views(ViewDefinition.Kind.TRIGGERED).stream()
                                .map(this::triggeredRow)));
    }

    /** It commits with each insert, so it never lags. */
    private List<@Nullable Object> triggeredRow(ViewDefinition view) {
        long rows = snapshot.schema()
                .find(view.target())
                .map(target -> snapshot.state().version(target.id()).rows())
                .orElse(0L);
        return SystemTables.row(
                view.name().database(),
                view.name().table(),
                "Triggered",
                "Current",
                "",
                "",
                0.0,
                BigInteger.ZERO,
                BigInteger.valueOf(rows),
                0.0,
                null,
                "");
    }

    private List<@Nullable Object> row(ViewDefinition view) {
        RefreshScheduler.Status status = scheduler.status(view);
        Optional<Checkpoint> checkpoint = snapshot.state().checkpoint(view.id());
        ViewRead read = null;
        String error = status.lastError();
        try {
            read = ViewRead.choose(compiler.compile(view, snapshot), snapshot.state(), QuerySettings.ReadMode.AUTO);
        } catch (QueryException broken) {
            error = String.valueOf(broken.getMessage());
        }
        boolean lags = read == null || read.lag().needsRefresh();
        String state = snapshot.state().stopped().contains(view.id())
                ? "Stopped"
                : !lags ? "Current" : !error.isEmpty() ? "Failing" : status.running() ? "Refreshing" : "Lagging";
        return SystemTables.row(
                view.name().database(),
                view.name().table(),
                "Managed",
                state,
                read == null ? "" : read.route().toString(),
                read == null ? "" : read.reason(),
                lags ? status.lagMillis() / 1000.0 : 0.0,
                BigInteger.valueOf(read == null ? 0 : read.lag().pendingRows()),
                BigInteger.valueOf(checkpoint.stream()
                        .flatMap(each -> each.stageRows().stream())
                        .mapToLong(Long::longValue)
                        .sum()),
                view.settings().get(ObjectSettings.TARGET_LAG).toMillis() / 1000.0,
                checkpoint
                        .map(each -> Instant.ofEpochSecond(each.takenAt() / 1000))
                        .orElse(null),
                lags ? error : "");
    }
}
