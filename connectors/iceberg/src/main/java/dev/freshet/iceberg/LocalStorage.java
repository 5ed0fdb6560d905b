package dev.freshet.iceberg;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** This machine's disk. Every path is checked, as a table's metadata can name any. */
record LocalStorage(Function<String, Path> allowed) implements Storage {
    private interface Work<T> {
        T run() throws IOException;
    }

    private static <T> T io(Work<T> work) {
        try {
            return work.run();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Path path(String location) {
        String path = location.replaceFirst("^file:/+", "/");
        if (path.matches("\\w+://.*")) {
            throw Failures.unsupported("The location " + location + " for a table on this machine's disk");
        }
        return allowed.apply(path);
    }

    @Override
    public String canonical(String location) {
        return path(location).toString();
    }

    @Override
    public List<Entry> list(String folder, String prefix) {
        List<Entry> entries = new ArrayList<>();
        Path path = path(folder);
        return !Files.isDirectory(path)
                ? entries
                : io(() -> {
                    try (DirectoryStream<Path> files = Files.newDirectoryStream(path, prefix + "*")) {
                        for (Path file : files) {
                            try {
                                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                                entries.add(new Entry(
                                        file.getFileName().toString(),
                                        attributes.size() + " " + attributes.lastModifiedTime(),
                                        attributes.size()));
                            } catch (NoSuchFileException removed) {
                                // A writer has just removed an old version, or a temporary file.
                            }
                        }
                    }
                    return entries;
                });
    }

    @Override
    public byte[] read(String location) {
        return io(() -> Files.readAllBytes(path(location)));
    }

    @Override
    public Path local(String location, Supplier<Path> copy) {
        return path(location);
    }

    @Override
    public void write(String location, byte[] content) {
        Path path = path(location);
        io(() -> {
            // Hadoop's checksum of the old content would make Spark take the new one for damaged.
            Files.deleteIfExists(path.resolveSibling("." + path.getFileName() + ".crc"));
            return syncFolder(Files.move(draft(path, content), path, StandardCopyOption.ATOMIC_MOVE));
        });
    }

    @Override
    public void upload(Path file, String location) {
        Path path = path(location);
        io(() -> syncFolder(sync(Files.move(file, inFolder(path)))));
    }

    @Override
    public boolean create(String location, byte[] content) {
        Path path = path(location);
        Path draft = io(() -> draft(path, content));
        try {
            try {
                Files.createLink(path, draft);
                syncFolder(path);
                return true;
            } catch (FileAlreadyExistsException taken) {
                return false;
            } finally {
                Files.delete(draft);
            }
        } catch (IOException failure) {
            throw new CommitStateUnknownException(failure);
        }
    }

    private static Path draft(Path path, byte[] content) throws IOException {
        return sync(Files.write(inFolder(path).resolveSibling("." + UUID.randomUUID() + ".tmp"), content));
    }

    private static Path inFolder(Path path) throws IOException {
        Path folder = requireNonNull(path.getParent());
        if (!Files.isDirectory(folder)) {
            syncFolder(Files.createDirectories(inFolder(folder)));
        }
        return path;
    }

    private static Path syncFolder(Path file) throws IOException {
        return sync(requireNonNull(file.getParent()));
    }

    private static Path sync(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            channel.force(true);
        }
        return path;
    }

    @Override
    public void delete(String location) {
        io(() -> Files.deleteIfExists(path(location)));
    }
}
