package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A backup that is opened beside its original leaves the original's topics alone. */
class KafkaBackupIT extends KafkaTestBase {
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
