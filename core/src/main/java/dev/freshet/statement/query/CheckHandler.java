package dev.freshet.statement.query;

import static dev.freshet.error.ErrorCode.INCORRECT_QUERY;

import dev.freshet.catalog.ViewDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Statement;
import dev.freshet.statement.Execution;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.system.tables.SystemTables;
import dev.freshet.view.check.Comparison;
import dev.freshet.view.check.ViewCheck;
import java.math.BigInteger;
import java.util.Map;
import java.util.stream.Stream;

/** CHECK VIEW. */
public final class CheckHandler {
    private CheckHandler() {}

    public static void run(Execution execution, Statement.CheckView check) {
        try (Snapshot snapshot = execution.read()) {
            execution.shield(snapshot.schema(), execution.qualify(check.view()));
            if (!(execution.get(snapshot.schema(), check.view()) instanceof ViewDefinition view)) {
                throw new QueryException(
                        INCORRECT_QUERY, check.view().position(), execution.qualify(check.view()) + " is not a view");
            }
            snapshot.lakes()
                    .look(Lists.concat(
                            snapshot.schema().underQuery(view),
                            snapshot.schema().under(view)));
            Comparison result = ViewCheck.run(
                    snapshot,
                    view,
                    reading("hybrid", execution).analyzer(snapshot),
                    reading("live", execution).analyzer(snapshot));
            execution.emit(
                    snapshot,
                    SystemTables.table(
                            "ok UInt8, stored_rows UInt64, expected_rows UInt64, missing_rows UInt64, extra_rows UInt64, stored_checksum UInt64, expected_checksum UInt64",
                            Stream.of(SystemTables.row(
                                    SystemTables.flag(result.isEqual()),
                                    BigInteger.valueOf(result.stored().rows()),
                                    BigInteger.valueOf(result.expected().rows()),
                                    BigInteger.valueOf(result.missing()),
                                    BigInteger.valueOf(result.extra()),
                                    result.stored().checksum(),
                                    result.expected().checksum()))));
        }
    }

    private static Execution reading(String mode, Execution execution) {
        return execution.with(Map.of(QuerySettings.VIEW_READ_MODE.name(), mode));
    }
}
