package dev.freshet.subscription;

import dev.freshet.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A query's latest result, with the changes that led to it. It never changes, so any number of subscribers can send from it.
 *
 * @param step counts the changes, those that are forgotten too
 * @param version is that of the latest change, or of the first result
 * @param ambiguousUpTo is the last version under which subscribers may have been sent differing rows
 */
public record History(Answer answer, long step, long version, List<Change> recent, long ambiguousUpTo) {
    private static final int MAX_CHANGES = 1024;

    /** Changes are kept while they are no larger than this, or than the result that would be sent in their place. */
    private static final long MIN_KEPT_BYTES = 256 << 10;

    static History startingWith(Answer answer, long ambiguousUpTo) {
        return new History(answer, 0, answer.basis().rows().sequence(), List.of(), ambiguousUpTo);
    }

    History then(Answer computed, long maxKeptBytes) {
        Answer next = computed.sharingRowsWith(answer);
        long sequence = next.basis().rows().sequence();
        if (!next.columns().equals(answer.columns())) {
            return new History(next, step + 1, sequence, List.of(), version);
        }
        Change change = Change.between(version, answer, next);
        if (change.isEmpty()) {
            return new History(next, step, version, recent, ambiguousUpTo);
        }
        List<Change> all = Lists.concat(recent, List.of(change));
        // The latest change always stays, so a subscriber who keeps up never has to start afresh.
        int first = all.size() - 1;
        long room = Math.min(maxKeptBytes, Math.max(MIN_KEPT_BYTES, next.bytes())) - change.bytes();
        while (first > 0
                && all.size() - first < MAX_CHANGES
                && room >= all.get(first - 1).bytes()) {
            room -= all.get(--first).bytes();
        }
        return new History(
                next,
                step + 1,
                sequence,
                List.copyOf(all.subList(first, all.size())),
                sequence == version ? version : ambiguousUpTo);
    }

    /** The changes since an earlier step, unless some are forgotten. */
    public Optional<List<Change>> afterStep(long earlier) {
        return step - earlier > recent.size()
                ? Optional.empty()
                : Optional.of(recent.subList(recent.size() - (int) (step - earlier), recent.size()));
    }

    /** The changes for a client that has the result of a version, if it is sure which rows those were. */
    public Optional<List<Change>> afterVersion(long known) {
        if (known <= ambiguousUpTo) {
            return Optional.empty();
        }
        return IntStream.rangeClosed(0, recent.size())
                .filter(i -> known == (i < recent.size() ? recent.get(i).from() : version))
                .mapToObj(i -> recent.subList(i, recent.size()))
                .findFirst();
    }
}
