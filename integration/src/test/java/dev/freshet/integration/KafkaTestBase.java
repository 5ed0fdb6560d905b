package dev.freshet.integration;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a database, and a topic of two partitions. The group has the topic's name. */
abstract class KafkaTestBase {
    static final String NUMBERS = "SELECT n FROM stored ORDER BY n";
    static final String DIRECT = " SETTINGS stream_like_engine_allow_direct_select = 1";

    final KafkaBroker broker = KafkaBroker.shared();
    Database db;
    String topic;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new Database(folder);
        topic = broker.newTopic(2);
    }

    @AfterEach
    void close() {
        db.close();
    }

    /** @param settings are empty, or start with a comma */
    String engine(String format, String settings) {
        return " ENGINE = Kafka('%s', '%s', '%s', '%s') SETTINGS kafka_flush_interval_ms = 20%s"
                .formatted(broker.address(), topic, topic, format, settings);
    }

    /** The table queue, from which the view feed takes numbers to the table stored. */
    void createPipeline(String settings) {
        db.execute("CREATE TABLE queue (n UInt32)" + engine("CSV", settings));
        createView();
    }

    void createView() {
        db.execute("""
                CREATE TABLE IF NOT EXISTS stored (n UInt32) ORDER BY n;
                CREATE MATERIALIZED VIEW feed TO stored AS SELECT n FROM queue""");
    }

    void send(String... messages) {
        broker.send(topic, 0, messages);
    }

    void awaitNoConsumer() {
        Database.await(
                "the consumers to stop",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().matches("kafka-admin-client-thread.*freshet-.*")));
    }
}
