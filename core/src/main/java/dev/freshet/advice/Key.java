package dev.freshet.advice;

import dev.freshet.rewrite.BucketKeys;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A key of a view.
 *
 * @param bucket is set if it is a bucket of time, which a finer one can stand in for
 * @param isContainer says that its values are arrays, tuples or maps
 */
record Key(String sql, @Nullable Bucket bucket, boolean isContainer) {
    /** The source is the text of the date or the instant. */
    record Bucket(String source, ZoneId zone, BucketKeys.Unit unit) {}

    /** The keys without those that follow from others. Time comes first, as that is the order in which rows tend to arrive. */
    static List<Key> reduced(Collection<Key> keys) {
        Map<String, Key> distinct = new TreeMap<>();
        keys.forEach(key -> distinct.merge(key.sql, key, (one, other) -> one.bucket != null ? one : other));
        return distinct.values().stream()
                .filter(key -> distinct.values().stream().noneMatch(key::followsFrom))
                .sorted(Comparator.comparing(key -> key.bucket == null))
                .toList();
    }

    private boolean followsFrom(Key other) {
        return bucket != null
                && !sql.equals(other.sql)
                && (bucket.source.equals(other.sql)
                        || (other.bucket != null
                                && other.bucket.source.equals(bucket.source)
                                && other.bucket.zone.equals(bucket.zone)
                                && other.bucket.unit.compareTo(bucket.unit) > 0));
    }
}
