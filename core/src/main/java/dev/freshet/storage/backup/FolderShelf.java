package dev.freshet.storage.backup;

import static java.util.Objects.requireNonNull;

import dev.freshet.sql.tree.BackupRequest;
import dev.freshet.storage.folder.Draft;
import dev.freshet.storage.folder.Folder;
import dev.freshet.storage.folder.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Optional;

/** A backup in a folder, which gets its name only when it is whole. */
record FolderShelf(Path folder, String given, Path scratch) implements Shelf {
    /** Under this name a data file cannot be opened as a database, of which it is only a part. */
    private static final String PART = "data.duckdb.part";

    @Override
    public Optional<Link> open() throws IOException {
        Path path = folder.resolve(Manifest.NAME);
        if (Files.exists(path)) {
            Manifest manifest = Manifest.read(path);
            Path data = folder.resolve(manifest.file());
            // A backup that has been opened in place is a database now, and no longer what its manifest says.
            if (!data.equals(Folder.dataFile(folder)) || !Files.exists(folder.resolve("lock"))) {
                return Optional.of(Shelf.checked(Optional.of(data).filter(Files::exists), manifest));
            }
        }
        if (!Folder.isDatabase(folder)) {
            return Optional.empty();
        }
        Folder.checkFormat(folder);
        return Optional.of(new Link(Folder.dataFile(folder), null));
    }

    @Override
    public void store(boolean isDatabase, Content content) throws IOException {
        requireFree();
        try (Draft draft = new Draft(scratch, folder)) {
            Files.createDirectories(draft.path());
            Path data =
                    isDatabase ? Folder.dataFile(draft.path()) : draft.path().resolve(PART);
            Files.write(
                    draft.path().resolve(Manifest.NAME),
                    content.write(data, data.getFileName().toString()).bytes(),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.SYNC);
            Folder.writeFormat(draft.path(), draft.path());
            requireFree();
            Files.move(draft.path(), folder, StandardCopyOption.ATOMIC_MOVE);
            Folders.sync(requireNonNull(folder.getParent()));
        }
    }

    private void requireFree() {
        if (Files.exists(folder)) {
            throw Shelf.taken(this);
        }
    }

    @Override
    public String toString() {
        return new BackupRequest.File(given).toString();
    }
}
