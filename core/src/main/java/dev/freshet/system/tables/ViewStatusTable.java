package dev.freshet.system.tables;

import dev.freshet.catalog.Checkpoint;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.RunResult;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TargetView;
import dev.freshet.catalog.Timing;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Plan;
import dev.freshet.schedule.Background;
import dev.freshet.schedule.ManagedViewScheduler;
import dev.freshet.schedule.RunStatus;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.view.managed.ViewCompiler;
import dev.freshet.view.managed.ViewRead;
import java.math.BigInteger;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.materialized_views. */
record ViewStatusTable(Snapshot snapshot, ViewCompiler compiler, Background background) {
    Plan plan() {
        return Rows.table(
                """
                database String, view String, kind String, state String, read_path String, reason String, lag_seconds Float64,
                pending_rows UInt64, stored_rows UInt64, target_lag Float64, last_refresh_time Nullable(DateTime), last_error String""",
                Stream.concat(
                        snapshot.schema().all(ManagedView.class).stream().map(this::managedRow),
                        Stream.concat(
                                snapshot.schema().all(TriggeredView.class).stream()
                                        .map(this::triggeredRow),
                                background.refreshable().statuses().stream().map(this::refreshableRow))));
    }

    private List<@Nullable Object> refreshableRow(RunStatus status) {
        State state = snapshot.state();
        RunResult result = state.runs(status.view().id()).result();
        Timing.Success success = status.timing().success();
        long pending = result == null
                ? 0
                : result.sources().entrySet().stream()
                        .mapToLong(source ->
                                Math.max(0, state.version(source.getKey()).changesSince(source.getValue())))
                        .sum();
        boolean lags = result == null || pending > 0;
        String shown = switch (status.status()) {
            case "Disabled" -> "Stopped";
            case "Running" -> "Refreshing";
            default -> status.timing().failures() > 0 ? "Failing" : lags ? "Lagging" : "Current";
        };
        return Rows.row(
                status.view().name().database(),
                status.view().name().table(),
                "Refreshable",
                shown,
                "",
                status.blockedBy(),
                lags && success != null ? Math.max(0, status.now() - success.startedAt()) / 1000.0 : 0.0,
                BigInteger.valueOf(pending),
                targetRows(status.view()),
                (double) status.view().refresh().period().roughly().toSeconds(),
                success == null ? null : ViewRefreshesTable.time(success.startedAt()),
                status.timing().exception());
    }

    private BigInteger targetRows(TargetView view) {
        return BigInteger.valueOf(snapshot.schema()
                .find(view.target())
                .map(target -> snapshot.state().version(target.id()).rows())
                .orElse(0L));
    }

    /** A triggered view commits with each insert, so it never lags. */
    private List<@Nullable Object> triggeredRow(TriggeredView view) {
        return Rows.row(
                view.name().database(),
                view.name().table(),
                "Triggered",
                "Current",
                "",
                "",
                0.0,
                BigInteger.ZERO,
                targetRows(view),
                0.0,
                null,
                "");
    }

    private List<@Nullable Object> managedRow(ManagedView view) {
        ManagedViewScheduler.Status status = background.managed().status(view);
        Optional<Checkpoint> checkpoint = snapshot.state().checkpoint(view.id());
        ViewRead read = null;
        String error = status.lastError();
        try {
            read = ViewRead.choose(compiler.compile(view, snapshot), snapshot.state(), QuerySettings.ReadMode.AUTO);
        } catch (QueryException broken) {
            error = String.valueOf(broken.getMessage());
        }
        boolean lags = read == null || read.lag().needsRefresh();
        String state = status.stopped()
                ? "Stopped"
                : !lags ? "Current" : !error.isEmpty() ? "Failing" : status.running() ? "Refreshing" : "Lagging";
        return Rows.row(
                view.name().database(),
                view.name().table(),
                "Managed",
                state,
                read == null ? "" : read.route().toString(),
                read == null ? "" : read.reason(),
                lags ? status.lagMillis() / 1000.0 : 0.0,
                BigInteger.valueOf(read == null ? 0 : read.lag().pendingRows()),
                BigInteger.valueOf(snapshot.state().storedRows(view.id())),
                view.settings().get(ObjectSettings.TARGET_LAG).toMillis() / 1000.0,
                checkpoint
                        .map(each -> Instant.ofEpochSecond(each.takenAt() / 1000))
                        .orElse(null),
                lags ? error : "");
    }
}
