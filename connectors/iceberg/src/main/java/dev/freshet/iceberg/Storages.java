package dev.freshet.iceberg;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.access.AllowedHosts;
import dev.freshet.engine.duckdb.Transaction;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** One database's disk and buckets. */
final class Storages {
    private final LocalStorage local;
    private final Path scratch;
    private final Copies copies;
    private final AllowedHosts hosts;

    /** A catalog may hand out new credentials at each request. */
    private final Cache<BucketAccess, BucketStorage> buckets =
            Caffeine.newBuilder().maximumSize(100).build();

    Storages(Function<String, Path> localFiles, Path scratch, LongSupplier spareBytes, AllowedHosts hosts) {
        this.hosts = hosts;
        this.local = new LocalStorage(localFiles);
        this.scratch = scratch;
        this.copies = new Copies(scratch, spareBytes);
    }

    AllowedHosts hosts() {
        return hosts;
    }

    Storage local() {
        return local;
    }

    Storage bucket(BucketAccess access) {
        return buckets.get(access, key -> new BucketStorage(key, copies, hosts));
    }

    WorkFiles workFiles(Transaction transaction) {
        return new WorkFiles(scratch, transaction);
    }

    void freeDisk() {
        copies.clearDisk();
    }

    void close() {
        buckets.asMap().values().forEach(BucketStorage::close);
    }
}
