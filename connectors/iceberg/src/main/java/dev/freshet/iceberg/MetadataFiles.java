package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.ICEBERG_SPECIFICATION_VIOLATION;

import dev.freshet.error.QueryException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.jspecify.annotations.Nullable;

/** The metadata files in a table's folder. It is listed, since not every writer keeps version-hint.text up to date. */
final class MetadataFiles {
    /** The property that lets {@link #emptyOld} work. Iceberg's own property for deleting them does too. */
    static final String EMPTY_OLD = "freshet.metadata.empty-old-files";

    private static final Pattern NAME =
            Pattern.compile("(?:v(\\d{1,18})|(\\d{1,18})-.+?)(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?");
    private static final Duration BETWEEN_FULL_LISTINGS = Duration.ofMinutes(1);

    /** A bucket is listed at each look, so its metadata files are kept within one page of the answer. */
    private static final int MAX_IN_BUCKET = 900;

    /** A catalog numbers its files too, but names them otherwise. */
    record Version(long number, boolean ofCatalog, Storage.Entry file) {}

    private record Choice(Version plain, Version ofCatalog, Version current) {}

    private final Storage storage;
    private final String root;
    private final Function<String, TableMetadata> parser;
    private volatile long fullListingDueAt = System.nanoTime();
    private volatile @Nullable Choice lastChoice;

    MetadataFiles(Storage storage, String root, Function<String, TableMetadata> parser) {
        this.storage = storage;
        this.root = root;
        this.parser = parser;
    }

    Optional<Version> latest() {
        List<Version> versions = versions();
        Optional<Version> plain = highest(versions, false);
        Optional<Version> ofCatalog = highest(versions, true);
        if (plain.isEmpty() || ofCatalog.isEmpty()) {
            return plain.or(() -> ofCatalog);
        }
        Choice choice = lastChoice;
        if (choice == null || !choice.plain.equals(plain.get()) || !choice.ofCatalog.equals(ofCatalog.get())) {
            choice = new Choice(plain.get(), ofCatalog.get(), later(plain.get(), ofCatalog.get()));
            lastChoice = choice;
        }
        return Optional.of(choice.current);
    }

    /** Most files in the folder are manifests, which two prefixes mostly avoid: a catalog's first 10,000 names start with 0. */
    private List<Version> versions() {
        if (System.nanoTime() - fullListingDueAt < 0) {
            List<Version> plain = list("v");
            if (!plain.isEmpty() && list("0").isEmpty()) {
                return plain;
            }
        }
        List<Version> all = list("");
        boolean hasCatalog = all.stream().anyMatch(Version::ofCatalog);
        fullListingDueAt = System.nanoTime() + (hasCatalog ? 0 : BETWEEN_FULL_LISTINGS.toNanos());
        return all;
    }

    private List<Version> list(String prefix) {
        List<Version> versions = new ArrayList<>();
        for (Storage.Entry file : storage.list(root + "/metadata", prefix)) {
            Matcher name = NAME.matcher(file.name());
            if (name.matches()) {
                versions.add(new Version(
                        Long.parseLong(Objects.requireNonNullElse(name.group(1), name.group(2))),
                        name.group(1) == null,
                        file));
            }
        }
        return versions;
    }

    private Optional<Version> highest(List<Version> versions, boolean ofCatalog) {
        List<Version> own =
                versions.stream().filter(each -> each.ofCatalog == ofCatalog).toList();
        Optional<Version> highest = own.stream().max(Comparator.comparingLong(Version::number));
        if (own.stream()
                        .filter(each -> each.number == highest.orElseThrow().number)
                        .count()
                > 1) {
            throw undecided("several metadata files of version " + highest.orElseThrow().number);
        }
        return highest;
    }

    /** A catalog that takes a table over counts from 0 again, so only the files' logs of their predecessors tell. */
    private Version later(Version plain, Version ofCatalog) {
        TableMetadata one = parser.apply(plain.file.name());
        TableMetadata other = parser.apply(ofCatalog.file.name());
        if (follows(other, one, plain)) {
            return ofCatalog;
        }
        if (follows(one, other, ofCatalog)) {
            return plain;
        }
        throw undecided(
                "two lines of metadata, which end in %s and %s".formatted(plain.file.name(), ofCatalog.file.name()));
    }

    /** The log has only the last hundred files, so one that is older than all of them counts too, unless it has forked. */
    private static boolean follows(TableMetadata metadata, TableMetadata earlier, Version earlierVersion) {
        List<TableMetadata.MetadataLogEntry> log = metadata.previousFiles();
        long logBegins =
                log.isEmpty() ? metadata.lastUpdatedMillis() : log.get(0).timestampMillis();
        return log.stream().anyMatch(entry -> entry.file().endsWith("/" + earlierVersion.file.name()))
                || (earlier.lastUpdatedMillis() < logBegins && !hasForked(earlier, metadata));
    }

    /** Expiry takes the oldest snapshots first, so it does not explain a missing one that is newer than a shared one. */
    private static boolean hasForked(TableMetadata earlier, TableMetadata later) {
        long oldestShared = earlier.snapshots().stream()
                .filter(each -> later.snapshot(each.snapshotId()) != null)
                .mapToLong(Snapshot::timestampMillis)
                .min()
                .orElse(Long.MAX_VALUE);
        return earlier.snapshots().stream()
                .anyMatch(each -> later.snapshot(each.snapshotId()) == null && each.timestampMillis() > oldestShared);
    }

    private QueryException undecided(String what) {
        return new QueryException(
                ICEBERG_SPECIFICATION_VIOLATION,
                "%s has %s, and only its catalog knows which counts. Use IcebergREST".formatted(root, what));
    }

    /**
     * Each file lists all snapshots, so keeping every one would take quadratic space. But Spark finds the current file by
     * counting up from the one that it last read, and fails if that is gone. So old files are emptied, and keep their names.
     */
    void emptyOld(long current, TableMetadata metadata) {
        if (!metadata.propertyAsBoolean(EMPTY_OLD, false)
                && !metadata.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
            return;
        }
        int kept = Math.max(
                1,
                metadata.propertyAsInt(
                        TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                        TableProperties.METADATA_PREVIOUS_VERSIONS_MAX_DEFAULT));
        if (current <= kept + 1) {
            return;
        }
        for (Version old : list("v")) {
            long age = current - old.number;
            String location = root + "/metadata/" + old.file.name();
            if (age > Math.max(kept, MAX_IN_BUCKET) && storage instanceof BucketStorage) {
                storage.delete(location);
            } else if (age > kept && old.file.size() > 0) {
                storage.write(location, new byte[0]);
            }
        }
    }
}
