package dev.freshet.mirror;

import static dev.freshet.error.ErrorCode.UNKNOWN_TABLE;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.analyze.data.SourceCall;
import dev.freshet.catalog.mirror.MirrorSettings;
import dev.freshet.connector.source.Source;
import dev.freshet.connector.source.SourceTable;
import dev.freshet.connector.source.UnfitValue;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.block.ValueSpool;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The table functions that read a table of a source once. */
public final class SingleReads {
    private static final int ROWS_BETWEEN_LOOKS = 4096;

    private SingleReads() {}

    /** The plan lasts until the inputs are closed. Without rows, it only has the columns. */
    public static Plan of(Snapshot snapshot, Inputs inputs, SourceCall call, boolean withRows) {
        Settings settings = MirrorSettings.of(call.settings());
        try (Source source = Connections.open(snapshot.store(), call.engine(), call.address(), settings, "")) {
            SourceTable table = source.describe(List.of(call.table())).get(call.table());
            if (table == null) {
                throw new QueryException(
                        UNKNOWN_TABLE,
                        "%s has no table %s".formatted(call.address(), Quoting.identifier(call.table())));
            }
            TableShape shape = new TableShape(table);
            if (!withRows) {
                return Plans.constants(shape.fields(), List.of());
            }
            try (ValueSpool spool = new ValueSpool(inputs.scratchFile(), shape.fields())) {
                AtomicLong rows = new AtomicLong();
                source.read(table, row -> {
                    spool.add(shape.stored(row));
                    if (rows.incrementAndGet() % ROWS_BETWEEN_LOOKS == 0) {
                        snapshot.cancellation().check();
                    }
                });
                return spool.finish();
            }
        } catch (UnfitValue unfit) {
            throw new QueryException(
                    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                    "In the table %s, %s. Correct the value in the source, or read the column's text with the further argument %s = %s"
                            .formatted(
                                    Quoting.identifier(unfit.table()),
                                    unfit.getMessage(),
                                    MirrorSettings.AS_TEXT.name(),
                                    Quoting.string(unfit.table() + "." + unfit.column())));
        }
    }
}
