package dev.freshet.kafka.client;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer only fetches. All else goes through an admin client, whose calls can be given up at any moment. */
final class PartitionReader implements KafkaReader {
    private static final byte[] NOTHING = {};
    private static final int ANSWER_MILLIS = 5000;
    private static final int GROUP_COMMIT_MILLIS = 2000;
    private static final int CHECK_MILLIS = 50;

    private final Brokers brokers;
    private final String group;
    private final Cancellation cancellation;
    private final Admin admin;
    private final Consumer<byte[], byte[]> consumer;
    private final Map<TopicPartition, Partition> assigned = new HashMap<>();

    PartitionReader(Brokers brokers, String clientId, Cancellation cancellation) {
        this.brokers = brokers;
        this.cancellation = cancellation;
        group = brokers.settings().get(KafkaSettings.GROUP_NAME);
        Map<String, Object> forAdmin = brokers.configuration(clientId);
        forAdmin.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, ANSWER_MILLIS);
        forAdmin.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, ANSWER_MILLIS);
        admin = brokers.call("reach Kafka", () -> Admin.create(forAdmin));
        try {
            consumer = new KafkaConsumer<>(
                    forConsumer(brokers, clientId), new ByteArrayDeserializer(), new ByteArrayDeserializer());
        } catch (KafkaException failure) {
            admin.close(Duration.ZERO);
            throw brokers.failure("reach Kafka", failure);
        }
    }

    private static Map<String, Object> forConsumer(Brokers brokers, String clientId) {
        Settings settings = brokers.settings();
        long batch = Math.min(
                KafkaSettings.positive(settings, KafkaSettings.BATCH_SIZE),
                KafkaSettings.positive(settings, KafkaSettings.BLOCK_SIZE));
        Map<String, Object> all = brokers.configuration(clientId);
        all.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        // Any other policy would skip or repeat messages without a word.
        all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
        all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
        // The socket is read only during a poll. With the system's own buffer, data arrives while a block is parsed.
        all.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
        all.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, (int) Math.min(batch, Integer.MAX_VALUE));
        return all;
    }

    private static TopicPartition named(Partition partition) {
        return new TopicPartition(partition.topic(), partition.number());
    }

    @Override
    public String cluster() {
        String unnamed = brokers.settings().get(KafkaSettings.BROKERS);
        return await(
                "describe the cluster",
                admin.describeCluster().clusterId().thenApply(id -> requireNonNullElse(id, unnamed)));
    }

    @Override
    public List<Partition> partitions(List<String> topics) {
        Map<String, KafkaFuture<TopicDescription>> answers =
                admin.describeTopics(topics).topicNameValues();
        List<Partition> partitions = new ArrayList<>();
        for (String name : topics) {
            awaitUnlessUnknown("look up topic " + name, requireNonNull(answers.get(name)))
                    .ifPresent(topic -> {
                        for (int i = 0; i < topic.partitions().size(); i++) {
                            partitions.add(new Partition(name, topic.topicId().toString(), i));
                        }
                    });
        }
        return partitions;
    }

    @Override
    public Map<Partition, Long> earliest(Collection<Partition> partitions) {
        return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
    }

    @Override
    public Map<Partition, Long> ends(Collection<Partition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    private Map<Partition, Long> offsets(Collection<Partition> partitions, OffsetSpec which, IsolationLevel level) {
        Map<Partition, Long> offsets = new HashMap<>();
        list(partitions, which, level).forEach((partition, info) -> offsets.put(partition, info.offset()));
        return offsets;
    }

    private Map<Partition, ListOffsetsResultInfo> list(
            Collection<Partition> partitions, OffsetSpec which, IsolationLevel level) {
        Map<TopicPartition, OffsetSpec> request = new HashMap<>();
        partitions.forEach(partition -> request.put(named(partition), which));
        Map<Partition, ListOffsetsResultInfo> found = new HashMap<>();
        if (!request.isEmpty()) {
            var answer = await(
                    "list offsets",
                    admin.listOffsets(request, new ListOffsetsOptions(level)).all());
            partitions.forEach(each -> found.put(each, requireNonNull(answer.get(named(each)))));
        }
        return found;
    }

    @Override
    public Map<Partition, Committed> groupOffsets(Collection<Partition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> answer = await(
                "read the offsets of group " + group,
                admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        Map<Partition, Committed> offsets = new HashMap<>();
        for (Partition partition : partitions) {
            OffsetAndMetadata committed = answer.get(named(partition));
            if (committed != null) {
                offsets.put(partition, new Committed(committed.offset(), committed.metadata()));
            }
        }
        return offsets;
    }

    @Override
    public void commitToGroup(Map<Partition, Long> offsets, String note) {
        Map<TopicPartition, OffsetAndMetadata> request = new HashMap<>();
        offsets.forEach((partition, offset) -> request.put(named(partition), new OffsetAndMetadata(offset, note)));
        String action = "commit offsets to group " + group;
        try {
            admin.alterConsumerGroupOffsets(group, request).all().get(GROUP_COMMIT_MILLIS, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException failure) {
            throw brokers.failure(action, failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw brokers.failure(action, interrupted);
        }
    }

    @Override
    public void assign(Map<Partition, Long> offsets, Map<Partition, Integer> epochs) {
        assigned.clear();
        offsets.keySet().forEach(partition -> assigned.put(named(partition), partition));
        consumer.assign(List.copyOf(assigned.keySet()));
        Map<Partition, ListOffsetsResultInfo> now =
                list(epochs.keySet(), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        offsets.forEach((partition, offset) -> {
            // Given an epoch that the brokers have not reached, as after their restore, the client would wait for it
            // for ever.
            Optional<Integer> epoch = Optional.ofNullable(epochs.get(partition))
                    .filter(stored -> stored
                            <= requireNonNull(now.get(partition)).leaderEpoch().orElse(-1));
            consumer.seek(named(partition), new OffsetAndMetadata(offset, epoch, ""));
        });
    }

    @Override
    public Batch poll(Duration wait) {
        cancellation.check();
        if (assigned.isEmpty()) {
            LockSupport.parkNanos(wait.toNanos());
            return new Batch(List.of(), Map.of(), Map.of(), List.of());
        }
        try {
            return batch(consumer.poll(wait));
        } catch (OffsetOutOfRangeException gone) {
            return jump(gone);
        } catch (KafkaException failure) {
            throw brokers.failure("fetch messages", failure);
        }
    }

    private Batch batch(ConsumerRecords<byte[], byte[]> records) {
        List<Message> messages = new ArrayList<>(records.count());
        for (TopicPartition name : records.partitions()) {
            Partition partition = requireNonNull(assigned.get(name));
            for (ConsumerRecord<byte[], byte[]> each : records.records(name)) {
                List<Map.Entry<String, byte[]>> headers = new ArrayList<>(0);
                for (Header header : each.headers()) {
                    headers.add(Map.entry(header.key(), requireNonNullElse(header.value(), NOTHING)));
                }
                messages.add(new Message(
                        partition,
                        each.offset(),
                        each.timestamp(),
                        requireNonNullElse(each.key(), NOTHING),
                        requireNonNullElse(each.value(), NOTHING),
                        headers));
            }
        }
        Map<Partition, Long> next = new HashMap<>();
        Map<Partition, Integer> epochs = new HashMap<>();
        records.nextOffsets().forEach((name, offset) -> {
            Partition partition = requireNonNull(assigned.get(name));
            next.put(partition, offset.offset());
            offset.leaderEpoch().ifPresent(epoch -> epochs.put(partition, epoch));
        });
        return new Batch(messages, next, epochs, List.of());
    }

    /** Goes on from the nearest offset that exists, or from where a new leader's log departs from what was read. */
    private Batch jump(OffsetOutOfRangeException gone) {
        List<Jump> jumps = new ArrayList<>();
        Map<Partition, Long> next = new HashMap<>();
        gone.offsetOutOfRangePartitions().forEach((name, from) -> {
            Partition partition = requireNonNull(assigned.get(name));
            List<Partition> one = List.of(partition);
            OffsetAndMetadata fork = gone instanceof LogTruncationException cut
                    ? cut.divergentOffsets().get(name)
                    : null;
            long first = requireNonNull(earliest(one).get(partition));
            long end = requireNonNull(offsets(one, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED)
                    .get(partition));
            long to = Math.max(first, Math.min(end, fork == null ? from : fork.offset()));
            consumer.seek(name, to);
            if (to != from) {
                jumps.add(new Jump(partition, from, to));
                next.put(partition, to);
            }
        });
        return new Batch(List.of(), next, Map.of(), jumps);
    }

    private <T> T await(String action, Future<T> answer) {
        return awaitUnlessUnknown(action, answer)
                .orElseThrow(() -> brokers.failure(action, new KafkaException("a topic no longer exists")));
    }

    /** Gives nothing if the brokers do not know the topic. */
    private <T> Optional<T> awaitUnlessUnknown(String action, Future<T> answer) {
        while (true) {
            try {
                return Optional.of(answer.get(CHECK_MILLIS, TimeUnit.MILLISECONDS));
            } catch (TimeoutException notYet) {
                cancellation.check();
            } catch (ExecutionException failure) {
                if (failure.getCause() instanceof UnknownTopicOrPartitionException) {
                    return Optional.empty();
                }
                throw brokers.failure(action, failure);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw brokers.failure(action, interrupted);
            }
        }
    }

    @Override
    public void close() {
        try {
            brokers.run("leave Kafka", () -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
