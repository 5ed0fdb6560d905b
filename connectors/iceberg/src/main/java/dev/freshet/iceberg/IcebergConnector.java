package dev.freshet.iceberg;

import dev.freshet.connector.LakeClient;
import dev.freshet.connector.LakeConnector;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Found by {@link java.util.ServiceLoader}. */
public final class IcebergConnector implements LakeConnector {
    @Override
    public LakeClient connect(Function<String, Path> localFiles, Path scratch, LongSupplier spareBytes) {
        return new IcebergClient(new Storages(localFiles, scratch, spareBytes));
    }
}
