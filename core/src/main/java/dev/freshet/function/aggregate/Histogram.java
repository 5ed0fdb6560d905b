package dev.freshet.function.aggregate;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the bins of {@code histogram} by merging the two nearest groups of values until few enough are left. */
final class Histogram {
    private static final class Group {
        final int place;
        double mean;
        double weight;

        @Nullable
        Group previous;

        @Nullable
        Group next;

        Group(int place, double[] point) {
            this.place = place;
            mean = point[0];
            weight = point[1];
        }

        double gap() {
            return next == null ? Double.POSITIVE_INFINITY : next.mean - mean;
        }
    }

    private Histogram() {}

    /** Takes distinct values in order, each with its weight. Gives the lower bound, the upper bound and the height of each bin. */
    static List<List<Double>> bins(double[][] points, long most) {
        if (points.length == 0) {
            return List.of();
        }
        List<Group> groups = IntStream.range(0, points.length)
                .mapToObj(i -> new Group(i, points[i]))
                .toList();
        for (int i = 1; i < groups.size(); i++) {
            groups.get(i - 1).next = groups.get(i);
            groups.get(i).previous = groups.get(i - 1);
        }
        TreeSet<Group> byGap =
                new TreeSet<>(Comparator.comparingDouble(Group::gap).thenComparingInt(group -> group.place));
        byGap.addAll(groups);
        while (byGap.size() > most) {
            mergeWithNext(byGap.first(), byGap);
        }
        List<List<Double>> bins = new ArrayList<>();
        for (Group group = groups.get(0); group != null; group = group.next) {
            Group before = group.previous;
            Group after = group.next;
            bins.add(List.of(
                    before == null ? points[0][0] : (before.mean + group.mean) / 2,
                    after == null ? points[points.length - 1][0] : (after.mean + group.mean) / 2,
                    (blend(group, before) + blend(group, after)) / 2));
        }
        return bins;
    }

    private static double blend(Group own, @Nullable Group neighbour) {
        return neighbour == null ? own.weight : (neighbour.weight + 3 * own.weight) / 4;
    }

    /** The groups whose gaps change leave the set meanwhile, as it is ordered by them. */
    private static void mergeWithNext(Group group, Set<Group> byGap) {
        Group taken = requireNonNull(group.next);
        List<Group> changed =
                Stream.of(group.previous, group).filter(Objects::nonNull).toList();
        changed.forEach(byGap::remove);
        byGap.remove(taken);
        group.mean += taken.weight * (taken.mean - group.mean) / (group.weight + taken.weight);
        group.weight += taken.weight;
        group.next = taken.next;
        if (taken.next != null) {
            taken.next.previous = group;
        }
        byGap.addAll(changed);
    }
}
