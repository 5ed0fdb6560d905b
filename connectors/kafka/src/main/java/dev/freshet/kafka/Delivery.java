package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TriggeredView;
import dev.freshet.connector.Analyzers;
import dev.freshet.context.Cancellation;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.kafka.client.KafkaReader.Jump;
import dev.freshet.kafka.client.KafkaReader.Partition;
import dev.freshet.kafka.client.KafkaSettings.ErrorMode;
import dev.freshet.plan.Plan;
import dev.freshet.storage.commit.Store;
import dev.freshet.storage.commit.Write;
import dev.freshet.view.Warnings;
import dev.freshet.view.triggered.InsertCascade;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A consumer's commits. A block's rows, its dead letters, any warning and the offsets behind it are one transaction. */
record Delivery(Store store, Analyzers analyzers, Settings defaults, DeadLetters deadLetters) {
    void join(KafkaTable table, String cluster, List<Partition> partitions, Cancellation cancellation) {
        try (Write write = lock(table, cancellation)) {
            Offsets.join(write, table, cluster, partitions);
            write.commit();
        }
    }

    /** Moves on to where another server of the group has read to, and returns what the user is to be told. */
    String takeOver(KafkaTable table, Partition partition, long from, Claims.Foreign claim, Cancellation cancellation) {
        try (Write write = lock(table, cancellation)) {
            TableDefinition current = current(write.schema(), table);
            long to = Math.max(from, claim.committed().offset());
            String warning = "%s took over %s from another server of group %s, and goes on at offset %d%s%s"
                    .formatted(
                            current.name(),
                            partition,
                            table.group(),
                            to,
                            to > from ? ". That server has the messages from offset " + from : "",
                            claim.term().isZero() ? "" : ". It went silent, so its last block may be read by both");
            if (to > from) {
                Offsets.advance(
                        write,
                        table,
                        Map.of(partition, from),
                        new Progress(Map.of(partition, to), Map.of(), List.of()));
            }
            Warnings.add(write, current, warning);
            write.commit();
            return warning;
        }
    }

    /** Gives each partition that has none a stored offset, and returns what the user is to be told. */
    List<String> begin(KafkaTable table, Map<Partition, Long> starts, Cancellation cancellation) {
        try (Write write = lock(table, cancellation)) {
            TableDefinition current = current(write.schema(), table);
            List<String> warnings = Offsets.recreated(write.state().marks(table.id()), starts.keySet()).stream()
                    .map(first ->
                            ("Topic %s was deleted and created again, with the id %s, so %s reads it from its start. "
                                            + "Any message of the old topic that was still unread is gone")
                                    .formatted(first.topic(), first.topicId(), current.name()))
                    .toList();
            warnings.forEach(warning -> Warnings.add(write, current, warning));
            Offsets.begin(write, table, starts);
            write.commit();
            return warnings;
        }
    }

    /** Returns what the user is to be told. */
    List<String> deliver(
            KafkaTable table,
            MessageBlock block,
            Map<Partition, Long> from,
            Progress progress,
            Cancellation cancellation) {
        boolean hasLetters = block.brokenMessages() > 0 && table.errorMode() == ErrorMode.DEAD_LETTER_QUEUE;
        Environment environment = new Environment(
                defaults, table.definition().name().database(), store.clock().instant());
        Supplier<List<String>> commit = () -> analyzers.lend(environment, cancellation, analyzer -> {
            try (Write write = lock(table, cancellation)) {
                TableDefinition current = current(write.schema(), table);
                requireShare(write.state(), new KafkaTable(current), progress);
                Offsets.advance(write, table, from, progress);
                if (block.hasRows()) {
                    push(write, analyzer.apply(write), current, block.rows());
                }
                if (hasLetters) {
                    DeadLetters.add(write, current, block.brokenRows());
                }
                List<String> warnings = progress.jumps().stream()
                        .map(jump -> describe(jump, current))
                        .toList();
                warnings.forEach(warning -> Warnings.add(write, current, warning));
                write.commit();
                return warnings;
            }
        });
        return hasLetters ? deadLetters.exclusively(cancellation, commit) : commit.get();
    }

    /** An older table may have turned out to be in the same group since the consumer began. */
    private static void requireShare(State state, KafkaTable table, Progress progress) {
        List<String> topics =
                Groups.share(state, KafkaTable.among(state.schema().definitions()), table);
        if (!progress.next().keySet().stream().map(Partition::topic).allMatch(topics::contains)) {
            throw new QueryException(QUERY_WAS_CANCELLED, "An older table reads the topic");
        }
    }

    private void push(Write write, Analyzer analyzer, TableDefinition table, Plan rows) {
        List<TriggeredView> views = write.schema().triggeredBy(table.name());
        // A lone view reads just the columns that it uses from the working copy.
        Plan block = views.size() > 1 ? write.transaction().materialize(rows) : rows;
        InsertCascade cascade = new InsertCascade(write, analyzer, defaults);
        views.forEach(view -> cascade.push(view, table.name(), block, Optional.empty()));
    }

    private Write lock(KafkaTable table, Cancellation cancellation) {
        return store.write(schema -> schema.cascade(current(schema, table)), cancellation);
    }

    /** The table under its present name. If it is gone, or has no view to take the rows, its consumer is called off. */
    private static TableDefinition current(Schema schema, KafkaTable table) {
        if (schema.find(table.id()).orElse(null) instanceof TableDefinition current
                && !schema.triggeredBy(current.name()).isEmpty()) {
            return current;
        }
        throw new QueryException(QUERY_WAS_CANCELLED, "No view reads the table any more");
    }

    private static String describe(Jump jump, TableDefinition table) {
        return jump.to() > jump.from()
                ? "Offsets %d to %d of %s were deleted before %s had read them"
                        .formatted(jump.from(), jump.to() - 1, jump.partition(), table.name())
                : "The brokers have cut %s back from offset %d to %d, where %s goes on. Messages may be missing or repeated"
                        .formatted(jump.partition(), jump.from(), jump.to(), table.name());
    }
}
