package dev.freshet.context;

import dev.freshet.block.Block;
import dev.freshet.type.Field;
import java.util.List;

/** Receives one statement's rows. {@link #finish} is called only when the result is complete. */
public interface ResultSink {
    void start(List<Field> columns);

    void write(Block rows);

    /** The extra row of WITH TOTALS, after the last ordinary row. */
    void totals(Block row);

    void finish();
}
