package dev.freshet.iceberg;

import dev.freshet.external.spark.IcebergName;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableOperations;

/** Where a table's current metadata is found. */
interface Home extends AutoCloseable {
    /** The table as it is now, with a {@link TableFiles} for its io. Throws {@link NoSuchTableException} if there is none. */
    TableOperations load();

    /** Returns false if a table is there already. */
    boolean create(Schema schema, PartitionSpec spec, Map<String, String> properties);

    IcebergName name();

    List<String> siblings();

    void drop();

    @Override
    default void close() {}
}
