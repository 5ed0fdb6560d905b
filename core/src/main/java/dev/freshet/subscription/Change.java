package dev.freshet.subscription;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The net change of a result from one version to a later one. A version is the number of a commit. */
public record Change(
        long from, long to, List<List<@Nullable Object>> removed, List<List<@Nullable Object>> added, long bytes) {
    static Change between(long from, Answer before, Answer after) {
        Map<List<@Nullable Object>, Integer> unmatched =
                new HashMap<>(2 * before.rows().size());
        before.rows().forEach(row -> unmatched.merge(row, 1, Integer::sum));
        List<List<@Nullable Object>> added = new ArrayList<>();
        for (List<@Nullable Object> row : after.rows()) {
            if (!takeOne(unmatched, row)) {
                added.add(row);
            }
        }
        List<List<@Nullable Object>> removed = new ArrayList<>();
        for (List<@Nullable Object> row : before.rows()) {
            if (takeOne(unmatched, row)) {
                removed.add(row);
            }
        }
        return new Change(
                from, after.basis().rows().sequence(), removed, added, Answer.bytesOf(removed) + Answer.bytesOf(added));
    }

    private static boolean takeOne(Map<List<@Nullable Object>, Integer> counts, List<@Nullable Object> row) {
        Integer count = counts.isEmpty() ? null : counts.remove(row);
        if (count != null && count > 1) {
            counts.put(row, count - 1);
        }
        return count != null;
    }

    boolean isEmpty() {
        return removed.isEmpty() && added.isEmpty();
    }
}
