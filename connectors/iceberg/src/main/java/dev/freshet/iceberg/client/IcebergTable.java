package dev.freshet.iceberg.client;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.external.spark.IcebergName;
import dev.freshet.plan.Plan;
import java.util.List;
import java.util.Map;

/** An Iceberg table as it was at one moment. Only a commit looks at it again. */
public interface IcebergTable {
    /** A column's id changes with anything that changes how its values read. */
    List<ColumnDefinition> columns();

    /** The current snapshot and those before it, newest first, as far as they have not expired. */
    List<IcebergSnapshot> ancestors();

    /** Returns all snapshots, oldest first, with those that a rollback or a branch left aside. */
    List<IcebergSnapshot> snapshots();

    Map<String, String> properties();

    IcebergName name();

    IcebergRows rows();

    /** Returns the rows of another snapshot, with the columns that the table has now. */
    IcebergRows rows(long snapshot);

    /** The newest snapshot of a branch. */
    long head(String branch);

    /** Whether the change since a snapshot can still be had. */
    boolean reaches(long snapshot, boolean byIdentity);

    /** Returns the change since a snapshot. By identity, a row that a compaction moved counts as removed and added, as its identity is its place. */
    IcebergChange since(long snapshot, boolean byIdentity);

    /** Writes rows that have the table's columns to working files, which go when the transaction ends. */
    IcebergFiles stage(Plan rows, Transaction transaction);
}
