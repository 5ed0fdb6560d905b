package dev.freshet.engine.memory.operator;

import dev.freshet.engine.memory.vector.Batch;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a scan reads in the memory engine. Columns go by their stored names. */
public interface MemoryTable {
    long size();

    /** How many rows are read to find those of one key on these columns. */
    double costOfKey(List<String> columns);

    /** Gives the rows, in batches that are not empty. The keys are on the given columns. */
    void read(List<String> columns, @Nullable Keys keys, Consumer<Batch> sink);

    /** A table of rows that are at hand, whose columns have these names. */
    static MemoryTable of(List<String> names, Batch rows) {
        return new MemoryTable() {
            @Override
            public long size() {
                return rows.size();
            }

            @Override
            public double costOfKey(List<String> columns) {
                return Double.POSITIVE_INFINITY;
            }

            @Override
            public void read(List<String> columns, @Nullable Keys keys, Consumer<Batch> sink) {
                if (rows.size() > 0) {
                    sink.accept(rows.select(columns.stream().map(names::indexOf).toList()));
                }
            }
        };
    }
}
