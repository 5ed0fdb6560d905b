package dev.freshet.kafka;

import dev.freshet.kafka.client.KafkaReader.Partition;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one consumer has done since it started. Its own thread writes, and any may read. */
final class ConsumerStatus {
    private static final System.Logger LOG = System.getLogger(ConsumerStatus.class.getName());
    private static final int PROBLEMS_KEPT = 10;
    private static final Duration BETWEEN_LOG_ENTRIES = Duration.ofMinutes(1);

    /** The lag is how many offsets the partition had beyond this one when the brokers were last asked. */
    record Assignment(Partition partition, long offset, long lag) {}

    record Problem(Instant time, String text) {}

    record Report(
            String consumerId,
            List<Assignment> assignments,
            List<Problem> problems,
            Instant polledAt,
            Instant committedAt,
            Instant assignedAt,
            long messages,
            long brokenMessages,
            long commits,
            long timesAssigned,
            long errors) {}

    private final String consumerId;
    private final Clock clock;
    private final Deque<Problem> problems = new ArrayDeque<>();
    private final Map<Partition, Long> offsets = new LinkedHashMap<>();
    private Map<Partition, Long> ends = Map.of();
    private Instant polledAt = Instant.EPOCH;
    private Instant committedAt = Instant.EPOCH;
    private Instant assignedAt = Instant.EPOCH;
    private Instant loggedAt = Instant.EPOCH;
    private long messages;
    private long brokenMessages;
    private long commits;
    private long timesAssigned;
    private long errors;

    ConsumerStatus(String consumerId, Clock clock) {
        this.consumerId = consumerId;
        this.clock = clock;
    }

    synchronized void assigned(Map<Partition, Long> starts) {
        if (!starts.keySet().equals(offsets.keySet())) {
            timesAssigned++;
            assignedAt = clock.instant();
            offsets.clear();
        }
        offsets.putAll(starts);
    }

    synchronized void sawEnds(Map<Partition, Long> latest) {
        ends = latest;
    }

    synchronized void polled() {
        polledAt = clock.instant();
    }

    synchronized void committed(Map<Partition, Long> next, MessageBlock block) {
        offsets.putAll(next);
        committedAt = clock.instant();
        commits++;
        messages += block.messages();
        brokenMessages += block.brokenMessages();
    }

    synchronized void failed(String text) {
        errors++;
        show(text);
    }

    /** A problem that repeats keeps one entry, so that it does not push out the others. */
    synchronized void show(String text) {
        Instant now = clock.instant();
        problems.removeIf(problem -> problem.text().equals(text));
        problems.addLast(new Problem(now, text));
        if (problems.size() > PROBLEMS_KEPT) {
            problems.removeFirst();
        }
        if (now.isAfter(loggedAt.plus(BETWEEN_LOG_ENTRIES))) {
            loggedAt = now;
            LOG.log(System.Logger.Level.WARNING, "Kafka consumer " + consumerId + ": " + text);
        }
    }

    synchronized Report report() {
        List<Assignment> assignments = new ArrayList<>();
        offsets.forEach((partition, offset) -> assignments.add(
                new Assignment(partition, offset, Math.max(0, ends.getOrDefault(partition, offset) - offset))));
        return new Report(
                consumerId,
                assignments,
                List.copyOf(problems),
                polledAt,
                committedAt,
                assignedAt,
                messages,
                brokenMessages,
                commits,
                timesAssigned,
                errors);
    }
}
