package dev.freshet.iceberg;

import dev.freshet.connector.LakeClient;
import dev.freshet.connector.LakeConnector;
import java.nio.file.Path;
import java.util.function.Function;

/** Found by {@link java.util.ServiceLoader}. */
public final class IcebergConnector implements LakeConnector {
    @Override
    public LakeClient connect(Function<String, Path> localFiles, Path scratch) {
        return new IcebergClient(new Storages(localFiles, scratch));
    }
}
