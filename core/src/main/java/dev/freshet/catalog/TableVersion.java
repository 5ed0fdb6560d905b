package dev.freshet.catalog;

/**
 * How far a table has come. The counters only grow, so two versions tell without a query how much lies between them.
 *
 * @param historyFrom is the oldest version from which all changes are still known
 * @param changedAt is when this version was written, in milliseconds since 1970
 * @param oldestRemovalAt is when the oldest of the kept removed rows was removed, or 0 if none is kept
 * @param snapshot is that of a remote table, or else 0. A compaction changes it and leaves the version.
 * @param content is that of the snapshot, which tells it from a rewritten one with the same id
 * @param placesFrom is as {@code historyFrom}, for a view that knows a remote table's rows by their places in its files
 */
public record TableVersion(
        long version,
        long rows,
        long added,
        long removed,
        long historyFrom,
        long changedAt,
        long oldestRemovalAt,
        long snapshot,
        long content,
        long placesFrom) {
    public static final TableVersion NEW = new TableVersion(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

    /** The next version. Removed rows that were not logged cut the history. */
    public TableVersion next(long addedRows, long removedRows, boolean logged, long now) {
        boolean kept = removedRows > 0 && logged;
        return new TableVersion(
                version + 1,
                rows + addedRows - removedRows,
                added + addedRows,
                removed + removedRows,
                removedRows > 0 && !logged ? version + 1 : historyFrom,
                now,
                kept && oldestRemovalAt == 0 ? now : oldestRemovalAt,
                snapshot,
                content,
                placesFrom);
    }

    /** Returns this version as it is once the rows that were removed up to another have been forgotten. */
    public TableVersion forgetting(long upTo, long oldestKeptAt) {
        return new TableVersion(
                version,
                rows,
                added,
                removed,
                Math.max(historyFrom, upTo),
                changedAt,
                oldestKeptAt,
                snapshot,
                content,
                placesFrom);
    }

    /** Returns this version as it is once the snapshots before a compaction have expired. */
    public TableVersion forgettingPlaces(long upTo) {
        return new TableVersion(
                version,
                rows,
                added,
                removed,
                historyFrom,
                changedAt,
                oldestRemovalAt,
                snapshot,
                content,
                Math.max(placesFrom, upTo));
    }

    /** Whether both stand for the same rows, however much history each still has. */
    public boolean hasRowsOf(TableVersion other) {
        return version == other.version
                && added == other.added
                && removed == other.removed
                && changedAt == other.changedAt;
    }

    /** At least the number of rows added or removed since an earlier version. */
    public long changesSince(TableVersion earlier) {
        return added - earlier.added + removed - earlier.removed;
    }
}
