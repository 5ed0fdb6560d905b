package dev.freshet.iceberg.client;

import org.jspecify.annotations.Nullable;

/** The difference between two snapshots. Null stands for no rows. */
public interface IcebergChange {
    IcebergRows kept();

    @Nullable
    IcebergRows removed();

    @Nullable
    IcebergRows added();
}
