package dev.freshet.advice;

import dev.freshet.collect.Lists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The view that serves some demands on one source, and its size by their sample. */
final class Candidate {
    /** A view with more than this share of its table's rows is not worth having. */
    static final double MAX_SHARE = 0.25;

    /** A value in a list takes about this much of the room of a row. */
    private static final double LISTED_VALUE = 0.125;

    /** Reading it takes about this much of the time of a stored row, which is little less than one of the table takes. */
    private static final double LISTED_VALUE_READ = 0.4;

    /** A read of a view in memory takes twice as long as one of an empty view at so many rows. */
    private static final double ROWS_THAT_DOUBLE_A_READ = 100_000;

    /** What it adds to a read that DuckDB takes part in, and that it does alone, in reads of an empty view. */
    private static final double EDGES = 3;

    private static final double DUCKDB = 10;

    /** What it adds that removed rows make the view look groups up in the table, which all its readers wait for. */
    private static final double LOOKUPS = 5;

    private final List<Demand> demands;
    private final Sample sample;
    private final Set<String> filters;
    private final List<Key> keys;
    private final List<Measure> measures;

    /** A condition that only some of the demands have becomes a key, with two values. */
    Candidate(List<Demand> demands, Sample sample) {
        this.demands = demands;
        this.sample = sample;
        filters = new TreeSet<>(demands.get(0).filters().keySet());
        demands.forEach(demand -> filters.retainAll(demand.filters().keySet()));
        List<Key> all = new ArrayList<>();
        demands.forEach(demand -> all.addAll(demand.keys()));
        Set<String> present = all.stream().map(Key::sql).collect(Collectors.toSet());
        for (Demand demand : demands) {
            demand.filters().forEach((filter, lifted) -> {
                if (!filters.contains(filter)) {
                    boolean follows = lifted.stream().allMatch(key -> present.contains(key.sql()));
                    all.addAll(follows ? lifted : List.of(new Key(filter, null, false)));
                }
            });
        }
        keys = Key.reduced(all);
        measures = Stream.concat(
                        Stream.of(Measure.COUNT),
                        demands.stream()
                                .flatMap(demand -> demand.measures().stream())
                                .filter(measure -> !followsFromKeys(measure))
                                .sorted(Comparator.comparing(Measure::sql)))
                .distinct()
                .toList();
    }

    private boolean followsFromKeys(Measure measure) {
        return measure.filter() == null
                && measure.distinct().size() == 1
                && measure.sql().equals("uniqExact(" + measure.distinct().get(0) + ")")
                && keyTexts().containsAll(measure.distinct());
    }

    Candidate plus(Candidate other) {
        return new Candidate(Lists.concat(demands, other.demands), sample);
    }

    Candidate of(List<Demand> others) {
        return new Candidate(others, sample);
    }

    List<Demand> demands() {
        return demands;
    }

    Source source() {
        return demands.get(0).source();
    }

    Set<String> filters() {
        return filters;
    }

    List<Key> keys() {
        return keys;
    }

    List<Measure> measures() {
        return measures;
    }

    private Set<String> keyTexts() {
        return keys.stream().map(Key::sql).collect(Collectors.toSet());
    }

    private double groups() {
        return sample.groups(keyTexts(), filters);
    }

    /** What a measure stores beside the groups' rows. */
    private double extraRows(Measure measure) {
        Set<String> conditions = new HashSet<>(filters);
        Stream.ofNullable(measure.filter()).forEach(conditions::add);
        if (measure.gathers()) {
            return LISTED_VALUE * sample.rows(conditions);
        }
        Set<String> values = new HashSet<>(keyTexts());
        values.addAll(measure.distinct());
        return measure.distinct().isEmpty() || followsFromKeys(measure) ? 0 : sample.groups(values, conditions);
    }

    /** Whether the memory engine can hold it and answer all its demands. */
    boolean fitsMemory() {
        return demands.stream().allMatch(each -> each.read().fitsMemory())
                && keys.stream().noneMatch(Key::isContainer);
    }

    /** The rows of all its stages. */
    double rows() {
        return groups() + measures.stream().mapToDouble(this::extraRows).sum();
    }

    /** The rows that a read for the demand scans. */
    double readRows(Demand demand) {
        // A query for just the stored groups takes their distinct counts as they are.
        boolean merges =
                !demand.read().groupedBy().equals(keyTexts()) || demand.read().joinedRows() > 0;
        return groups()
                + (double) demand.read().joinedRows()
                + demand.measures().stream()
                        .filter(measure -> merges || measure.gathers())
                        .mapToDouble(measure ->
                                extraRows(measure) * (measure.gathers() ? LISTED_VALUE_READ / LISTED_VALUE : 1))
                        .sum();
    }

    /** How long such a read takes, against one of an empty view. */
    double readTime(Demand demand) {

        return 1
                + readRows(demand) / ROWS_THAT_DOUBLE_A_READ
                + (demand.read().hasEdges() ? EDGES : 0)
                + (fitsMemory() ? 0 : DUCKDB)
                + (demand.read().meetsRemovals() && !measures.stream().allMatch(Measure::subtracts) ? LOOKUPS : 0);
    }

    /** The sum of the logarithms of the demands' times, by which a query that is twice as slow counts the same whatever it took. */
    double slowness() {
        return demands.stream()
                .mapToDouble(demand -> Math.log(readTime(demand)))
                .sum();
    }
}
