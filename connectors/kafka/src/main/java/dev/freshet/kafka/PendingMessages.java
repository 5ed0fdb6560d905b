package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.ABORTED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.QUERY_NOT_ALLOWED;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.kafka.client.KafkaConnector;
import dev.freshet.kafka.client.KafkaReader;
import dev.freshet.kafka.client.KafkaReader.Batch;
import dev.freshet.kafka.client.KafkaReader.Partition;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Snapshot;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A direct SELECT: the messages from a table's offsets to the present end of its topics. It moves no offset. */
final class PendingMessages {
    private static final Duration POLL = Duration.ofMillis(100);

    private PendingMessages() {}

    /** Fetches the messages into the file, and returns a plan that reads it. */
    static Plan read(TableDefinition definition, Snapshot snapshot, Settings query, Path file) {
        Cancellation cancellation = snapshot.cancellation();
        if (!query.get(QuerySettings.DIRECT_SELECT)) {
            throw new QueryException(
                    QUERY_NOT_ALLOWED,
                    "Direct select from the Kafka table %s is not allowed. Read it with a view, or set %s = 1"
                            .formatted(definition.name(), QuerySettings.DIRECT_SELECT.name()));
        }
        KafkaTable table = new KafkaTable(definition);
        try (KafkaReader reader =
                        KafkaConnector.get(snapshot.store()).reader(table.settings(), "freshet-select", cancellation);
                MessageBlock block = new MessageBlock(table, file, cancellation)) {
            List<Partition> partitions = reader.partitions(table.topics());
            for (String topic : table.topics()) {
                if (partitions.stream().noneMatch(each -> each.topic().equals(topic))) {
                    throw new QueryException(BAD_ARGUMENTS, "Topic " + topic + " does not exist");
                }
            }
            Map<Partition, Long> ends = reader.ends(partitions);
            Map<String, String> marks = Offsets.fitted(snapshot.state(), table, reader.cluster(), partitions);
            Map<Partition, Long> offsets = Offsets.starts(marks, partitions, reader);
            reader.assign(offsets, Offsets.epochs(marks, partitions));
            while (partitions.stream().anyMatch(each -> offsets.getOrDefault(each, 0L) < ends.getOrDefault(each, 0L))) {
                Batch batch = reader.poll(POLL);
                batch.messages().stream()
                        .filter(message -> message.offset() < ends.getOrDefault(message.partition(), 0L))
                        .forEach(block::add);
                offsets.putAll(batch.next());
                // Polling would go on for ever with the brokers down, or the topic gone.
                if (batch.next().isEmpty() && !reader.partitions(table.topics()).containsAll(partitions)) {
                    throw new QueryException(ABORTED, "A topic was deleted while it was being read");
                }
            }
            return block.rows();
        }
    }
}
