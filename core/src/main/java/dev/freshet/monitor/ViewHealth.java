package dev.freshet.monitor;

import dev.freshet.catalog.TableVersion;
import dev.freshet.catalog.ViewDefinition;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How recent one view's result is.
 *
 * @param version counts its results
 * @param sources gives the versions that it reflects, by the names of their tables
 * @param watermark is the greatest value of the watermark_column, if there is one
 * @param ageMillis is the time since the result was last known to be current
 */
public record ViewHealth(
        ViewDefinition view,
        long version,
        long generatedAt,
        Map<String, TableVersion> sources,
        @Nullable Watermark watermark,
        long ageMillis,
        long lateRows) {
    /** The time is that of a date or an instant. {@code since} is when the value was first seen, on the view's clock. */
    public record Watermark(String text, @Nullable Instant time, long since) {}
}
