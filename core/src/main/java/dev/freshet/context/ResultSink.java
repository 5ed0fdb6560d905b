package dev.freshet.context;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.block.Block;
import dev.freshet.error.QueryException;
import dev.freshet.type.Field;
import java.util.List;

/** Receives one statement's rows. {@link #finish} is called only when the result is complete. */
public interface ResultSink {
    /** Drops the rows. */
    ResultSink NONE = rows -> {};

    default void start(List<Field> columns) {}

    void write(Block rows);

    /** Takes the extra row of WITH TOTALS, after the last ordinary row. As in ClickHouse, a format with no place for it drops it. */
    default void totals(Block row) {}

    /** Passes on the rows so far, for a result that has no end. */
    default void flush() {
        throw new QueryException(
                BAD_ARGUMENTS,
                "A subscription's rows must go out as they come. Use a format such as JSONEachRow or EventStream, or in Java Request.follow");
    }

    default void finish() {}
}
