package dev.freshet.external.kafka;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.format.read.InputRows;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Name;
import dev.freshet.statement.Consumption;
import dev.freshet.statement.Execution;
import dev.freshet.statement.dml.InsertHandler;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.function.BiFunction;

/** INSERT into a Kafka table. It changes nothing here, so it locks nothing: the views get the rows when they are consumed. */
public final class KafkaKind {
    private KafkaKind() {}

    public static void run(Execution execution, Name name, BiFunction<Write, Analyzer, InputRows> input) {
        try (Write write = execution.write(schema -> List.of())) {
            TableDefinition table = InsertHandler.target(execution, write, name, TableDefinition::isKafka);
            write.requireExternalWrites();
            Analyzer analyzer = execution.analyzer(write);
            Plan rows = input.apply(write, analyzer).complete(table, analyzer);
            if (!Consumption.streams(write.schema(), analyzer.named()).isEmpty()) {
                KafkaTable.refuse(table, "cannot take the rows of a stream, whose offset could not commit with them");
            }
            // The query has run to its end before a message is sent, so the Kafka transaction holds up readers only
            // briefly.
            Plan complete = write.transaction().materializeUnlessEmpty(rows);
            execution.fallback().forgo();
            execution
                    .activity()
                    .wrote(MessageProducer.send(
                            new KafkaTable(table), write.transaction(), complete, execution.cancellation()));
        }
    }
}
