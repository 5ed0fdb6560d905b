package dev.freshet.iceberg.client;

import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps one database's connections to buckets and catalogs. */
public interface IcebergClient extends AutoCloseable {
    /** The table as it is at this moment. */
    IcebergTable open(IcebergAddress address);

    /**
     * Creates the table, or opens one that is there.
     *
     * @param takesAny says that the latter need not have these columns
     */
    IcebergTable create(IcebergAddress address, List<Field> columns, @Nullable Expr partitionBy, boolean takesAny);

    /** The names of the tables in the same folder or namespace. */
    List<String> siblings(IcebergAddress address);

    /** Drops a table that Freshet made for itself, and deletes its files. */
    void drop(IcebergAddress address);

    /** For tables of our own: makes a snapshot the current one, removes all branches and old snapshots, and may start a new branch there. */
    void reset(IcebergAddress address, long snapshot, @Nullable String branch);

    /** Deletes the copies of files that are kept for later statements. */
    void freeDisk();

    @Override
    void close();
}
