package dev.freshet.advice;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Lists;
import dev.freshet.incremental.StagedView;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * What one block of one shape asks of a view.
 *
 * @param filters are the conditions that were the same in every run, each with the keys that would let it change
 * @param millis is the block's share of the time that the shape has taken
 */
record Demand(
        Shape shape,
        List<Probe> probes,
        Source source,
        Map<String, List<Key>> filters,
        List<Key> keys,
        List<Measure> measures,
        double millis,
        Read read) {
    /**
     * What a read takes beside the view's rows.
     *
     * @param groupedBy are the texts of the query's own keys, and of what it joins by
     * @param joinedRows are those of the tables that are joined above the view
     * @param hasEdges says that the ends of a range of time are computed from the table
     * @param fitsMemory says that the memory engine has all its aggregates
     * @param meetsRemovals says that its tables lose rows
     */
    record Read(Set<String> groupedBy, long joinedRows, boolean hasEdges, boolean fitsMemory, boolean meetsRemovals) {}

    /** This demand with a filter's keys in its place. */
    Demand lifting(String filter) {
        Map<String, List<Key>> rest = new TreeMap<>(filters);
        List<Key> more = requireNonNull(rest.remove(filter));
        return new Demand(shape, probes, source, rest, Key.reduced(Lists.concat(keys, more)), measures, millis, read);
    }

    boolean isServedBy(StagedView view) {
        return probes.stream().allMatch(probe -> probe.answer(view).isPresent());
    }
}
