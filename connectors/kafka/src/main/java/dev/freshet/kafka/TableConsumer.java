package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;
import static java.util.Objects.requireNonNull;

import dev.freshet.context.Cancellation;
import dev.freshet.error.QueryException;
import dev.freshet.format.Inputs;
import dev.freshet.format.file.FileAccess;
import dev.freshet.kafka.client.KafkaConnector;
import dev.freshet.kafka.client.KafkaReader;
import dev.freshet.kafka.client.KafkaReader.Batch;
import dev.freshet.kafka.client.KafkaReader.Partition;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.kafka.client.KafkaSettings.ErrorMode;
import dev.freshet.storage.commit.Store;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * One thread that reads its share of a table's partitions, block by block. After any failure it forgets all that it has
 * read and starts again from the stored offsets, so it never needs to know whether a commit took effect.
 */
final class TableConsumer implements Runnable {
    private static final System.Logger LOG = System.getLogger(TableConsumer.class.getName());
    private static final Duration POLL = Duration.ofMillis(50);
    /** How often an idle consumer asks the brokers. Polling alone would not notice that they are down. */
    private static final Duration IDLE_ROUND = Duration.ofSeconds(1);

    /** A block may take this long to gather what was waiting at its start, or commits would eat the time needed to catch up. */
    private static final Duration CATCH_UP_ROUND = Duration.ofSeconds(1);

    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(8);

    private final Delivery delivery;
    private final Store store;
    private final KafkaTable table;
    private final List<String> topics;
    private final int number;
    private final String id;
    private final ConsumerStatus status;
    private final Claims claims;
    private final Cancellation cancellation = new Cancellation();
    private final Semaphore retries = new Semaphore(0);
    private Duration pause = FIRST_PAUSE;
    private volatile boolean ended;

    TableConsumer(Delivery delivery, KafkaTable table, List<String> topics, int number) {
        this.delivery = delivery;
        this.store = delivery.store();
        this.table = table;
        this.topics = topics;
        this.number = number;
        String client = table.settings().get(KafkaSettings.CLIENT_ID);
        id = (client.isEmpty() ? "freshet-" + table.definition().name() : client) + "-" + number;
        status = new ConsumerStatus(id, store.clock());
        claims = new Claims(Claims.termFor(flushInterval()), status);
    }

    KafkaTable table() {
        return table;
    }

    List<String> topics() {
        return topics;
    }

    ConsumerStatus status() {
        return status;
    }

    void stop() {
        cancellation.cancel();
        retryNow();
    }

    /** Ends the pause after a failure, as DDL may have mended a view. */
    void retryNow() {
        retries.release();
    }

    boolean hasEnded() {
        return ended;
    }

    @Override
    public void run() {
        try {
            for (retries.drainPermits(); !cancellation.isDue(); retries.drainPermits()) {
                try (KafkaReader reader = KafkaConnector.get(store).reader(table.settings(), id, cancellation)) {
                    consume(reader);
                } catch (QueryException failure) {
                    if (failure.code() != QUERY_WAS_CANCELLED) {
                        status.failed(String.valueOf(failure.getMessage()));
                    }
                    backOff();
                } catch (RuntimeException | LinkageError | VirtualMachineError bug) {
                    LOG.log(System.Logger.Level.ERROR, "Kafka consumer " + id + " broke", bug);
                    status.failed("The consumer broke, and its block was rolled back: " + bug);
                    backOff();
                }
            }
        } finally {
            ended = true;
        }
    }

    @SuppressWarnings("CheckReturnValue") // The consumer starts again either way.
    private void backOff() {
        try {
            retries.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException interrupted) {
            stop();
        }
        pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
    }

    private static boolean hasPassed(Duration time, long start) {
        return Duration.ofNanos(System.nanoTime() - start).compareTo(time) >= 0;
    }

    /** Returns when the topics have other partitions than at its start, another server takes or leaves one, or the claim lapses. */
    private void consume(KafkaReader reader) {
        List<Partition> partitions = reader.partitions(topics);
        topics.stream()
                .filter(topic ->
                        partitions.stream().noneMatch(each -> each.topic().equals(topic)))
                .forEach(topic -> status.failed("Topic " + topic + " does not exist, and will be read once it does"));
        Map<Partition, Long> offsets = ownOffsets(reader, partitions);
        List<Partition> own = List.copyOf(offsets.keySet());
        claims.start(Offsets.member(marks()));
        Map<Partition, Claims.Foreign> others = claims.look(reader, own);
        others.forEach((partition, claim) -> yieldOrTakeOver(partition, claim, offsets));
        BooleanSupplier areClaimsSame = () -> {
            Map<Partition, Claims.Foreign> now = claims.look(reader, own);
            return own.stream().allMatch(each -> {
                Claims.Foreign claim = now.get(each);
                return offsets.containsKey(each)
                        ? claim == null || claim.equals(others.get(each))
                        : claim != null && claim.holds();
            });
        };
        reader.assign(offsets, Offsets.epochs(marks(), offsets.keySet()));
        status.assigned(offsets);
        try {
            Map<Partition, Long> ends;
            do {
                if (!claims.renew(reader, offsets)) {
                    return;
                }
                ends = reader.ends(offsets.keySet());
                status.sawEnds(ends);
            } while (readBlock(reader, partitions, offsets, ends, areClaimsSame));
        } finally {
            if (cancellation.isDue()) {
                claims.release(reader, offsets);
            }
        }
    }

    private void yieldOrTakeOver(Partition partition, Claims.Foreign claim, Map<Partition, Long> offsets) {
        long stored = requireNonNull(offsets.get(partition));
        long theirs = claim.committed().offset();
        if (claim.holds()) {
            offsets.remove(partition);
            status.show(
                    "Another server of group %s reads %s, so this one stands by. To get every message on both, give each a group of its own"
                            .formatted(table.group(), partition));
        } else if (Offsets.followsClaims(marks(), partition)
                && (theirs > stored || !claim.term().isZero())) {
            status.show(delivery.takeOver(table, partition, stored, claim, cancellation));
            offsets.put(partition, Math.max(stored, theirs));
        }
    }

    private Map<Partition, Long> ownOffsets(KafkaReader reader, List<Partition> partitions) {
        String cluster = reader.cluster();
        if (!Offsets.hasJoined(store.state(), table, cluster, partitions)) {
            delivery.join(table, cluster, partitions, cancellation);
        }
        if (!Offsets.areKnown(marks(), partitions)) {
            delivery.begin(table, Offsets.starts(marks(), partitions, reader), cancellation)
                    .forEach(status::failed);
        }
        long consumers = KafkaSettings.positive(table.settings(), KafkaSettings.CONSUMERS);
        // A partition keeps its consumer when others are added.
        List<Partition> own = partitions.stream()
                .filter(each -> ((long) topics.indexOf(each.topic()) + each.number()) % consumers == number)
                .toList();
        return Offsets.starts(marks(), own, reader);
    }

    private Map<String, String> marks() {
        return store.state().marks(table.id());
    }

    /** Advances the offsets, or returns false if the partitions or their claims have changed. */
    private boolean readBlock(
            KafkaReader reader,
            List<Partition> partitions,
            Map<Partition, Long> offsets,
            Map<Partition, Long> ends,
            BooleanSupplier areClaimsSame) {
        try (Inputs scratch = new Inputs(new FileAccess(null), store.scratchFolder(), cancellation);
                MessageBlock block = new MessageBlock(table, scratch.scratchFile(), cancellation)) {
            Progress progress = new Progress();
            Map<Partition, Long> next = progress.next();
            gather(
                    reader,
                    block,
                    progress,
                    () -> ends.entrySet().stream()
                            .anyMatch(end -> next.getOrDefault(end.getKey(), offsets.getOrDefault(end.getKey(), 0L))
                                    < end.getValue()));
            // Only the same ids before and after show that no message came from a new topic of the same name.
            if (!reader.partitions(topics).equals(partitions) || !areClaimsSame.getAsBoolean()) {
                return false;
            }
            if (!next.isEmpty()) {
                delivery.deliver(table, block, offsets, progress, cancellation).forEach(status::failed);
                offsets.putAll(next);
                status.committed(next, block);
                block.firstFailure().ifPresent(first -> status.show(describeBroken(block, first)));
            }
            pause = FIRST_PAUSE;
            return true;
        }
    }

    private void gather(KafkaReader reader, MessageBlock block, Progress progress, BooleanSupplier isBehind) {
        Map<Partition, Long> next = progress.next();
        long limit = KafkaSettings.positive(table.settings(), KafkaSettings.BLOCK_SIZE);
        Duration interval = flushInterval();
        Duration catchingUp = Collections.max(List.of(interval, CATCH_UP_ROUND));
        long start = System.nanoTime();
        do {
            Batch batch = reader.poll(Collections.min(List.of(POLL, interval)));
            status.polled();
            if (next.isEmpty() && !batch.next().isEmpty()) {
                start = System.nanoTime();
            }
            batch.messages().forEach(block::add);
            progress.add(batch);
        } while (block.messages() < limit
                && !hasPassed(next.isEmpty() ? IDLE_ROUND : isBehind.getAsBoolean() ? catchingUp : interval, start));
    }

    private Duration flushInterval() {
        return Duration.ofMillis(KafkaSettings.positive(table.settings(), KafkaSettings.FLUSH_INTERVAL));
    }

    private String describeBroken(MessageBlock block, QueryException first) {
        String fate = table.errorMode() == ErrorMode.DEFAULT
                ? "skipped"
                : table.errorMode() == ErrorMode.STREAM ? "given to the views" : "put into system.dead_letter_queue";
        return "Broken messages %s: %d. The first: %s".formatted(fate, block.brokenMessages(), first.getMessage());
    }
}
