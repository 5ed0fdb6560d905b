package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.type.Field;
import java.util.List;

/** Null: runs the query and writes nothing. */
public final class NullWriter implements RowWriter {
    @Override
    public void start(List<Field> columns) {}

    @Override
    public void row(Block block, int row) {}

    @Override
    public void finish() {}
}
