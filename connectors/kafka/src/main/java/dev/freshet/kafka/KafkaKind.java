package dev.freshet.kafka;

import dev.freshet.analyze.Analyzer;
import dev.freshet.catalog.State;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.connector.Host;
import dev.freshet.connector.QueueKind;
import dev.freshet.context.SettingGroup;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.Engine;
import dev.freshet.format.read.InputRows;
import dev.freshet.kafka.client.KafkaSettings;
import dev.freshet.plan.Plan;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.storage.commit.Snapshot;
import dev.freshet.storage.commit.Write;
import dev.freshet.system.Visibility;
import dev.freshet.type.Field;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tables that read topics for their triggered views, and send inserted rows to them. */
public final class KafkaKind implements QueueKind {
    @Override
    public String name() {
        return "Kafka";
    }

    @Override
    public List<Engine> engines() {
        return List.of(new Engine(this, List.of("Kafka"), 0, 4, List.of(Privilege.KAFKA), false));
    }

    @Override
    public SettingGroup settings() {
        return KafkaSettings.GROUP;
    }

    @Override
    public List<Field> virtualColumns(TableDefinition table) {
        return new KafkaTable(table).virtualFields();
    }

    @Override
    public void open(Host host) {
        KafkaConsumers consumers = new KafkaConsumers(host);
        Visibility ofTables = Visibility.ofStates("table");
        host.systemTables()
                .add(
                        "kafka_consumers",
                        ofTables,
                        read -> KafkaConsumersTable.plan(
                                consumers.overview(read.schema()),
                                read.snapshot().clock().instant()));
        host.systemTables().add("dead_letter_queue", ofTables, read -> DeadLetters.rows(read.snapshot()));
    }

    @Override
    public TableDefinition create(
            Write write, TableDefinition declared, Analyzer analyzer, @Nullable Plan rows, boolean ifNotExists) {
        KafkaChecks.check(declared);
        if (rows != null) {
            declared.requireOwnRows();
        }
        Offsets.inherit(write, new KafkaTable(declared));
        return declared;
    }

    /** Nothing changes here: the views get the rows when they are consumed. */
    @Override
    public long insert(Write write, TableDefinition table, Analyzer analyzer, InputRows rows) {
        write.requireExternalWrites();
        Plan complete = rows.complete(table, analyzer);
        if (!write.schema().streamsAmong(analyzer.named()).isEmpty()) {
            table.refuseIfQueue("cannot take the rows of a stream, whose offset could not commit with them");
        }
        // The query runs to its end before a message is sent, so the Kafka transaction holds up readers only briefly.
        Plan stored = write.transaction().materializeUnlessEmpty(complete);
        write.commitElsewhere();
        return MessageProducer.send(new KafkaTable(table), write, stored);
    }

    @Override
    public Plan pending(Snapshot snapshot, TableDefinition table, Settings settings, Path scratchFile) {
        return PendingMessages.read(table, snapshot, settings, scratchFile);
    }

    @Override
    public State restored(State saved) {
        return Offsets.unclaimed(saved);
    }
}
