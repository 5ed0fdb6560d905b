package dev.freshet.kafka;

import static dev.freshet.error.ErrorCode.QUERY_WAS_CANCELLED;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.KafkaTable;
import dev.freshet.catalog.Schema;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.connector.KafkaReader.Jump;
import dev.freshet.connector.KafkaReader.Partition;
import dev.freshet.context.Cancellation;
import dev.freshet.context.KafkaSettings.ErrorMode;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.plan.Plan;
import dev.freshet.storage.Store;
import dev.freshet.storage.Write;
import dev.freshet.view.Analyzers;
import dev.freshet.view.InsertCascade;
import dev.freshet.view.Warnings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A consumer's commits. A block's rows, its dead letters, any warning and the offsets behind it are one transaction. */
record Delivery(Store store, Supplier<Analyzers> analyzers, Settings defaults) {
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
            Map<Partition, Long> to,
            List<Jump> jumps,
            Cancellation cancellation) {
        Environment environment = new Environment(
                defaults, table.definition().name().database(), store.clock().instant());
        return analyzers.get().lend(environment, cancellation, analyzer -> {
            try (Write write = lock(table, cancellation)) {
                TableDefinition current = current(write.schema(), table);
                Offsets.advance(write, table, from, to);
                if (block.hasRows()) {
                    push(write, analyzer.apply(write), current, block.rows());
                }
                if (block.brokenMessages() > 0 && table.errorMode() == ErrorMode.DEAD_LETTER_QUEUE) {
                    DeadLetters.add(write, current, block.brokenRows());
                }
                List<String> warnings =
                        jumps.stream().map(jump -> describe(jump, current)).toList();
                warnings.forEach(warning -> Warnings.add(write, current, warning));
                write.commit();
                return warnings;
            }
        });
    }

    private void push(Write write, Analyzer analyzer, TableDefinition table, Plan rows) {
        List<ViewDefinition> views = write.schema().triggeredBy(table.name());
        // A lone view reads just the columns that it uses from the working copy.
        Plan block = views.size() > 1 ? write.transaction().materialize(rows) : rows;
        InsertCascade cascade = new InsertCascade(write, analyzer, defaults);
        views.forEach(view -> cascade.push(view, table, block, Optional.empty()));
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
