package dev.freshet.collect;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Builds maps that iterate in the order of their keys' insertion. */
public final class Maps {
    private Maps() {}

    /** Pairs each key with the value at the same position. */
    public static <K, V> Map<K, V> zip(List<K> keys, List<? extends V> values) {
        Map<K, V> pairs = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            pairs.put(keys.get(i), values.get(i));
        }
        return pairs;
    }

    public static <K, V> Map<K, V> mapValues(Map<K, V> map, UnaryOperator<V> change) {
        Map<K, V> changed = new LinkedHashMap<>(map);
        changed.replaceAll((key, value) -> change.apply(value));
        return changed;
    }

    /** Returns a copy of the map with the key set, or removed if the value is null. */
    public static <K, V> Map<K, V> with(Map<K, V> map, K key, @Nullable V value) {
        Map<K, V> changed = new HashMap<>(map);
        if (value == null) {
            changed.remove(key);
        } else {
            changed.put(key, value);
        }
        return Collections.unmodifiableMap(changed);
    }
}
