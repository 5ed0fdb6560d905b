package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Test;

/** What views, SELECT and INSERT make of messages. */
class KafkaMessagesIT extends KafkaTestBase {
    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    @Test
    void everyViewGetsEachRowWithItsVirtualColumns() {
        db.execute("CREATE TABLE queue (n UInt32, s String, twice ALIAS 2 * n)" + engine("JSONEachRow", "") + """
                ;
                CREATE MATERIALIZED VIEW plain ENGINE = Memory AS SELECT * FROM queue;
                CREATE MATERIALIZED VIEW whole ENGINE = Memory AS SELECT twice, _topic, hex(_key) AS key, _partition, _offset, _timestamp,
                    _timestamp_ms, _headers.name AS names, _headers.value AS texts FROM queue;
                CREATE MATERIALIZED VIEW total AS SELECT sum(n) AS n FROM plain""");

        broker.send(List.of(
                new ProducerRecord<>(topic, 1, bytes("tombstone"), null),
                new ProducerRecord<>(topic, 1, null, new byte[0]),
                new ProducerRecord<>(
                        topic,
                        1,
                        1_700_000_000_123L,
                        new byte[] {'k', 0, (byte) 0xFF},
                        bytes("{\"n\": 1, \"s\": \"a\"}\n{\"n\": 2}"),
                        List.of(new RecordHeader("a\"", bytes("x,\n")), new RecordHeader("b", null)))));

        String virtual = "\t" + topic
                + "\t6B00FF\t1\t2\t2023-11-14 22:13:20\t2023-11-14 22:13:20.123\t['a\"','b']\t['x,\\n','']";
        db.awaitRows("SELECT * FROM whole ORDER BY twice", "2" + virtual, "4" + virtual);
        assertThat(db.rows("SELECT * FROM plain ORDER BY n")).containsExactly("1\ta", "2\t");
        assertThat(db.rows("SELECT n FROM total")).containsExactly("3");
        db.awaitRows(
                "SELECT assignments.partition_id, assignments.current_offset, num_messages_read, lag, num_errors FROM system.kafka_consumers",
                "[0,1]\t[0,3]\t3\t0\t0");
    }

    @Test
    void onlyCommittedMessagesAreRead() {
        createPipeline("");
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            KafkaBroker.get(producer.send(new ProducerRecord<>(topic, 0, null, bytes("1"))));
            producer.abortTransaction();
            producer.beginTransaction();
            KafkaBroker.get(producer.send(new ProducerRecord<>(topic, 0, null, bytes("2"))));
            broker.send(topic, 1, "3");
            db.awaitRows(NUMBERS, "3");
            producer.commitTransaction();
        }

        // The transactions' markers take offsets too, and must not count as lag.
        db.awaitRows("SELECT assignments.current_offset, lag FROM system.kafka_consumers", "[4,1]\t0");
        assertThat(db.rows(NUMBERS)).containsExactly("2", "3");
    }

    @Test
    void aBrokenMessageStopsTheTableUntilItMayBeSkipped() {
        send("1", "2\n\"3", "4");
        createPipeline("");

        assertThat(db.awaitProblem("never closed")).contains("offset 1 of partition 0 of topic " + topic);
        db.awaitRows("SELECT lag, num_commits FROM system.kafka_consumers", "3\t0");
        assertThat(db.rows(NUMBERS)).isEmpty();

        db.execute("CREATE OR REPLACE TABLE queue (n UInt32)" + engine("CSV", ", kafka_skip_broken_messages = 1"));

        db.awaitRows(NUMBERS, "1", "4");
        assertThat(db.awaitProblem("Broken messages skipped: 1")).contains("offset 1 of partition 0");
    }

    @Test
    void inStreamModeTheViewsGetBrokenMessages() {
        send("{\"n\": 1}", "{\"n\": 2} {\"n\": -3}", "{\"n\": 4", "{\"n\": 5}");
        db.execute("CREATE TABLE queue (n UInt32)" + engine("JSONEachRow", ", kafka_handle_error_mode = 'stream'"));
        db.execute("CREATE MATERIALIZED VIEW v ENGINE = Memory AS SELECT n, _offset, _error, _raw_message FROM queue");

        db.awaitRows(
                "SELECT n, _error LIKE '%offset ' || toString(_offset) || ' of partition 0%', _raw_message FROM v ORDER BY _offset",
                "1\t0\t", "0\t1\t{\"n\": 2} {\"n\": -3}", "0\t1\t{\"n\": 4", "5\t0\t");
    }

    @Test
    void deadLettersCommitWithTheRowsAndOutliveARestart() {
        send(IntStream.range(0, 5000)
                .mapToObj(i -> i % 2 == 0 ? "" + i : "x" + i)
                .toArray(String[]::new));
        db.execute("CREATE TABLE queue (n UInt32)" + engine("CSV", ", kafka_handle_error_mode = 'dead_letter_queue'")
                + """
                ;
                CREATE TABLE stored (n UInt32) ORDER BY n;
                CREATE MATERIALIZED VIEW feed TO stored AS SELECT n + throwIf(n = 0, 'not yet') AS n FROM queue""");
        db.awaitProblem("not yet");
        assertThat(db.rows("SELECT count() FROM system.dead_letter_queue")).containsExactly("0");

        db.execute("ALTER TABLE feed MODIFY QUERY SELECT n FROM queue");
        db.awaitRows("SELECT count(), uniqExact(n) FROM stored", "2500\t2500");
        db.restart();

        assertThat(db.rows("""
                SELECT table, kafka_topic_name, count(), uniqExact(kafka_offset), min(raw_message = 'x' || toString(kafka_offset)),
                    min(error LIKE '%column `n`%') FROM system.dead_letter_queue GROUP BY ALL""")).containsExactly("queue\t" + topic + "\t2500\t2500\t1\t1");
    }

    @Test
    void aDirectSelectReadsWhatIsPendingAndConsumesNothing() {
        send("1");
        createPipeline("");
        db.awaitRows(NUMBERS, "1");
        db.execute("DETACH TABLE feed");
        send("2", "3");

        assertThat(db.rows("SELECT n, _offset FROM queue ORDER BY n" + DIRECT)).containsExactly("2\t1", "3\t2");
        assertThat(db.rows("SELECT count() FROM queue" + DIRECT)).containsExactly("2");

        db.execute("ATTACH TABLE feed");
        db.awaitRows(NUMBERS, "1", "2", "3");
        assertThat(db.rows("SELECT * FROM queue" + DIRECT)).isEmpty();
    }

    @Test
    void anInsertProducesAllOfItsMessagesOrNone() {
        db.execute("CREATE TABLE queue (n UInt32, s String, _key String)"
                + engine("RowBinary", ", kafka_max_rows_per_message = 2, kafka_compression_codec = 'zstd'"));
        db.execute("CREATE TABLE peek (n UInt32, s String, k String)" + engine("RowBinary", ""));

        // The last row is more than the topic takes.
        assertThat(
                        db.failure(
                                "INSERT INTO queue SELECT number, if(number = 9, (SELECT arrayStringConcat(groupArray(toString(generateUUIDv4()))) FROM numbers(100000)), ''), '' FROM numbers(10)"))
                .hasMessageContaining("write to topic " + topic)
                .hasMessageContaining("max.message.bytes");
        db.execute("INSERT INTO queue VALUES (1, 'a', 'k'), (2, 'b', 'k'), (3, 'c', 'k'), (4, 'd', 'l')");

        db.awaitRows(
                "SELECT _key, arraySort(groupArray(s)) AS texts FROM peek GROUP BY _key, _partition, _offset ORDER BY texts"
                        + DIRECT,
                "k\t['a','b']",
                "k\t['c']",
                "l\t['d']");
    }

    @Test
    void insertsShareATransactionalId() {
        db.execute("CREATE TABLE queue (n UInt32)" + engine("CSV", ", kafka_client_id = '" + topic + "'"));
        db.execute("INSERT INTO queue VALUES (1); INSERT INTO queue VALUES (2); INSERT INTO queue VALUES (3)");

        assertThat(KafkaBroker.get(broker.admin().listTransactions().all()))
                .filteredOn(each -> each.transactionalId().startsWith(topic + "-"))
                .hasSize(1);
    }

    @Test
    void aMessageMayBeAsLargeAsItsTopicAllows() {
        topic = broker.newName();
        KafkaBroker.get(broker.admin()
                .createTopics(
                        List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of("max.message.bytes", "20000000"))))
                .all());
        broker.awaitPartition(topic, 0);
        db.execute("CREATE TABLE queue (s String)" + engine("TSV", "") + "; CREATE TABLE numbers (n UInt8)"
                + engine("TSV", ", kafka_handle_error_mode = 'stream'"));

        db.execute("INSERT INTO queue SELECT repeat('0123456789', 1000000)");

        assertThat(db.rows("SELECT length(s) FROM queue" + DIRECT)).containsExactly("10000000");
        assertThat(db.rows("SELECT length(_raw_message) FROM numbers" + DIRECT)).containsExactly("10000001");
    }

    @Test
    void anInsertReturnsOnceItsMessagesAreVisible() {
        topic = broker.newTopic(1);
        db.execute("CREATE TABLE queue (n UInt32)" + engine("CSV", ""));

        for (int i = 1; i <= 5; i++) {
            db.execute("INSERT INTO queue VALUES (1)");
            assertThat(db.rows("SELECT count() FROM queue" + DIRECT)).containsExactly(String.valueOf(i));
        }
    }

    @Test
    void messagesCarryAnyBytes() {
        String insert = "INSERT INTO queue VALUES ('\\xFFa', ['\\x80'], '\\xFE')";
        String table = "CREATE OR REPLACE TABLE queue (s String, a Array(String), _key String)";
        db.execute(table + engine("JSONEachRow", ""));
        assertThat(db.failure(insert)).hasMessageContaining("input_format_encoding = 'binary'");

        for (String format : List.of("JSONEachRow", "CSV", "Values", "RowBinary")) {
            topic = broker.newTopic(1);
            db.execute(table + engine(format, ", input_format_encoding = 'binary'") + "; " + insert);
            assertThat(db.rows("SELECT hex(s), hex(a[1]), hex(_key) FROM queue" + DIRECT))
                    .containsExactly("FF61\t80\tFE");
        }
    }

    @Test
    void tablesWriteTheirDeadLettersWithoutConflict() {
        int tables = 8;
        for (int i = 0; i < tables; i++) {
            // With one flush interval and one message, the blocks commit at about the same time.
            db.execute("""
                    CREATE TABLE stored%1$d (n UInt32) ORDER BY n;
                    CREATE TABLE queue%1$d (n UInt32) ENGINE = Kafka('%2$s', '%3$s', '%3$s-%1$d', 'CSV') SETTINGS kafka_handle_error_mode = 'dead_letter_queue';
                    CREATE MATERIALIZED VIEW feed%1$d TO stored%1$d AS SELECT n FROM queue%1$d""".formatted(i, broker.address(), topic));
        }
        db.awaitRows("SELECT countIf(notEmpty(assignments.topic)) FROM system.kafka_consumers", "" + tables);
        send("broken");

        db.awaitRows("SELECT count() FROM system.dead_letter_queue", "" + tables);
        assertThat(db.rows("SELECT sum(num_errors) FROM system.kafka_consumers"))
                .containsExactly("0");
    }
}
