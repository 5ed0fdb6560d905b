package dev.freshet.iceberg.client;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Rows that are ready to join an Iceberg table. */
public interface IcebergFiles {
    long rows();

    /**
     * Adds them in one commit, on top of whatever others have committed meanwhile, and returns the new snapshot.
     *
     * @param replaces says that they take the place of all the table's rows
     * @param properties are set on the table in the same commit
     * @param guard sees the snapshots, newest first, on which the commit would stand, and may refuse it
     */
    long commit(
            boolean replaces,
            Map<String, String> summary,
            Map<String, String> properties,
            Predicate<List<IcebergSnapshot>> guard);
}
