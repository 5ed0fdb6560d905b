package dev.freshet.format.write;

import dev.freshet.context.ResultSink;
import dev.freshet.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Null: runs the query and writes nothing. */
final class NullWriter implements ResultSink {
    @Override
    public void start(List<Field> columns) {}

    @Override
    public void row(@Nullable Object[] values) {}

    @Override
    public void totals(@Nullable Object[] values) {}

    @Override
    public void finish() {}
}
