package dev.freshet.iceberg;

import dev.freshet.access.AllowedHosts;
import dev.freshet.iceberg.client.IcebergClient;
import dev.freshet.iceberg.client.IcebergConnector;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** The way into Iceberg's library. */
public final class ApacheIceberg implements IcebergConnector {
    @Override
    public IcebergClient connect(
            Function<String, Path> localFiles, Path scratch, LongSupplier spareBytes, AllowedHosts hosts) {
        return new ApacheIcebergClient(new Storages(localFiles, scratch, spareBytes, hosts));
    }
}
