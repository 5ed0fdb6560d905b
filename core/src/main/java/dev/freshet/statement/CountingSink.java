package dev.freshet.statement;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.format.write.ParquetWriter;
import dev.freshet.system.Activity;
import dev.freshet.type.Field;
import java.util.List;

/** Passes rows on, and counts them. */
public record CountingSink(ResultSink sink, Activity activity) implements ResultSink {
    /** DuckDB writes Parquet itself, so those rows never come by. */
    public static ResultSink around(ResultSink sink, Activity activity) {
        return sink instanceof ParquetWriter ? sink : new CountingSink(sink, activity);
    }

    @Override
    public void start(List<Field> columns) {
        sink.start(columns);
    }

    @Override
    public void write(Block rows) {
        activity.returned(rows.size());
        sink.write(rows);
    }

    @Override
    public void totals(Block row) {
        sink.totals(row);
    }

    @Override
    public void flush() {
        sink.flush();
    }

    @Override
    public void finish() {
        sink.finish();
    }
}
