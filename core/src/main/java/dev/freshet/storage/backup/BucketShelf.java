package dev.freshet.storage.backup;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.context.Settings;
import dev.freshet.format.remote.BucketFolder;
import dev.freshet.format.remote.Downloads;
import dev.freshet.sql.tree.BackupRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/** A backup under a prefix in S3. Only its manifest makes it one, and that goes up after the data. */
record BucketShelf(BackupRequest.Bucket location, Downloads limits, Settings settings, Supplier<Path> files)
        implements Shelf {
    private BucketFolder connect() {
        return new BucketFolder(
                limits,
                new DataRequest.Bucket(location.url(), location.key(), location.secret(), location.token(), Map.of()),
                settings,
                files);
    }

    @Override
    public Optional<Link> open() throws IOException {
        try (BucketFolder folder = connect()) {
            Optional<Path> found = folder.fetch(Manifest.NAME);
            if (found.isEmpty()) {
                return Optional.empty();
            }
            Manifest manifest = Manifest.read(found.get());
            return Optional.of(Shelf.checked(folder.fetch(manifest.file()), manifest));
        }
    }

    @Override
    public void store(boolean isDatabase, Content content) throws IOException {
        try (BucketFolder folder = connect()) {
            if (folder.fetch(Manifest.NAME).isPresent()) {
                throw Shelf.taken(this);
            }
            Path data = files.get();
            // With a name of its own, the data cannot replace that of another backup which races for the prefix.
            Manifest manifest = content.write(data, "data.duckdb." + UUID.randomUUID());
            folder.upload(manifest.file(), data);
            // After a failure here the manifest may be there all the same, so the data must stay.
            if (!folder.create(Manifest.NAME, manifest.bytes())) {
                folder.discard(manifest.file());
                throw Shelf.taken(this);
            }
        }
    }

    @Override
    public String toString() {
        return location.toString();
    }
}
