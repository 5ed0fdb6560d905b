package dev.freshet.context;

import dev.freshet.block.Block;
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

    default void finish() {}
}
