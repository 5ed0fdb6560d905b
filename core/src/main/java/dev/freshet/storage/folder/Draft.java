package dev.freshet.storage.folder;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.UUID;

/**
 * A hidden name beside a file or a folder that is being written. What is left under it is deleted at the close or, after a crash, when
 * the database next opens, which finds a note of it in its own temporary folder.
 */
public final class Draft implements AutoCloseable {
    private static final String PREFIX = ".freshet-draft-";

    private final Path path;
    private final Path note;

    public Draft(Path scratch, Path target) throws IOException {
        String name = PREFIX + UUID.randomUUID();
        path = target.resolveSibling(name);
        note = Files.writeString(scratch.resolve(name), path.toString());
    }

    public Path path() {
        return path;
    }

    static void sweep(Path scratch) throws IOException {
        if (!Files.isDirectory(scratch)) {
            return;
        }
        try (DirectoryStream<Path> notes = Files.newDirectoryStream(scratch, PREFIX + "*")) {
            for (Path note : notes) {
                try {
                    Path path = Path.of(Files.readString(note));
                    if (note.getFileName().equals(path.getFileName())) {
                        Folders.delete(path);
                    }
                } catch (IOException | InvalidPathException failure) {
                    System.getLogger(Draft.class.getName())
                            .log(System.Logger.Level.WARNING, "Cannot delete " + note.getFileName() + ": " + failure);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        Folders.delete(path);
        Files.deleteIfExists(note);
    }
}
