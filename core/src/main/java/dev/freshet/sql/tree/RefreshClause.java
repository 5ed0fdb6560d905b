package dev.freshet.sql.tree;

import dev.freshet.error.Position;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * When and how a refreshable view runs.
 *
 * @param every says that the runs keep to a grid of periods. Otherwise each starts a period after the last one ended.
 * @param spread is that of RANDOMIZE FOR
 */
public record RefreshClause(
        boolean every,
        TimeSpan period,
        TimeSpan offset,
        TimeSpan spread,
        List<Name> dependsOn,
        Map<String, String> settings,
        Mode mode,
        @Nullable Lookback lookback) {
    public enum Mode {
        REPLACE,
        APPEND,
        APPEND_INCREMENTAL
    }

    /** Only the rows whose column lies within the span before the run are replaced. */
    public record Lookback(TimeSpan span, String column) {}

    /** This clause with the database filled in for each dependency that names none. */
    public RefreshClause in(String database) {
        List<Name> qualified = dependsOn.stream()
                .map(name ->
                        new Name(Objects.requireNonNullElse(name.database(), database), name.table(), Position.NONE))
                .toList();
        return new RefreshClause(every, period, offset, spread, qualified, settings, mode, lookback);
    }
}
