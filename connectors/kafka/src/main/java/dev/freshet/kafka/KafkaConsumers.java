package dev.freshet.kafka;

import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.connector.Host;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.task.Task;
import dev.freshet.task.Tasks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps consumers running for exactly those Kafka tables that have a view. */
final class KafkaConsumers {
    /** A table with its consumers, and the topics that it leaves to an older table of its group. */
    record Overview(KafkaTable table, List<ConsumerStatus.Report> consumers, List<String> leftTopics) {}

    private final Delivery delivery;
    private final Executor threads;
    private final Task task;
    private final List<TableConsumer> running = new ArrayList<>();
    private final List<TableConsumer> stopping = new ArrayList<>();
    private @Nullable Schema listed;
    private List<KafkaTable> tables = List.of();
    private boolean closed;

    KafkaConsumers(Host host) {
        delivery = new Delivery(host.store(), host.analyzers(), host.defaults(), new DeadLetters());
        threads = host.tasks();
        task = host.tasks().add("Starting Kafka consumers", Tasks.PROMPT, this::tick);
        host.tasks().onClose(this::stopAll);
        host.store().listeners().onChange(List.of(State::schema, State::marks), task::wake);
        host.store().listeners().onRestore(this::tick);
        host.store().externalWrites().onSwitch(this::tick);
    }

    @SuppressWarnings("ReferenceEquality")
    private synchronized void tick() {
        State state = delivery.store().state();
        if (closed) {
            return;
        }
        if (state.schema() != listed) {
            listed = state.schema();
            tables = KafkaTable.among(listed.definitions());
            running.forEach(TableConsumer::retryNow);
        }
        // The shares also change without DDL, when a table learns which cluster its brokers are.
        Map<Long, List<String>> shares = new HashMap<>();
        if (!delivery.store().externalWrites().areStopped()) {
            tables.forEach(table -> shares.put(table.id(), Groups.share(state, tables, table)));
        }
        for (TableConsumer consumer : List.copyOf(running)) {
            if (!consumer.topics().equals(shares.get(consumer.table().id()))) {
                consumer.stop();
                running.remove(consumer);
                stopping.add(consumer);
            }
        }
        stopping.removeIf(TableConsumer::hasEnded);
        if (!stopping.isEmpty()) {
            task.wake();
        }
        for (KafkaTable table : tables) {
            List<String> topics = shares.getOrDefault(table.id(), List.of());
            // A dropped table's consumer may have yet to tell the group where its successor is to start.
            if (!topics.isEmpty()
                    && consumersOf(table).findAny().isEmpty()
                    && stopping.stream().noneMatch(old -> old.table().group().equals(table.group()))) {
                start(table, topics);
            }
        }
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

    synchronized List<Overview> overview(Schema schema) {
        State state = delivery.store().state();
        List<KafkaTable> all = KafkaTable.among(schema.definitions());
        return all.stream()
                .map(table -> {
                    List<String> left = new ArrayList<>(table.topics());
                    left.removeAll(
                            schema.triggeredBy(table.definition().name()).isEmpty()
                                    ? table.topics()
                                    : Groups.share(state, all, table));
                    return new Overview(
                            table,
                            consumersOf(table)
                                    .map(each -> each.status().report())
                                    .toList(),
                            left);
                })
                .toList();
    }

    /** Their threads end soon after. */
    private synchronized void stopAll() {
        closed = true;
        running.forEach(TableConsumer::stop);
    }
}
