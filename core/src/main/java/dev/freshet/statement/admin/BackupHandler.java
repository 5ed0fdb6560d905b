package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.FileAccess;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.storage.backup.Backups;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import dev.freshet.type.Quoting;
import java.nio.file.Path;
import java.util.UUID;
import java.util.stream.Stream;

/** BACKUP ALL and RESTORE ALL. */
public record BackupHandler(Caller caller, Reply reply, FileAccess files, Restores restores) {

    public void backUp(Statement.Backup backup) {
        new Backups(restores.store()).create(folder(backup.path()), caller.cancellation());
        report("BACKUP_CREATED");
    }

    public void restore(Statement.Restore restore) {
        restores.restore(folder(restore.path()), caller.cancellation());
        report("RESTORED");
    }

    private Path folder(String path) {
        if (path.matches("(?i).*\\.(zip|zipx|tar|tgz|tzst|tar\\.\\w+)")) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "A backup is a folder, and cannot be the archive " + Quoting.string(path));
        }
        return files.resolve(path);
    }

    private void report(String status) {
        // The work is done, so a time limit or a KILL must not make it look as if it had failed.
        try (Snapshot snapshot = restores.store().read(new Cancellation())) {
            reply.emit(
                    snapshot,
                    Rows.table(
                            "id String, status String",
                            Stream.of(Rows.row(UUID.randomUUID().toString(), status))));
        }
    }
}
