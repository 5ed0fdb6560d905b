package dev.freshet.kafka;

import dev.freshet.catalog.KafkaTable;
import dev.freshet.catalog.Schema;
import dev.freshet.context.KafkaSettings;
import dev.freshet.context.Settings;
import dev.freshet.storage.Store;
import dev.freshet.view.Analyzers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps consumers running for exactly those Kafka tables that have a view. */
public final class Consumers {
    /** A table with its consumers, and the topics that it leaves to an older table of its group. */
    public record Overview(KafkaTable table, List<ConsumerStatus.Report> consumers, List<String> leftTopics) {}

    private final Delivery delivery;
    private final Executor threads;
    private final List<TableConsumer> running = new ArrayList<>();
    private final List<TableConsumer> stopping = new ArrayList<>();
    private @Nullable Schema settled;
    private boolean closed;

    public Consumers(Store store, Supplier<Analyzers> analyzers, Settings defaults, Executor threads) {
        this.delivery = new Delivery(store, analyzers, defaults);
        this.threads = threads;
    }

    /** The topics of each table that has a view, by its id. Within a group, a topic goes to the oldest table. */
    private static Map<Long, List<String>> shares(Schema schema, List<KafkaTable> tables) {
        List<KafkaTable> read = tables.stream()
                .filter(table -> !schema.triggeredBy(table.definition().name()).isEmpty())
                .toList();
        Map<Long, List<String>> shares = new HashMap<>();
        for (KafkaTable table : read) {
            List<String> topics = new ArrayList<>(table.topics());
            read.stream()
                    .filter(other -> other.id() < table.id() && other.isInGroupWith(table))
                    .forEach(other -> topics.removeAll(other.topics()));
            shares.put(table.id(), topics);
        }
        return shares;
    }

    @SuppressWarnings("ReferenceEquality")
    public synchronized void tick() {
        Schema schema = delivery.store().state().schema();
        boolean paused = delivery.store().externalWrites().areStopped();
        if (closed || (schema == settled && stopping.isEmpty() && !paused)) {
            return;
        }
        List<KafkaTable> tables = KafkaTable.among(schema.definitions());
        Map<Long, List<String>> shares = paused ? Map.of() : shares(schema, tables);
        for (TableConsumer consumer : List.copyOf(running)) {
            if (!consumer.topics().equals(shares.get(consumer.table().id()))) {
                consumer.stop();
                running.remove(consumer);
                stopping.add(consumer);
            }
        }
        stopping.removeIf(TableConsumer::hasEnded);
        for (KafkaTable table : tables) {
            List<String> topics = shares.getOrDefault(table.id(), List.of());
            // A dropped table's consumer may have yet to tell the group where its successor is to start.
            if (!topics.isEmpty()
                    && consumersOf(table).findAny().isEmpty()
                    && stopping.stream().noneMatch(old -> old.table().isInGroupWith(table))) {
                start(table, topics);
            }
        }
        settled = paused ? null : schema;
    }

    private void start(KafkaTable table, List<String> topics) {
        for (int i = 0; i < KafkaSettings.positive(table.settings(), KafkaSettings.CONSUMERS); i++) {
            TableConsumer consumer = new TableConsumer(delivery, table, topics, i);
            threads.execute(consumer);
            running.add(consumer);
        }
    }

    private Stream<TableConsumer> consumersOf(KafkaTable table) {
        return running.stream().filter(consumer -> consumer.table().id() == table.id());
    }

    public synchronized List<Overview> overview(Schema schema) {
        List<KafkaTable> tables = KafkaTable.among(schema.definitions());
        Map<Long, List<String>> shares = shares(schema, tables);
        return tables.stream()
                .map(table -> new Overview(
                        table,
                        consumersOf(table).map(each -> each.status().report()).toList(),
                        table.topics().stream()
                                .filter(topic -> !shares.getOrDefault(table.id(), table.topics())
                                        .contains(topic))
                                .toList()))
                .toList();
    }

    /** Their threads end soon after. */
    public synchronized void stopAll() {
        closed = true;
        running.forEach(TableConsumer::stop);
    }
}
