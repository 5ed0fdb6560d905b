package dev.freshet.iceberg;

import dev.freshet.external.iceberg.client.IcebergClient;
import dev.freshet.external.iceberg.client.IcebergConnector;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Found by {@link java.util.ServiceLoader}. */
public final class ApacheIceberg implements IcebergConnector {
    @Override
    public IcebergClient connect(Function<String, Path> localFiles, Path scratch, LongSupplier spareBytes) {
        return new ApacheIcebergClient(new Storages(localFiles, scratch, spareBytes));
    }
}
