package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.BACKUP_ALREADY_EXISTS;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The place of one backup. */
sealed interface Shelf permits FolderShelf, BucketShelf {
    /**
     * A backup whose data file is on this machine, and has been checked against its checksum.
     *
     * @param manifest is null for the folder of a database, which is all that a backup of format 1 is
     */
    record Link(Path data, @Nullable Manifest manifest) {
        String checksum() throws IOException {
            return manifest != null
                    ? manifest.checksum()
                    : Manifest.checksum(
                            "",
                            Stream.of(data, Path.of(data + ".wal"))
                                    .filter(Files::exists)
                                    .toList());
        }
    }

    /** Writes a data file, and returns the manifest for the name that it is to have. */
    interface Content {
        Manifest write(Path data, String name) throws IOException;
    }

    /** Gives nothing if there is no backup here, and fails with CORRUPTED_DATA if there is a damaged one. */
    Optional<Link> open() throws IOException;

    /**
     * Stores a backup, which is either whole or absent whenever this ends. It never takes the place of another.
     *
     * @param isDatabase says that the data file can be opened as a database's
     */
    void store(boolean isDatabase, Content content) throws IOException;

    static Link checked(Optional<Path> data, Manifest manifest) throws IOException {
        if (data.isEmpty() || !manifest.matches(data.get())) {
            throw new QueryException(
                    CORRUPTED_DATA, data.isEmpty() ? "Its data file is missing" : "It does not match its checksum");
        }
        return new Link(data.get(), manifest);
    }

    static QueryException taken(Shelf shelf) {
        return new QueryException(BACKUP_ALREADY_EXISTS, shelf + " exists already. A backup needs a new name");
    }
}
