package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * Kills the packaged server while messages flow from Kafka through a table and a view to Iceberg. The property
 * {@code freshet.kills} says how often.
 */
class KillsIT {
    private static final int PARTITIONS = 3;

    private final KafkaBroker broker = KafkaBroker.shared();

    @Test
    void everyMessageArrivesExactlyOnce() {
        String topic = broker.newTopic(PARTITIONS);
        PackagedServer server = new PackagedServer("kills", "--allow_insert_into_iceberg", "1");
        server.ask(
                "CREATE TABLE queue (n Int64) ENGINE = Kafka('%s', '%s', '%2$s', 'CSV') SETTINGS kafka_flush_interval_ms = 50"
                        .formatted(broker.address(), topic));
        server.ask("CREATE TABLE events (n Int64) ORDER BY n");
        server.ask("CREATE TABLE lake (n Int64) ENGINE = IcebergLocal('lake')");
        server.ask("CREATE MATERIALIZED VIEW feed TO events AS SELECT n FROM queue");
        server.ask(
                "CREATE MATERIALIZED VIEW archive REFRESH AFTER 1 SECOND APPEND INCREMENTAL TO lake AS SELECT n FROM events");
        AtomicBoolean flows = new AtomicBoolean(true);
        CompletableFuture<Long> sent =
                CompletableFuture.supplyAsync(() -> produce(topic, flows), task -> new Thread(task).start());

        Random random = new Random(Long.getLong("freshet.seed", 1));
        try {
            for (int kills = Integer.getInteger("freshet.kills", 4); kills > 0; kills--) {
                String before = server.ask("SELECT count() FROM events");
                Database.await(
                        "messages to flow",
                        () -> !server.ask("SELECT count() FROM events").equals(before));
                // Runs then follow each other without a pause, so that most kills land inside one.
                long end = System.nanoTime()
                        + Duration.ofMillis(random.nextInt(2000)).toNanos();
                while (System.nanoTime() < end) {
                    server.ask("SYSTEM REFRESH VIEW archive");
                    LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
                }
                server.killAndStart();
            }
            flows.set(false);
            long count = sent.join();

            Database.await(
                    "the last message", () -> Long.parseLong(server.ask("SELECT uniqExact(n) FROM events")) == count);
            server.ask("REFRESH MATERIALIZED VIEW archive");
            for (String table : List.of("events", "lake")) {
                assertThat(server.ask("SELECT count(), uniqExact(n), max(n) FROM " + table))
                        .as(table)
                        .isEqualTo(count + "\t" + count + "\t" + count);
            }
        } finally {
            flows.set(false);
            server.close();
        }
    }

    private long produce(String topic, AtomicBoolean flows) {
        long count = 0;
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of())) {
            while (flows.get()) {
                Future<?> unused = producer.send(new ProducerRecord<>(
                        topic,
                        (int) (++count % PARTITIONS),
                        null,
                        Long.toString(count).getBytes(UTF_8)));
                LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
            }
        }
        return count;
    }
}
