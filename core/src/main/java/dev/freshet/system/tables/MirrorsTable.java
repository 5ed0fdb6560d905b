package dev.freshet.system.tables;

import dev.freshet.catalog.State;
import dev.freshet.catalog.mirror.Mirror;
import dev.freshet.catalog.mirror.MirroredTable;
import dev.freshet.mirror.Mirrors;
import dev.freshet.mirror.Progress;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Store;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** system.mirrors, which has a row for each table of each mirror's source that was asked for. */
final class MirrorsTable {
    private MirrorsTable() {}

    static Plan of(SystemCatalog.Request request) {
        Store store = request.snapshot().store();
        return Rows.table(
                """
                database String, table String, state String, rows UInt64, copied_rows Nullable(UInt64), estimated_rows Nullable(UInt64),
                position UInt64, lag_seconds Float64, lag_bytes UInt64, retained_log_bytes UInt64, applied_changes UInt64, errors UInt64,
                last_error String""",
                request.state().mirrors().values().stream()
                        .flatMap(mirror -> mirror.tables().keySet().stream()
                                .map(name -> row(store, request.state(), mirror, name))));
    }

    private static List<@Nullable Object> row(Store store, State state, Mirror mirror, String name) {
        MirroredTable table = mirror.table(name);
        Progress progress = store.part(Mirrors.class).progress(mirror);
        Optional<Progress.Copy> copy = progress.copyOf(name);
        return Rows.row(
                mirror.name(),
                name,
                state(table, copy.isPresent(), store.externalWrites().areStopped()),
                BigInteger.valueOf(state.version(table.id()).rows()),
                copy.map(each -> BigInteger.valueOf(each.rows().get())).orElse(null),
                copy.map(each -> BigInteger.valueOf(each.estimatedRows())).orElse(null),
                BigInteger.valueOf(Mirrors.offset(state, mirror).orElse(0)),
                Math.max(0, store.clock().millis() - progress.currentAsOf()) / 1000.0,
                BigInteger.valueOf(progress.backlog().lagBytes()),
                BigInteger.valueOf(progress.backlog().retainedBytes()),
                BigInteger.valueOf(progress.changes()),
                BigInteger.valueOf(progress.failures()),
                table.takesChanges() ? progress.error() : table.reason());
    }

    private static String state(MirroredTable table, boolean isBeingCopied, boolean isPaused) {
        return switch (table.status()) {
            case COPYING -> isPaused ? "Paused" : "Copying";
            case FOLLOWING ->
                isPaused ? "Paused" : isBeingCopied || table.signature().isEmpty() ? "CopyingAgain" : "Following";
            case STOPPED -> "Stopped";
            case LEFT_OUT -> "LeftOut";
        };
    }
}
