package dev.freshet.iceberg;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Recently used files of buckets, so that the next statement need not fetch them again. */
final class Copies {
    private static final long DISK_KILOBYTES = 4L << 20;
    private static final long MEMORY_BYTES = 32L << 20;

    /** With the credentials, so that a copy serves only those who could fetch it. */
    record Key(BucketAccess access, String location) {}

    private final Path scratch;
    private final Cache<Key, byte[]> small = Caffeine.newBuilder()
            .maximumWeight(MEMORY_BYTES)
            .<Key, byte[]>weigher((key, bytes) -> bytes.length)
            .build();
    private final Cache<Key, Path> large = Caffeine.newBuilder()
            .maximumWeight(DISK_KILOBYTES)
            .<Key, Path>weigher((key, file) -> (int) (file.toFile().length() >> 10) + 4)
            .<Key, Path>removalListener((key, file, cause) -> WorkFiles.delete(requireNonNull(file)))
            .build();

    Copies(Path scratch) {
        this.scratch = scratch;
    }

    byte[] inMemory(Key key, Supplier<byte[]> fetch) {
        return small.get(key, missing -> fetch.get());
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
