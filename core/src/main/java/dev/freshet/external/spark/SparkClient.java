package dev.freshet.external.spark;

import java.util.List;

/** A session on a cluster. It reads Iceberg tables and writes to them, and no row passes through here. */
public interface SparkClient extends AutoCloseable {
    /** Columns are matched by position. */
    void insert(IcebergName table, SparkPlan rows, boolean overwrites);

    /**
     * In one commit, removes the table's rows that have certain keys, and adds others.
     *
     * @param changes has the table's columns, and then 1 for a row to add or 0 for one that holds a key to remove
     * @param keys are places among the columns
     */
    void merge(IcebergName table, SparkPlan changes, List<Integer> keys);

    @Override
    void close();
}
