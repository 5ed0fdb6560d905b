package dev.freshet.statement;

import dev.freshet.analyze.Analyzer;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Query;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Snapshot;

/** SELECT. */
final class SelectHandler {
    private SelectHandler() {}

    static void run(Execution execution, Statement.Select select) {
        try (Snapshot snapshot = execution.read()) {
            Analyzer analyzer = execution.analyzer(snapshot);
            if (select.query() instanceof Query.Select query && query.totals()) {
                Plan rows = analyzer.withTotals(query, false);
                Plan totals = analyzer.withTotals(query, true);
                execution.sink().start(Plans.fields(rows));
                snapshot.transaction().query(rows, execution.sink()::row);
                snapshot.transaction().query(totals, execution.sink()::totals);
                execution.sink().finish();
            } else {
                execution.emit(snapshot, analyzer.query(select.query()));
            }
        }
    }
}
