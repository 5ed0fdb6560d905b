package dev.freshet.format.read;

import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.format.file.Source;
import dev.freshet.plan.Plan;
import dev.freshet.type.Field;
import java.util.List;

/** How the data of one format is read. */
public interface InputFormat {
    /** Takes in all the data. This happens before the statement has a transaction or a lock, so a slow client holds nobody up. */
    ReceivedRows receive(List<Source> sources, List<Field> wanted, ReadContext context);

    /** The rows of files that come without a structure, with the columns that the files declare or suggest. */
    Plan infer(List<Source> sources, ReadContext context, Transaction transaction);
}
