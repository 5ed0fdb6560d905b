package dev.freshet.catalog;

import java.util.SortedMap;

/**
 * What a refreshable view's last run that wrote left in its target. It commits with those rows. The components' names are
 * the stored format.
 *
 * @param version counts the results
 * @param fingerprint identifies the query and the definitions under it
 * @param meaning identifies just the query, those of the views in it, and which table is the target
 * @param sources gives, by id, the versions of the tables that the result reflects.
 * @param cursors gives, by id, how far APPEND INCREMENTAL has read each table that is or was its source
 * @param rows are those of the result: the whole target, or what was appended
 * @param changedRows are the source rows that changed since the result before
 * @param lateRows counts all the source rows that have come too late for LOOKBACK since the last run over everything
 */
public record RunResult(
        long version,
        long generatedAt,
        String fingerprint,
        String meaning,
        SortedMap<Long, TableVersion> sources,
        SortedMap<Long, TableVersion> cursors,
        long targetId,
        long targetVersion,
        long rows,
        long readRows,
        long writtenRows,
        long changedRows,
        long lateRows) {
    public boolean isTargetUntouched(State state, TableDefinition target) {
        return target.id() == targetId && state.version(targetId).version() == targetVersion;
    }

    public boolean areSourcesUnchanged(State state) {
        return state.isAt(sources);
    }
}
