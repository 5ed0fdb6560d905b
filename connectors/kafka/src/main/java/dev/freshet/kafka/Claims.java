package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.error.QueryException;
import dev.freshet.kafka.client.KafkaReader;
import dev.freshet.kafka.client.KafkaReader.Committed;
import dev.freshet.kafka.client.KafkaReader.Partition;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps two servers of one group from reading the same partition. With each offset that it copies to the group, a consumer
 * leaves a claim: its member's name, a term, and a number that changes. A claim holds until it is released, or until others
 * have seen it unchanged for its term, so no clocks are compared. Unlike a rebalance, this never takes a partition from a
 * consumer that is running, and a server that restarts need not wait.
 */
final class Claims {
    private static final Pattern CLAIM = Pattern.compile("freshet (\\S+) (\\d{1,12}) .*");
    private static final Duration SHORTEST_TERM = Duration.ofSeconds(45);
    private static final Duration RENEWAL = Duration.ofSeconds(5);

    /** Another server's claim, and when it was first seen. A term of zero is a release. */
    record Foreign(Committed committed, Duration term, long seenAt) {
        boolean holds() {
            return System.nanoTime() - seenAt < term.toNanos();
        }
    }

    private final Duration term;
    private final ConsumerStatus status;
    private Map<Partition, Foreign> foreign = Map.of();
    private Map<Partition, Long> told = Map.of();
    /** When the claim was last sent, or else when the consumer started. */
    private long toldAt;

    private boolean hasLooked;
    private String member = "";

    Claims(Duration term, ConsumerStatus status) {
        this.term = term;
        this.status = status;
    }

    /** The term for a consumer that may take this long to gather one block. */
    static Duration termFor(Duration round) {
        return Collections.max(List.of(SHORTEST_TERM, round.multipliedBy(3)));
    }

    /** Forgets the consumer's own claims, as it starts again from its stored offsets. */
    void start(String name) {
        member = name;
        told = Map.of();
        toldAt = System.nanoTime();
        hasLooked = false;
    }

    /**
     * Asks for the other servers' claims. If the group cannot be read, the last answer stands, and no term runs meanwhile. The
     * first look after a start fails instead, because any partition may have been claimed by then.
     */
    Map<Partition, Foreign> look(KafkaReader reader, Collection<Partition> partitions) {
        Map<Partition, Foreign> found = new HashMap<>();
        long now = System.nanoTime();
        try {
            reader.groupOffsets(partitions).forEach((partition, committed) -> {
                Matcher claim = CLAIM.matcher(committed.note());
                Foreign known = foreign.get(partition);
                if (known != null && known.committed().equals(committed)) {
                    found.put(partition, known);
                } else if (claim.matches() && !claim.group(1).equals(member)) {
                    found.put(
                            partition, new Foreign(committed, Duration.ofMillis(Long.parseLong(claim.group(2))), now));
                }
            });
        } catch (QueryException failure) {
            if (failure.code() == QUERY_WAS_CANCELLED) {
                throw failure;
            }
            foreign.forEach((partition, known) ->
                    found.put(partition, known.holds() ? new Foreign(known.committed(), known.term(), now) : known));
            if (!hasLooked) {
                foreign = found;
                throw failure;
            }
            show(failure);
        }
        hasLooked = true;
        foreign = found;
        return found;
    }

    /**
     * Copies the offsets to the group, if they have moved or the claim is due. Returns false once the term has run out: another
     * server may have taken over, so the consumer must start again.
     */
    boolean renew(KafkaReader reader, Map<Partition, Long> offsets) {
        if (hasLapsed()) {
            return false;
        }
        long now = System.nanoTime();
        if ((!offsets.equals(told) || now - toldAt > RENEWAL.toNanos()) && tell(reader, offsets, term)) {
            told = Map.copyOf(offsets);
            toldAt = now;
        }
        return true;
    }

    private boolean hasLapsed() {
        return System.nanoTime() - toldAt >= term.toNanos();
    }

    /** Lets another server go on from these offsets at once, unless it may have done so already. */
    void release(KafkaReader reader, Map<Partition, Long> offsets) {
        if (!told.isEmpty() && !hasLapsed()) {
            tell(reader, offsets, Duration.ZERO);
        }
    }

    private boolean tell(KafkaReader reader, Map<Partition, Long> offsets, Duration length) {
        try {
            if (!offsets.isEmpty()) {
                reader.commitToGroup(
                        offsets, "freshet %s %d %x".formatted(member, length.toMillis(), System.nanoTime()));
            }
            return true;
        } catch (QueryException failure) {
            show(failure);
            return false;
        }
    }

    private void show(QueryException failure) {
        status.show(failure.reason() + ". The table's own offsets are not affected");
    }
}
