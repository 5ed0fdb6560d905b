package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * How long an event takes from Kafka, through a table, to a managed view, at default settings. It runs only when named:
 * see docs/performance.md. The producer, the broker and Freshet share this JVM and the machine's cores.
 */
class LatencyBenchmark {
    private static final long RATE = Long.getLong("freshet.rate", 50_000);
    private static final long WARM_UP_SECONDS = Long.getLong("freshet.warmUp", 20);
    private static final long MEASURED_SECONDS = Long.getLong("freshet.seconds", 30);
    private static final double TARGET_SECONDS = 2;
    private static final int PARTITIONS = 4;
    private static final long EVENTS = RATE * (WARM_UP_SECONDS + MEASURED_SECONDS);
    private static final long SECOND = Duration.ofSeconds(1).toNanos();

    @Test
    void eventsReachAView(@TempDir Path folder) {
        KafkaBroker broker = KafkaBroker.shared();
        String topic = broker.newTopic(PARTITIONS);
        try (Database db = new Database(folder);
                Producer<byte[], byte[]> producer = broker.producer(Map.of("batch.size", 1 << 17, "linger.ms", 20))) {
            db.execute("""
                    CREATE TABLE queue (id UInt64, at DateTime64(3), user UInt32, page String, amount Decimal(9, 2))
                        ENGINE = Kafka('%s', '%s', 'benchmark', 'JSONEachRow');
                    CREATE TABLE events (id UInt64, at DateTime64(3), user UInt32, page String, amount Decimal(9, 2), part UInt8)
                        ORDER BY at;
                    CREATE MATERIALIZED VIEW feed TO events AS SELECT *, _partition AS part FROM queue;
                    CREATE MATERIALIZED VIEW pages AS
                        SELECT part, page, count() AS events, sum(amount) AS total FROM events GROUP BY part, page""".formatted(broker.address(), topic));
            db.awaitRows("SELECT length(assignments.topic) FROM system.kafka_consumers", "" + PARTITIONS);
            long start = System.nanoTime();
            CompletableFuture<Void> producing = CompletableFuture.runAsync(() -> produce(producer, topic, start));
            report(watch(db, start));
            producing.join();
            db.awaitRows("SELECT sum(events) FROM pages", "" + EVENTS);
            assertThat(db.rows("SELECT uniqExact(id) FROM events")).containsExactly("" + EVENTS);
        }
    }

    /** Event n is due n / RATE seconds after the start, and goes to partition n modulo their number. */
    @SuppressWarnings("FutureReturnValueIgnored") // The count at the end shows that all were sent.
    private static void produce(Producer<byte[], byte[]> producer, String topic, long start) {
        for (long n = 0; n < EVENTS; ) {
            String at =
                    Instant.ofEpochMilli(System.currentTimeMillis()).toString().replace("Z", "");
            for (long due = Math.min(EVENTS, (System.nanoTime() - start) * RATE / SECOND); n < due; n++) {
                String event = "{\"id\":" + n + ",\"at\":\"" + at + "\",\"user\":" + n * 7919 % 1_000_000
                        + ",\"page\":\"/page/" + n % 101 + "\",\"amount\":" + n % 997 + "." + n % 10 + "}";
                producer.send(new ProducerRecord<>(topic, (int) (n % PARTITIONS), null, event.getBytes(UTF_8)));
            }
            LockSupport.parkNanos(SECOND / 1000);
        }
    }

    /** For each answer from the view, the seconds since the oldest event that it lacks was due. */
    private static List<Double> watch(Database db, long start) {
        List<Double> delays = new ArrayList<>();
        LockSupport.parkNanos(WARM_UP_SECONDS * SECOND);
        while (System.nanoTime() - start < (WARM_UP_SECONDS + MEASURED_SECONDS) * SECOND) {
            List<String> counts = db.rows("SELECT sum(events) AS n FROM pages GROUP BY part ORDER BY n");
            long oldestMissing = counts.size() < PARTITIONS ? 0 : Long.parseLong(counts.get(0)) * PARTITIONS;
            delays.add((double) (System.nanoTime() - start) / (double) SECOND - (double) oldestMissing / (double) RATE);
            LockSupport.parkNanos(SECOND / 10);
        }
        return delays.stream().sorted().toList();
    }

    private static void report(List<Double> sorted) {
        double worst = sorted.get(sorted.size() - 1);
        System.out.printf(
                Locale.ROOT,
                "%,d messages a second for %d s, %d cores: the view trails by %.2f s at the median and %.2f s at worst, target %.0f s  %s%n",
                RATE,
                MEASURED_SECONDS,
                Runtime.getRuntime().availableProcessors(),
                sorted.get(sorted.size() / 2),
                worst,
                TARGET_SECONDS,
                worst <= TARGET_SECONDS ? "met" : "NOT MET");
    }
}
