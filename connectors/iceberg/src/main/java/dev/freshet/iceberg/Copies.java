package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.NOT_ENOUGH_SPACE;
import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.error.QueryException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** Recently used files of buckets, so that the next statement need not fetch them again. */
final class Copies {
    private static final long DISK_KILOBYTES = 4L << 20;
    private static final long MEMORY_BYTES = 32L << 20;
    private static final int PIECE_BYTES = 1 << 20;

    /** With the credentials, so that a copy serves only those who could fetch it. */
    record Key(BucketAccess access, String location) {}

    private final Path scratch;
    private final LongSupplier spareBytes;
    private final Cache<Key, byte[]> small = Caffeine.newBuilder()
            .maximumWeight(MEMORY_BYTES)
            .<Key, byte[]>weigher((key, bytes) -> bytes.length)
            .build();
    private final Cache<Key, Path> large = Caffeine.newBuilder()
            .maximumWeight(DISK_KILOBYTES)
            .<Key, Path>weigher((key, file) -> (int) (file.toFile().length() >> 10) + 4)
            .executor(Runnable::run)
            .<Key, Path>removalListener((key, file, cause) -> WorkFiles.delete(requireNonNull(file)))
            .build();

    Copies(Path scratch, LongSupplier spareBytes) {
        this.spareBytes = spareBytes;
        this.scratch = scratch;
    }

    byte[] inMemory(Key key, Supplier<byte[]> fetch) {
        return small.get(key, missing -> fetch.get());
    }

    /** Writes a download of the announced size, and stops before it would eat into the disk's reserve. */
    void receive(InputStream bytes, long size, Path target) throws IOException {
        try (OutputStream out = Files.newOutputStream(target)) {
            byte[] piece = new byte[(int) Math.min(PIECE_BYTES, size == 0 ? PIECE_BYTES : size)];
            long left = size;
            for (int count; (count = bytes.readNBytes(piece, 0, piece.length)) > 0; left -= count) {
                // Other downloads and writers share the disk, so the room is checked as the file grows.
                requireRoom(Math.max(left, count));
                out.write(piece, 0, count);
            }
            if (left > 0) {
                throw new EOFException();
            }
        }
    }

    private void requireRoom(long bytes) {
        if (spareBytes.getAsLong() < bytes) {
            clearDisk();
        }
        if (spareBytes.getAsLong() < bytes) {
            throw new QueryException(
                    NOT_ENOUGH_SPACE,
                    "The database's disk has no room, beside its reserve, for the copies of an Iceberg table's files");
        }
    }

    /** Files that statements are reading stay until they end. */
    void clearDisk() {
        large.invalidateAll();
    }

    /** The target is a hard link, so a statement keeps its file even if the cache lets go of it. */
    Path onDisk(Key key, Path target, Consumer<Path> fetch) {
        try {
            Path kept = large.getIfPresent(key);
            try {
                if (kept != null) {
                    return Files.createLink(target, kept);
                }
            } catch (NoSuchFileException evicted) {
                large.invalidate(key);
            }
            fetch.accept(target);
            large.put(key, Files.createLink(scratch.resolve("copy-" + UUID.randomUUID()), target));
            return target;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
