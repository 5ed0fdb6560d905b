package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backup goes on from its own offsets, and leaves the topics alone while it is opened beside its original. */
class KafkaBackupIT extends KafkaTestBase {
    @Test
    void aRestoreReadsAgainWhatALaterTableHasRead(@TempDir Path backups) {
        String file = "File('%s')".formatted(backups.resolve("one"));
        send("1");
        broker.send(topic, 1, "2");
        db.execute("CREATE DATABASE shop; CREATE TABLE shop.stored (n UInt32) ORDER BY n");
        String pipeline = "CREATE TABLE shop.queue (n UInt32)" + engine("CSV", "")
                + "; CREATE MATERIALIZED VIEW shop.feed TO shop.stored AS SELECT n FROM shop.queue";
        String numbers = "SELECT n FROM shop.stored ORDER BY n";
        // Two consumers start apart, so one partition may advance before the other's claim is looked at.
        db.execute(pipeline.replace("; CREATE MAT", ", kafka_num_consumers = 2; CREATE MAT"));
        db.awaitRows(numbers, "1", "2");
        db.execute("BACKUP ALL TO " + file + "; DROP VIEW shop.feed; DROP TABLE shop.queue");
        awaitNoConsumer();
        db.execute(pipeline);
        send("3");
        broker.send(topic, 1, "4");
        db.awaitRows(numbers, "1", "2", "3", "4");
        db.execute("DROP DATABASE shop");
        awaitNoConsumer();

        db.execute("RESTORE ALL FROM " + file);

        db.awaitRows(numbers, "1", "2", "3", "4");
        assertThat(db.rows("SELECT message FROM system.warnings")).isEmpty();
    }

    @Test
    void aCopyTakesNoMessagesFromItsOriginalAndASuccessorGoesOnFromTheBackup(@TempDir Path backups) {
        String file = "File('%s')".formatted(backups.resolve("one"));
        String numbers = "SELECT n FROM shop.stored ORDER BY n";
        send("1");
        db.execute(
                "CREATE DATABASE shop; CREATE TABLE shop.stored (n UInt32) ORDER BY n; CREATE TABLE shop.queue (n UInt32)"
                        + engine("CSV", "")
                        + "; CREATE MATERIALIZED VIEW shop.feed TO shop.stored AS SELECT n FROM shop.queue");
        db.awaitRows(numbers, "1");
        db.execute("BACKUP DATABASE shop TO " + file + "; RESTORE DATABASE shop AS copy FROM " + file);
        assertThat(db.rows("SHOW TABLES FROM copy")).containsExactly("feed", "stored");
        send("2");
        db.awaitRows(numbers, "1", "2");
        db.execute("DROP DATABASE shop");
        awaitNoConsumer();

        db.execute("RESTORE DATABASE shop FROM " + file);
        send("3");

        db.awaitRows(numbers, "1", "2", "3");
        assertThat(db.rows("SELECT n FROM copy.stored")).containsExactly("1");
    }

    @Test
    void itNeitherConsumesNorSendsUntilItIsTold(@TempDir Path backups) {
        send("1");
        createPipeline("");
        db.awaitRows(NUMBERS, "1");
        db.execute("BACKUP ALL TO File('%s')".formatted(backups.resolve("one")));

        try (Database copy = new Database(backups.resolve("one"))) {
            send("2");
            db.awaitRows(NUMBERS, "1", "2");
            db.execute("SYSTEM STOP EXTERNAL WRITES");
            awaitNoConsumer();

            assertThat(copy.rows("SELECT is_currently_used FROM system.kafka_consumers"))
                    .containsExactly("0");
            assertThat(copy.rows(NUMBERS)).containsExactly("1");
            assertThat(copy.failure("INSERT INTO queue VALUES (9)"))
                    .hasMessageContaining("SYSTEM START EXTERNAL WRITES");

            copy.execute("SYSTEM START EXTERNAL WRITES; INSERT INTO queue VALUES (3)");
            copy.awaitRows(NUMBERS, "1", "2", "3");
            assertThat(db.rows(NUMBERS)).containsExactly("1", "2");
        }
    }
}
