package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.session.Instance;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.backup.Backups;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.stream.UpgradedStreams;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.type.Quoting;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** BACKUP ALL and RESTORE ALL. */
public final class BackupHandler {
    private BackupHandler() {}

    public static void backUp(Execution execution, Statement.Backup backup) {
        new Backups(execution.instance().store()).create(folder(execution, backup.path()), execution.cancellation());
        report(execution, "BACKUP_CREATED");
    }

    public static void restore(Execution execution, Statement.Restore restore) {
        Instance instance = execution.instance();
        boolean upgraded = new Backups(instance.store())
                .restore(folder(execution, restore.path()), execution.cancellation(), saved -> {
                    // Objects come back under their ids, by which their dropped selves may still be remembered.
                    instance.background().forgetDropped();
                    instance.residents().clear();
                    return RestoredViews.prepare(saved);
                });
        if (upgraded) {
            UpgradedStreams.carryOver(instance.store(), instance.views());
        }
        report(execution, "RESTORED");
    }

    private static Path folder(Execution execution, String path) {
        if (path.matches("(?i).*\\.(zip|zipx|tar|tgz|tzst|tar\\.\\w+)")) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "A backup is a folder, and cannot be the archive " + Quoting.string(path));
        }
        return execution.instance().files().resolve(path);
    }

    private static void report(Execution execution, String status) {
        // The work is done, so a time limit or a KILL must not make it look as if it had failed.
        try (Snapshot snapshot = execution.instance().store().read(new Cancellation())) {
            execution.emit(
                    snapshot,
                    SystemTables.table(
                            "id String, status String",
                            Stream.of(SystemTables.row(UUID.randomUUID().toString(), status))));
        }
    }
}
