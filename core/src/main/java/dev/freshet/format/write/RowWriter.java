package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;

/** A writer of a format that takes one row after another. */
public interface RowWriter extends ResultSink {
    void row(Block block, int row);

    @Override
    default void write(Block rows) {
        for (int row = 0; row < rows.size(); row++) {
            row(rows, row);
        }
    }
}
