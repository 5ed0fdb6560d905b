package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import java.util.Locale;
import java.util.Set;

/** What a file's name says about its contents. */
public final class FileNames {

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

    /** The extension that tells the format, which stands before that of gzip. */
    public static String formatExtension(String name) {
        return extension(isGzip(name) ? name.substring(0, name.lastIndexOf('.')) : name);
    }

    private static String extension(String name) {
        int dot = name.lastIndexOf('.');
        return dot < 0 ? "" : name.substring(dot + 1).toLowerCase(Locale.ROOT);
    }
}
