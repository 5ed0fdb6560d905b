package dev.freshet.sql;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement with the clauses that may close any statement: INTO OUTFILE, FORMAT and SETTINGS. */
public record Command(
        Statement statement,
        @Nullable Outfile outfile,
        @Nullable String format,
        Map<String, String> settings) {
    public record Outfile(String path, boolean append, boolean truncate) {}
}
