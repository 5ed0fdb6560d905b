package dev.freshet.statement.admin;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.BackupSettings;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.statement.Caller;
import dev.freshet.statement.Reply;
import dev.freshet.statement.backup.PartialBackup;
import dev.freshet.statement.backup.PartialRestore;
import dev.freshet.storage.backup.BackupWriter;
import dev.freshet.storage.backup.Chain;
import dev.freshet.storage.backup.Shelves;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.Rows;
import java.util.UUID;
import java.util.stream.Stream;

/** BACKUP and RESTORE. */
public record BackupHandler(Caller caller, QueryPlanner planner, Reply reply, Restores restores) {
    public void backUp(BackupRequest request) {
        try (Shelves shelves = shelves(request)) {
            new BackupWriter(restores.store(), shelves, caller.cancellation())
                    .write(
                            request.isOfEverything(),
                            request.isOfEverything()
                                    ? BackupWriter::everything
                                    : new PartialBackup(caller, request)::of);
        }
        report(request, "BACKUP_CREATED");
    }

    public void restore(BackupRequest request) {
        try (Shelves shelves = shelves(request)) {
            Chain.read(restores.store(), shelves, caller.cancellation(), backup -> {
                if (request.isOfEverything() && backup.isOfEverything()) {
                    requireCreating(request.options());
                    restores.restore(backup, caller.cancellation());
                } else {
                    new PartialRestore(caller, planner, reply, request, backup).run(Restores::prepare);
                }
            });
        }
        report(request, "RESTORED");
    }

    private static void requireCreating(Settings options) {
        if (Stream.of(BackupSettings.CREATE_TABLE, BackupSettings.CREATE_DATABASE)
                .anyMatch(setting -> options.get(setting) == BackupSettings.Creating.MUST_EXIST)) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "RESTORE ALL creates everything, so it does not go with 'must-exist'");
        }
    }

    private Shelves shelves(BackupRequest request) {
        return new Shelves(
                restores.store(), planner.queries().files(), request, caller.settings(), caller.cancellation());
    }

    private void report(BackupRequest request, String status) {
        String id = request.options().get(BackupSettings.ID);
        // The work is done, so a time limit or a KILL must not make it look as if it had failed.
        try (Snapshot snapshot = restores.store().read(new Cancellation())) {
            reply.emit(
                    snapshot,
                    Rows.table(
                            "id String, status String",
                            Stream.of(Rows.row(id.isEmpty() ? UUID.randomUUID().toString() : id, status))));
        }
    }
}
