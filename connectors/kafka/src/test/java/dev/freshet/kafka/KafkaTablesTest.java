package dev.freshet.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.freshet.Freshet;
import dev.freshet.Session;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is refused of Kafka tables. Their broker is a port on which nothing answers. */
class KafkaTablesTest {
    private Freshet freshet;
    private Session session;
    private ServerSocket port;
    private String broker;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        broker = "localhost:" + port.getLocalPort();
        freshet = Freshet.open(folder);
        session = freshet.session();
        execute("CREATE TABLE queue (n UInt32) " + engine("CSV"), "CREATE TABLE t (n UInt32) ORDER BY n");
    }

    @AfterEach
    void close() throws IOException {
        freshet.close();
        port.close();
    }

    @Test
    void aBrokerThatIsNotAllowedIsRefused(@TempDir Path other) {
        try (Freshet strict = Freshet.open(other, Map.of("allowed_hosts", ""));
                Session own = strict.session()) {
            own.execute("CREATE TABLE queue (n UInt32) " + engine("CSV"));
            for (String statement : List.of(
                    "INSERT INTO queue VALUES (1)",
                    "SELECT * FROM queue SETTINGS stream_like_engine_allow_direct_select = 1")) {
                assertThatExceptionOfType(QueryException.class)
                        .isThrownBy(() -> own.execute(statement))
                        .withMessageContaining("is not in allowed_hosts");
            }
        }
    }

    private String engine(String format) {
        return "ENGINE = Kafka('" + broker + "', 'topic', 'group', '" + format + "')";
    }

    private void assertRefused(String statement, String words) {
        assertThatExceptionOfType(QueryException.class)
                .as(statement)
                .isThrownBy(() -> session.execute(statement))
                .withMessageContaining(words);
    }

    private void execute(String... statements) {
        Stream.of(statements).forEach(session::execute);
    }

    private List<String> rows(String query) {
        return session.execute(query).toString().lines().toList();
    }

    @Test
    void aDefinitionThatCannotWorkIsRefusedByName() {
        String create = "CREATE TABLE k (n UInt32, s String) ";
        assertRefused(create + "ENGINE = Kafka('" + broker + "', 'topic')", "kafka_group_name is needed");
        assertRefused(create + "ENGINE = Kafka('" + broker + "/x', 't', 'g', 'CSV')", "kafka_broker_list must");
        assertRefused(create + "ENGINE = Kafka('" + broker + "', '^t.*', 'g', 'CSV')", "Patterns are not supported");
        assertRefused(create + engine("Protobuf"), "Unknown input format Protobuf");
        assertRefused(create + engine("Parquet"), "format Parquet are not supported");
        assertRefused(create + engine("LineAsString"), "one column");
        assertRefused(create + engine("CSV") + " ORDER BY n", "takes no ORDER BY");
        for (String setting : List.of(
                "kafka_format = 'TSV'",
                "kafka_schema = 'a:b'",
                "kafka_keeper_path = '/a'",
                "kafka_commit_on_select = 1",
                "kafka_row_delimiter = '|'",
                "kafka_num_consumers = 1000",
                "kafka_handle_error_mode = 'ignore'",
                "kafka_sasl_mechanism = 'GSSAPI'",
                "kafka_sasl_password = 'without SASL'",
                "format_csv_delimiter = 'ab'")) {
            assertRefused(create + engine("CSV") + " SETTINGS " + setting, setting.substring(0, setting.indexOf(' ')));
        }
        assertRefused("CREATE TABLE k (n UInt32 DEFAULT 1) " + engine("CSV"), "cannot be DEFAULT");
        assertRefused("CREATE TABLE k (n UInt32, m MATERIALIZED n) " + engine("CSV"), "cannot be MATERIALIZED");
        assertRefused("CREATE TABLE k (n UInt32, CONSTRAINT c CHECK n > 0) " + engine("CSV"), "no CONSTRAINT");
        assertRefused("CREATE TABLE k " + engine("CSV") + " AS SELECT 1 AS n", "engine Kafka");
    }

    @Test
    void onlyTheSourceOfATriggeredViewCanBeAKafkaTable() {
        for (String view : List.of(
                "VIEW v AS SELECT n FROM queue",
                "MATERIALIZED VIEW v AS SELECT n FROM queue",
                "MATERIALIZED VIEW v REFRESH EVERY 1 HOUR TO t AS SELECT n FROM queue",
                "MATERIALIZED VIEW v REFRESH EVERY 1 HOUR APPEND INCREMENTAL TO t AS SELECT n FROM queue",
                "MATERIALIZED VIEW v ENGINE = Memory AS SELECT n FROM t JOIN queue USING (n)",
                "MATERIALIZED VIEW v ENGINE = Memory AS SELECT n FROM t WHERE n IN (SELECT n FROM queue)")) {
            assertRefused("CREATE " + view, "only as the first table of a triggered view");
        }
        assertRefused("CREATE MATERIALIZED VIEW v ENGINE = Memory POPULATE AS SELECT n FROM queue", "POPULATE");
        assertRefused("CREATE STREAM s ON TABLE queue", "no rows for a stream");
        assertRefused("SELECT * FROM queue", "Code: 620");
        assertRefused("INSERT INTO t SELECT * FROM queue", "stream_like_engine_allow_direct_select");
    }

    @Test
    void noViewCanWriteToOne() {
        for (String target : List.of("TO queue", "REFRESH EVERY 1 HOUR APPEND TO queue", engine("CSV"))) {
            assertRefused("CREATE MATERIALIZED VIEW v " + target + " AS SELECT n FROM t", "cannot be a view's target");
        }
        execute("CREATE STREAM s ON TABLE t");
        assertRefused("INSERT INTO queue SELECT n FROM s", "rows of a stream");
    }

    @Test
    void whatNeedsStoredRowsIsRefused() {
        execute("CREATE MATERIALIZED VIEW v TO t AS SELECT n FROM queue");

        assertRefused("CHECK VIEW v", "no rows to check");
        assertRefused("REFRESH MATERIALIZED VIEW v FULL", "no rows to rebuild");
        assertRefused("ALTER TABLE queue ADD COLUMN s String", "cannot be altered");
        assertRefused("DELETE FROM queue WHERE 1", "cannot be altered");
        assertRefused("TRUNCATE TABLE queue", "engine Kafka");
        assertRefused("OPTIMIZE TABLE queue", "engine Kafka");
        assertRefused("CREATE MATERIALIZED VIEW w ENGINE = Memory AS SELECT _error FROM queue", "_error");
    }

    @Test
    void systemTablesShowATableToThoseWhoMayKnowOfIt() {
        String consumers = "SELECT table, is_currently_used FROM system.kafka_consumers";
        assertThat(rows(consumers)).containsExactly("queue\t0");
        assertThat(rows("SELECT * FROM system.dead_letter_queue")).isEmpty();
        assertThat(rows("SELECT name FROM system.columns WHERE table = 'queue'"))
                .containsExactly("n");

        execute("CREATE USER guest", "CREATE MATERIALIZED VIEW v TO t AS SELECT n FROM queue");

        assertThat(rows("SELECT view FROM system.materialized_views")).containsExactly("v");
        try (Session guest = freshet.session(freshet.login("guest", "", InetAddress.getLoopbackAddress()))) {
            assertThat(guest.execute(consumers).size()).isZero();
            assertThat(guest.execute("SELECT * FROM system.dead_letter_queue").size())
                    .isZero();
        }
    }
}
