package dev.freshet.iceberg.client;

import dev.freshet.access.AllowedHosts;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** The Iceberg connector. */
public interface IcebergConnector {
    /**
     * For one database.
     *
     * @param localFiles resolves a local path, and refuses one that statements may not use
     * @param scratch is a folder for working files
     * @param spareBytes tells how much may still be written there
     */
    IcebergClient connect(Function<String, Path> localFiles, Path scratch, LongSupplier spareBytes, AllowedHosts hosts);
}
