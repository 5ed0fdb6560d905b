package dev.freshet.collect;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** Builds unmodifiable lists. */
public final class Lists {
    private Lists() {}

    public static <T> List<T> concat(Collection<? extends T> first, Collection<? extends T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return Collections.unmodifiableList(both);
    }
}
