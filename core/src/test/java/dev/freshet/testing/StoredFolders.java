package dev.freshet.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The databases under the resource folder {@code formats}, which earlier builds wrote. */
public final class StoredFolders {
    private StoredFolders() {}

    public static void unpack(String name, Path folder) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(
                requireNonNull(StoredFolders.class.getResourceAsStream("/formats/" + name + ".zip")))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = folder.resolve(entry.getName());
                Files.createDirectories(requireNonNull(file.getParent()));
                Files.copy(zip, file);
            }
        }
    }
}
