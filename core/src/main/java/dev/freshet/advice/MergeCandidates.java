package dev.freshet.advice;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/** Makes few views out of many demands on one source, as long as their reads stay quick. */
final class MergeCandidates {
    /** One view fewer is worth this much {@linkplain Candidate#slowness slowness}. */
    private static final double WORTH_OF_A_VIEW = 2;

    /** A view may grow to this share of its table for the sake of more queries, and beyond it only by little. */
    private static final double MODEST_SHARE = 0.05;

    private static final double LITTLE_GROWTH = 1.25;

    private MergeCandidates() {}

    /** Lets the literals of a candidate's filters change too, where that costs next to nothing. The log may have seen just one of their values. */
    static Candidate generalized(Candidate single, long tableRows, Predicate<Candidate> isProven) {
        Candidate candidate = single;
        for (String filter : single.filters()) {
            Candidate wider = candidate.of(List.of(candidate.demands().get(0).lifting(filter)));
            if (isModest(wider, single.rows(), tableRows)
                    && wider.slowness() - single.slowness() <= Math.log(LITTLE_GROWTH)
                    && isProven.test(wider)) {
                candidate = wider;
            }
        }
        return candidate;
    }

    private static boolean isModest(Candidate candidate, double before, long tableRows) {
        return candidate.rows() <= Candidate.MAX_SHARE * (double) tableRows
                && candidate.rows() <= Math.max(MODEST_SHARE * (double) tableRows, LITTLE_GROWTH * before);
    }

    private record Merge(Candidate one, Candidate other, Candidate both, double loss) {}

    /** Merges the pair that loses least, again and again. Each merged view is proven to serve all its demands. */
    static List<Candidate> of(List<Candidate> singles, Study study, Predicate<Candidate> isProven) {
        Set<Candidate> candidates = new LinkedHashSet<>();
        Queue<Merge> merges = new PriorityQueue<>(Comparator.comparingDouble(Merge::loss));
        singles.forEach(candidate -> add(candidate, candidates, merges, study));
        for (Merge merge = merges.poll(); merge != null; merge = merges.poll()) {
            if (candidates.contains(merge.one) && candidates.contains(merge.other) && isProven.test(merge.both)) {
                candidates.remove(merge.one);
                candidates.remove(merge.other);
                add(merge.both, candidates, merges, study);
            }
        }
        return List.copyOf(candidates);
    }

    private static void add(Candidate candidate, Set<Candidate> candidates, Queue<Merge> merges, Study study) {
        for (Candidate other : candidates) {
            study.snapshot().cancellation().check();
            if (other.fitsMemory() != candidate.fitsMemory()) {
                continue;
            }
            Candidate both = other.plus(candidate);
            double loss = both.slowness() - other.slowness() - candidate.slowness();
            if (loss <= WORTH_OF_A_VIEW
                    && isModest(
                            both,
                            candidate.rows() + other.rows(),
                            study.rows(candidate.source().table()))) {
                merges.add(new Merge(other, candidate, both, loss));
            }
        }
        candidates.add(candidate);
    }
}
