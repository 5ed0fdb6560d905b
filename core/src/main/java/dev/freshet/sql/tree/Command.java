package dev.freshet.sql.tree;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A statement with the clauses that may close any statement: INTO OUTFILE, FORMAT and SETTINGS. */
public record Command(
        Statement statement,
        @Nullable Outfile outfile,
        @Nullable String format,
        Map<String, String> settings,
        String text) {
    /** The closing settings together with those of the outermost SELECT, which hold for the whole statement too. */
    public Map<String, String> allSettings() {
        Query query = null;
        if (statement instanceof Statement.Select select) {
            query = select.query();
        } else if (statement instanceof Statement.Explain explain
                && explain.options().kind() == ExplainOptions.Kind.ANALYZE) {
            query = explain.query();
        } else if (statement instanceof Statement.Subscribe subscribe) {
            query = subscribe.query();
        } else if (statement instanceof Statement.Consume consume) {
            query = consume.query();
        } else if (statement instanceof Statement.Insert insert
                && insert.source() instanceof Statement.FromQuery source) {
            query = source.query();
        }
        Map<String, String> all =
                new LinkedHashMap<>(query == null ? Map.of() : query.last().settings());
        all.putAll(settings);
        return all;
    }

    public record Outfile(String path, boolean append, boolean truncate) {}
}
