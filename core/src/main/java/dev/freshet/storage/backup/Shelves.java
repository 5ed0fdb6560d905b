package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.format.file.FileAccess;
import dev.freshet.format.remote.Downloads;
import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.folder.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Finds the places of the backups that one statement names, and of their bases. It owns the statement's working files. */
public final class Shelves implements AutoCloseable {
    private final Store store;
    private final FileAccess access;
    private final BackupRequest request;
    private final Settings settings;
    private final Cancellation cancellation;
    private final Path working;
    private final AtomicLong workingFiles = new AtomicLong();

    public Shelves(
            Store store, FileAccess access, BackupRequest request, Settings settings, Cancellation cancellation) {
        this.store = store;
        this.access = access;
        this.request = request;
        this.settings = settings;
        this.cancellation = cancellation;
        working = store.scratchFolder().resolve("backup-" + UUID.randomUUID());
    }

    Shelf own() {
        return at(request.location());
    }

    Optional<Shelf> statedBase() {
        return Optional.ofNullable(request.base()).map(this::at);
    }

    private Shelf at(BackupRequest.Location location) {
        if (location instanceof BackupRequest.File file) {
            return new FolderShelf(access.resolve(file.path()), file.path(), store.scratchFolder());
        }
        return new BucketShelf(
                (BackupRequest.Bucket) location, Downloads.of(store, cancellation), settings, this::workingFile);
    }

    private Path workingFile() {
        try {
            return Files.createDirectories(working).resolve("file-" + workingFiles.incrementAndGet());
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot make a working file: " + FileErrors.describe(failure), failure);
        }
    }

    /** How a backup's manifest names its base. It holds no credential. */
    static Manifest.Base reference(Shelf from, Shelf base, String checksum) {
        if (base instanceof FolderShelf folder) {
            return new Manifest.Base(
                    false,
                    from instanceof FolderShelf own
                            ? requireNonNull(own.folder().getParent())
                                    .relativize(folder.folder())
                                    .toString()
                            : folder.given(),
                    checksum);
        }
        return new Manifest.Base(true, ((BucketShelf) base).location().url(), checksum);
    }

    /** A base in a bucket is read with the key that the statement gives for the same host, or else without any. */
    Shelf follow(Shelf from, Manifest.Base base) {
        if (!base.inBucket()) {
            return from instanceof FolderShelf own
                    ? new FolderShelf(
                            access.resolve(
                                    own.folder().resolveSibling(base.address()).toString()),
                            base.address(),
                            store.scratchFolder())
                    : at(new BackupRequest.File(base.address()));
        }
        return at(Stream.concat(Stream.ofNullable(request.base()), Stream.of(request.location()))
                .filter(BackupRequest.Bucket.class::isInstance)
                .map(BackupRequest.Bucket.class::cast)
                .filter(stated -> origin(stated.url()).equals(origin(base.address())))
                .map(stated -> new BackupRequest.Bucket(base.address(), stated.key(), stated.secret(), stated.token()))
                .findFirst()
                .orElse(new BackupRequest.Bucket(base.address(), "", "", "")));
    }

    private static String origin(String url) {
        return url.replaceFirst("(?s)(://[^/]*).*", "$1");
    }

    @Override
    public void close() {
        try {
            Folders.delete(working);
        } catch (IOException failure) {
            System.getLogger(Shelves.class.getName())
                    .log(System.Logger.Level.WARNING, "A backup's working files stay until the next start", failure);
        }
    }
}
