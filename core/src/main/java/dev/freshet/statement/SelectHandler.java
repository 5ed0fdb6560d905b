package dev.freshet.statement;

import dev.freshet.analyze.Analyzer;
import dev.freshet.format.ParquetWriter;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Query;
import dev.freshet.sql.Statement;
import dev.freshet.storage.Snapshot;
import dev.freshet.view.ViewRead;
import java.util.ArrayList;
import java.util.List;

/** SELECT. */
final class SelectHandler {
    private SelectHandler() {}

    static void run(Execution execution, Statement.Select select) {
        try (Snapshot snapshot = execution.read()) {
            List<ViewRead> reads = new ArrayList<>();
            Analyzer analyzer = execution.analyzer(snapshot, read -> {
                reads.add(read);
                return read.plan(snapshot);
            });
            if (select.query() instanceof Query.Select query && query.totals()) {
                Plan rows = analyzer.withTotals(query, false);
                Plan totals = analyzer.withTotals(query, true);
                execution.sink().start(Plans.fields(rows));
                snapshot.transaction().query(rows, execution.sink()::row);
                snapshot.transaction().query(totals, execution.sink()::totals);
                execution.sink().finish();
            } else {
                Plan plan = analyzer.query(select.query());
                boolean mayBeResident = reads.size() == 1 && !(execution.sink() instanceof ParquetWriter);
                if (!mayBeResident
                        || !execution
                                .instance()
                                .residents()
                                .answer(reads.get(0), plan, execution.sink(), execution.cancellation())) {
                    execution.emit(snapshot, plan);
                }
            }
        }
    }
}
