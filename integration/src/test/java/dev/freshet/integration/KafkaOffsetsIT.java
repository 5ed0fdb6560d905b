package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each message arrives exactly once, or else the gap is shown. */
class KafkaOffsetsIT extends KafkaTestBase {
    private void awaitGroupAt(long offset) {
        Database.await("the group to be at " + offset, () -> {
            OffsetAndMetadata committed = KafkaBroker.get(
                            broker.admin().listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata())
                    .get(new TopicPartition(topic, 0));
            return committed != null && committed.offset() == offset;
        });
    }

    private void moveGroupTo(long offset) {
        KafkaBroker.get(broker.admin()
                .alterConsumerGroupOffsets(topic, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)))
                .all());
    }

    private void stopConsuming() {
        db.execute("DETACH TABLE queue");
        awaitNoConsumer();
    }

    @Test
    void theStoredOffsetsCountAndNotTheGroups() {
        send("1", "2");
        createPipeline("");
        awaitGroupAt(2);

        stopConsuming();
        moveGroupTo(0);
        send("3");
        db.restart();
        db.execute("ATTACH TABLE queue");
        awaitGroupAt(3);

        stopConsuming();
        send("4", "5");
        moveGroupTo(5);
        db.execute("ATTACH TABLE queue");
        db.awaitRows(NUMBERS, "1", "2", "3", "4", "5");
    }

    @Test
    void aNewTableStartsWhereItsGroupStands() {
        send("1", "2");
        moveGroupTo(1);
        createPipeline("");
        db.awaitRows(NUMBERS, "2");

        db.execute("DROP TABLE queue; CREATE TABLE queue (n UInt32)" + engine("CSV", ""));
        send("3");

        db.awaitRows(NUMBERS, "2", "3");
    }

    @Test
    void restartsAndDdlUnderLoadNeitherLoseNorDouble() {
        String settings = ", kafka_num_consumers = 2, kafka_max_block_size = 100";
        createPipeline(settings);
        List<String> disturbances = List.of(
                "DETACH TABLE queue; ATTACH TABLE queue",
                "RENAME TABLE queue TO aside; RENAME TABLE aside TO queue",
                "CREATE OR REPLACE TABLE queue (n UInt32)" + engine("CSV", settings),
                "DROP VIEW feed; CREATE MATERIALIZED VIEW feed TO stored AS SELECT n FROM queue",
                "RENAME TABLE stored TO aside; RENAME TABLE aside TO stored",
                "");
        int sent = 0;
        try (Producer<byte[], byte[]> producer = broker.producer(Map.of())) {
            for (String disturbance : disturbances) {
                int before = sent;
                sent += 1000;
                IntStream.range(before, sent)
                        .mapToObj(
                                n -> producer.send(new ProducerRecord<>(topic, n % 2, null, ("" + n).getBytes(UTF_8))))
                        .toList()
                        .forEach(KafkaBroker::get);
                db.awaitRows("SELECT count() > " + before + " FROM stored", "1");
                if (disturbance.isEmpty()) {
                    db.restart();
                } else {
                    db.execute(disturbance);
                }
            }
        }

        db.awaitRows("SELECT assignments.current_offset FROM system.kafka_consumers", "[3000]", "[3000]");
        assertThat(db.rows("SELECT count(), uniqExact(n) FROM stored")).containsExactly("6000\t6000");
    }

    @Test
    void aFailingViewHoldsBackAllViewsUntilItsDefinerMayInsert() {
        createPipeline("");
        db.execute("""
                CREATE TABLE guarded (n UInt32) ORDER BY n;
                CREATE USER owner; GRANT SELECT ON queue TO owner; GRANT INSERT ON guarded TO owner;
                CREATE MATERIALIZED VIEW second TO guarded DEFINER = owner SQL SECURITY DEFINER AS SELECT n FROM queue;
                REVOKE INSERT ON guarded FROM owner""");
        send("1");

        assertThat(db.awaitProblem("ACCESS_DENIED")).contains("view default.second");
        assertThat(db.rows(NUMBERS)).isEmpty();

        db.execute("GRANT INSERT ON guarded TO owner");
        db.awaitRows("SELECT n FROM guarded", "1");
        assertThat(db.rows(NUMBERS)).containsExactly("1");
    }

    @Test
    void tablesOfOneGroupTakeOverFromEachOther() {
        createPipeline("");
        db.execute("CREATE TABLE spare (n UInt32)" + engine("CSV", "")
                + "; CREATE MATERIALIZED VIEW second TO stored AS SELECT n + 100 AS n FROM spare");
        send("1");
        db.awaitRows(NUMBERS, "1");
        db.awaitProblem("goes to an older table");

        db.execute("DETACH TABLE queue");
        send("2");
        db.awaitRows(NUMBERS, "1", "102");

        db.execute("ATTACH TABLE queue");
        db.awaitRows("SELECT table FROM system.kafka_consumers WHERE notEmpty(assignments.topic)", "queue");
        send("3");
        db.awaitRows(NUMBERS, "1", "3", "102");
    }

    @Test
    void otherClientsOfTheGroupTakeNothingAway() {
        createPipeline("");
        awaitGroupAt(0);
        try (Consumer<byte[], byte[]> member = new KafkaConsumer<>(
                broker.client(Map.of("group.id", topic)), new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            member.subscribe(List.of(topic));
            Database.await("the rebalance", () -> {
                member.poll(Duration.ofMillis(50));
                return member.assignment().size() == 2;
            });

            send("1");
            broker.send(topic, 1, "2");

            db.awaitRows(NUMBERS, "1", "2");
            db.awaitProblem("other clients are members of the group");
        }
        awaitGroupAt(1);
    }

    @Test
    void aTopicOrAPartitionThatAppearsIsReadFromItsStart() {
        topic = broker.newName();
        createPipeline("");
        db.awaitProblem("Topic " + topic + " does not exist");

        broker.createTopic(topic, 1);
        send("1");
        db.awaitRows(NUMBERS, "1");

        KafkaBroker.get(broker.admin()
                .createPartitions(Map.of(topic, NewPartitions.increaseTo(2)))
                .all());
        broker.awaitPartition(topic, 1);
        broker.send(topic, 1, "2");
        db.awaitRows(NUMBERS, "1", "2");
    }

    @Test
    void offsetsThatRetentionTookAreReported() {
        send("1");
        createPipeline("");
        db.awaitRows(NUMBERS, "1");
        stopConsuming();
        send("2", "3", "4");
        KafkaBroker.get(broker.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all());

        db.execute("ATTACH TABLE queue");
        db.awaitRows(NUMBERS, "1", "4");
        db.restart();

        assertThat(db.rows("SELECT message FROM system.warnings"))
                .containsExactly("Offsets 1 to 2 of partition 0 of topic " + topic
                        + " were deleted before default.queue had read them");
        db.execute("DROP TABLE queue");
        assertThat(db.rows("SELECT message FROM system.warnings")).isEmpty();
    }

    @Test
    void aRecreatedTopicIsReadFromItsStartAndReported() {
        send("1", "2");
        createPipeline("");
        db.awaitRows(NUMBERS, "1", "2");

        KafkaBroker.get(broker.admin().deleteTopics(List.of(topic)).all());
        broker.createTopic(topic, 2);
        // More than before, so that the old offset is valid in the new topic too.
        send("3", "4", "5");

        db.awaitRows(NUMBERS, "1", "2", "3", "4", "5");
        assertThat(db.rows("SELECT message FROM system.warnings"))
                .singleElement()
                .asString()
                .contains(topic + " was deleted and created again");
    }

    private String engineAt(String brokers) {
        return engine("CSV", "").replace(broker.address(), brokers);
    }

    @Test
    void anotherSpellingOfTheBrokersKeepsTheOffsets() {
        send("1", "2");
        createPipeline("");
        db.awaitRows(NUMBERS, "1", "2");
        db.execute("DROP VIEW feed");
        awaitNoConsumer();
        moveGroupTo(0);

        db.execute("CREATE OR REPLACE TABLE queue (n UInt32)"
                + engineAt(broker.address().replace("127.0.0.1", "localhost")));
        createView();
        send("3");

        db.awaitRows(NUMBERS, "1", "2", "3");
    }

    @Test
    void tablesThatSpellTheBrokersDifferentlyAreOneGroup() {
        createPipeline("");
        db.execute("CREATE TABLE spare (n UInt32)" + engineAt(broker.address().replace("127.0.0.1", "localhost"))
                + "; CREATE MATERIALIZED VIEW second TO stored AS SELECT n + 100 AS n FROM spare");
        db.awaitProblem("goes to an older table");
        send("1");
        db.awaitRows(NUMBERS, "1");

        db.execute("DETACH TABLE queue");
        send("2");

        db.awaitRows(NUMBERS, "1", "102");
    }

    @Test
    void topicsWithoutIdsHaveOffsetsOfTheirOwnAndKeepThemWhenTheyGetIds() {
        String second = broker.newTopic(1);
        UnaryOperator<String> table = brokers -> "CREATE OR REPLACE TABLE queue (n UInt32)"
                + engineAt(brokers).replaceFirst(topic, topic + "," + second);
        send("1", "2", "3");
        db.execute(table.apply(broker.old().address()));
        createView();
        db.awaitRows(NUMBERS, "1", "2", "3");
        broker.send(second, 0, "4");
        db.awaitRows(NUMBERS, "1", "2", "3", "4");
        db.restart();
        send("5");
        db.awaitRows(NUMBERS, "1", "2", "3", "4", "5");

        db.execute(table.apply(broker.address()));
        broker.send(second, 0, "6");

        db.awaitRows(NUMBERS, "1", "2", "3", "4", "5", "6");
        assertThat(db.rows("SELECT message FROM system.warnings")).isEmpty();
    }

    @Test
    void aLogThatWasCutAndHasGrownAgainIsReadFromTheCut() throws IOException {
        createPipeline("");
        send("1");
        long kept = Files.size(broker.log(topic, 0));
        send("2", "3");
        db.awaitRows(NUMBERS, "1", "2", "3");
        stopConsuming();

        // The broker comes back as the leader of a new epoch, and without its last messages, as a replica that lagged
        // would.
        broker.stop();
        try (FileChannel log = FileChannel.open(broker.log(topic, 0), StandardOpenOption.WRITE)) {
            log.truncate(kept);
        }
        broker.start();
        broker.awaitPartition(topic, 0);
        send("4", "5", "6");
        db.restart();
        db.execute("ATTACH TABLE queue");

        db.awaitRows(NUMBERS, "1", "2", "3", "4", "5", "6");
        assertThat(db.rows("SELECT message FROM system.warnings"))
                .singleElement()
                .asString()
                .contains("from offset 3 to 1");
    }

    @Test
    void aSecondServerOfTheGroupStandsByAndThenTakesOver(@TempDir Path folder) {
        createPipeline("");
        send("1");
        awaitGroupAt(1);
        try (Database other = new Database(folder)) {
            other.execute("CREATE TABLE queue (n UInt32)" + engine("CSV", "")
                    + "; CREATE MATERIALIZED VIEW stored ENGINE = Memory AS SELECT n FROM queue");
            other.awaitProblem("Another server of group " + topic);
            send("2");
            db.awaitRows(NUMBERS, "1", "2");

            db.execute("DETACH TABLE queue");
            send("3");
            other.awaitRows(NUMBERS, "3");
            db.execute("ATTACH TABLE queue");
            db.awaitProblem("Another server of group " + topic);
        }
        send("4");

        db.awaitRows(NUMBERS, "1", "2", "4");
        assertThat(db.rows("SELECT message FROM system.warnings"))
                .singleElement()
                .asString()
                .contains("has the messages from offset 2");
    }

    @Test
    void theClaimOfAServerThatDiedLapses() {
        send("1", "2");
        KafkaBroker.get(broker.admin()
                .alterConsumerGroupOffsets(
                        topic, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(1, "freshet dead 1500 0")))
                .all());
        createPipeline("");

        db.awaitRows(NUMBERS, "2");
        assertThat(db.rows("SELECT message FROM system.warnings"))
                .singleElement()
                .asString()
                .contains("went silent");
    }
}
