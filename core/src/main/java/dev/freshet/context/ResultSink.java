package dev.freshet.context;

import dev.freshet.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives one statement's rows. {@link #finish} is called only when the result is complete. */
public interface ResultSink {
    void start(List<Field> columns);

    /** Values are in the Java classes that {@link Type} names. The array may be reused after the call. */
    void row(@Nullable Object[] values);

    /** The extra row of WITH TOTALS, after the last ordinary row. */
    void totals(@Nullable Object[] values);

    void finish();
}
