package dev.freshet.connector;

import java.nio.file.Path;
import java.util.function.Function;

/** The Iceberg connector. */
public interface LakeConnector {
    /**
     * For one database.
     *
     * @param localFiles resolves a local path, and refuses one that statements may not use
     * @param scratch is a folder for working files
     */
    LakeClient connect(Function<String, Path> localFiles, Path scratch);
}
