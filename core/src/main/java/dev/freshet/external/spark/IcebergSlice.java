package dev.freshet.external.spark;

import java.util.Set;

/**
 * Rows of a snapshot, for another engine to read.
 *
 * @param after is an earlier snapshot, if only the rows appended since then are meant; else {@link #NO_SNAPSHOT}
 * @param files are the only data files that count, or else those that do not
 */
public record IcebergSlice(IcebergName table, long snapshot, long after, Set<String> files, boolean onlyThose) {
    public static final long NO_SNAPSHOT = 0;
}
