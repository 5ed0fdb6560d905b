package dev.freshet.integration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.server.console.Metrics;
import dev.freshet.type.Quoting;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reaching the brokers, or failing to. */
class KafkaConnectionIT extends KafkaTestBase {
    private void createWithLogin(String mechanism, String password) {
        db.execute("""
                CREATE OR REPLACE TABLE queue (n UInt32) ENGINE = Kafka SETTINGS kafka_broker_list = '%s', kafka_topic_list = '%s',
                    kafka_group_name = '%s', kafka_format = 'CSV', kafka_security_protocol = 'sasl_plaintext',
                    kafka_sasl_mechanism = '%s', kafka_sasl_username = '%s', kafka_sasl_password = %s""".formatted(
                        broker.saslAddress(), topic, topic, mechanism, KafkaBroker.USER, Quoting.string(password)));
    }

    @Test
    void theBrokersThatAClusterNamesMustBeAllowedToo(@TempDir Path folder) {
        // The broker is listed under one name for loopback, and names itself by its address.
        String listed = broker.address().replace("127.0.0.1", "localhost");
        String create = "CREATE TABLE queue (n UInt32)" + engine("CSV", "").replace(broker.address(), listed);
        try (Database strict = new Database(folder.resolve("strict"), Map.of("allowed_hosts", listed));
                Database wider = new Database(
                        folder.resolve("wider"), Map.of("allowed_hosts", listed + "," + broker.address()))) {
            strict.execute(create);
            assertThat(strict.failure("INSERT INTO queue VALUES (1)"))
                    .hasMessageContaining(broker.address() + " is not in allowed_hosts");
            wider.execute(create + "; INSERT INTO queue VALUES (2)");
            assertThat(wider.rows("SELECT n FROM queue" + DIRECT)).containsExactly("2");
        }
    }

    @Test
    void saslNeedsTheRightPasswordAndNeverShowsIt() {
        KafkaBroker.get(broker.admin()
                .alterUserScramCredentials(List.of(new UserScramCredentialUpsertion(
                        KafkaBroker.USER, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096), "salted")))
                .all());
        send("1");
        createWithLogin("PLAIN", "mistaken");
        createView();

        db.awaitProblem("AUTHENTICATION_FAILED");
        for (String table : List.of("kafka_consumers", "tables", "query_log")) {
            assertThat(db.rows("SELECT * FROM system." + table))
                    .isNotEmpty()
                    .noneMatch(row -> row.contains("mistaken"));
        }

        createWithLogin("PLAIN", KafkaBroker.PASSWORD);
        db.awaitRows(NUMBERS, "1");

        createWithLogin("SCRAM-SHA-256", "salted");
        db.restart();
        db.execute("INSERT INTO queue VALUES (2)");
        db.awaitRows(NUMBERS, "1", "2");
    }

    @Test
    void tlsNeedsACertificateThatTheJvmTrusts() {
        send("1");
        db.execute(
                "CREATE TABLE queue (n UInt32) ENGINE = Kafka('%s', '%s', '%s', 'CSV') SETTINGS kafka_security_protocol = 'ssl'"
                        .formatted(broker.tlsAddress(), topic, topic));
        createView();
        db.awaitProblem("SSL handshake failed");

        Properties before = (Properties) System.getProperties().clone();
        try {
            System.setProperty("javax.net.ssl.trustStore", broker.keyStore().toString());
            System.setProperty("javax.net.ssl.trustStorePassword", KafkaBroker.KEY_STORE_PASSWORD);
            db.awaitRows(NUMBERS, "1");
        } finally {
            System.setProperties(before);
        }
    }

    @Test
    void aBrokerThatIsDownIsShownAndTriedAgain() throws IOException {
        send("1");
        createPipeline("");
        db.awaitRows(NUMBERS, "1");

        broker.stop();
        try {
            assertThat(db.awaitProblem("NETWORK_ERROR")).contains(broker.address());
        } finally {
            broker.start();
        }
        send("2");

        db.awaitRows(NUMBERS, "1", "2");
        db.awaitRows("SELECT num_messages_read, lag, num_errors > 0 FROM system.kafka_consumers", "2\t0\t1");
        ByteArrayOutputStream metrics = new ByteArrayOutputStream();
        try (Session session = db.freshet().session()) {
            Metrics.write(session, metrics);
        }
        String labels = "{database=\"default\",table=\"queue\"} ";
        assertThat(metrics.toString(UTF_8))
                .contains(
                        "freshet_kafka_lag" + labels + "0.0",
                        "freshet_kafka_messages_total" + labels + "2.0",
                        "freshet_kafka_errors_total" + labels);
    }

    @Test
    void aSilentBrokerHoldsUpNeitherDropNorATimeLimit() throws IOException {
        try (ServerSocket silent = KafkaBroker.reserve()) {
            db.execute("CREATE TABLE queue (n UInt32) ENGINE = Kafka('127.0.0.1:%d', 't', 'g', 'CSV')"
                    .formatted(silent.getLocalPort()));
            createView();
            db.awaitRows("SELECT is_currently_used FROM system.kafka_consumers", "1");

            assertThat(db.failure("SELECT * FROM queue" + DIRECT + ", max_execution_time = 0.2"))
                    .hasMessageContaining("TIMEOUT_EXCEEDED");
            db.execute("DROP TABLE queue");

            awaitNoConsumer();
        }
    }
}
