package dev.freshet.engine.duckdb;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** DuckDB's driver unpacks 70 MB into the temporary folder, and leaves them there if the process is killed. */
final class NativeLibrary {
    private static final String FILES = "libduckdb_java*.so";

    /** After this time a copy has been loaded or abandoned. A loaded copy needs no file, and Windows refuses to delete it. */
    private static final Duration MAX_UNPACKING_TIME = Duration.ofMinutes(1);

    private static final AtomicBoolean SWEPT = new AtomicBoolean();

    private NativeLibrary() {}

    /** Deletes all old copies, and on Linux this process's own. The library must have been loaded before. */
    static void sweep() {
        if (SWEPT.getAndSet(true)) {
            return;
        }
        Path maps = Path.of("/proc/self/maps");
        try (DirectoryStream<Path> copies =
                Files.newDirectoryStream(Path.of(System.getProperty("java.io.tmpdir")), FILES)) {
            String loaded = Files.exists(maps) ? Files.readString(maps, StandardCharsets.ISO_8859_1) : "";
            for (Path copy : copies) {
                File file = copy.toFile();
                if (loaded.contains(file.getName())
                        || file.lastModified() < System.currentTimeMillis() - MAX_UNPACKING_TIME.toMillis()) {
                    file.delete();
                }
            }
        } catch (IOException | DirectoryIteratorException failure) {
            System.getLogger(NativeLibrary.class.getName())
                    .log(System.Logger.Level.DEBUG, "Copies of DuckDB's library were left", failure);
        }
    }
}
