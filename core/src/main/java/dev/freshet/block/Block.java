package dev.freshet.block;

import dev.freshet.type.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some rows, as a vector for each column. A block never changes, so threads and other blocks may share its vectors. */
public record Block(List<ColumnVector> columns, int size) {
    /** The values are in the Java classes that {@link Type} names. */
    public static Block of(List<Type> types, List<? extends List<? extends @Nullable Object>> rows) {
        BlockBuilder builder = new BlockBuilder(types);
        for (List<? extends @Nullable Object> row : rows) {
            for (int column = 0; column < types.size(); column++) {
                builder.set(column, row.get(column));
            }
            builder.endRow();
        }
        return builder.build();
    }

    /** The rows of all the blocks, in their order. */
    public static Block concat(List<Type> types, List<Block> blocks) {
        if (blocks.size() == 1) {
            return blocks.get(0);
        }
        BlockBuilder builder = new BlockBuilder(types);
        for (Block block : blocks) {
            for (int row = 0; row < block.size; row++) {
                for (int column = 0; column < types.size(); column++) {
                    builder.copy(column, block.column(column), row);
                }
                builder.endRow();
            }
        }
        return builder.build();
    }

    public ColumnVector column(int index) {
        return columns.get(index);
    }

    public @Nullable Object get(int row, int column) {
        return columns.get(column).get(row);
    }

    /** All the values, boxed, for code that works on whole rows. */
    public List<List<@Nullable Object>> rows() {
        List<List<@Nullable Object>> rows = new ArrayList<>(size);
        for (int row = 0; row < size; row++) {
            List<@Nullable Object> values = new ArrayList<>(columns.size());
            for (ColumnVector column : columns) {
                values.add(column.get(row));
            }
            rows.add(values);
        }
        return rows;
    }

    /** A block of the given rows, in the order given. */
    public Block take(int[] rows) {
        return new Block(columns.stream().map(column -> column.take(rows)).toList(), rows.length);
    }
}
