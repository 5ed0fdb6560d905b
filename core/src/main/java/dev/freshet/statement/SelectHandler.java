package dev.freshet.statement;

import dev.freshet.sql.Statement;
import dev.freshet.storage.Snapshot;

/** SELECT. */
final class SelectHandler {
    private SelectHandler() {}

    static void run(Execution execution, Statement.Select select) {
        try (Snapshot snapshot = execution.read()) {
            execution.emit(snapshot, execution.analyzer(snapshot).query(select.query()));
        }
    }
}
