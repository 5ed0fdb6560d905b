package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What a file's name says about its contents. */
public final class FileNames {
    private static final Map<String, String> FORMATS = Map.of(
            "csv",
            "CSV",
            "tsv",
            "TabSeparated",
            "tab",
            "TabSeparated",
            "json",
            "JSONEachRow",
            "jsonl",
            "JSONEachRow",
            "ndjson",
            "JSONEachRow",
            "parquet",
            "Parquet",
            "values",
            "Values",
            "native",
            "Native",
            "bin",
            "RowBinary");
    private static final Set<String> OTHER_COMPRESSIONS = Set.of("zst", "zstd", "xz", "bz2", "lz4", "br", "zip", "7z");

    private FileNames() {}

    public static void refuseOtherCompression(String name) {
        if (OTHER_COMPRESSIONS.contains(extension(name))) {
            throw new QueryException(
                    NOT_IMPLEMENTED, "The compression ." + extension(name) + " is not supported. Use gzip");
        }
    }

    public static boolean isGzip(String name) {
        return Set.of("gz", "gzip").contains(extension(name));
    }

    public static Optional<String> format(String name) {
        return Optional.ofNullable(
                FORMATS.get(extension(isGzip(name) ? name.substring(0, name.lastIndexOf('.')) : name)));
    }

    private static String extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot < 0 ? "" : name.substring(dot + 1).toLowerCase(Locale.ROOT);
    }
}
