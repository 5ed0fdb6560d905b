package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PostgresMirrorIT extends MirrorTestBase {
    @AutoClose
    private static final PostgresServer SERVER = new PostgresServer("--fsync=off");

    @Override
    SourceServer server() {
        return SERVER;
    }

    @Override
    void loseLog() {
        Database.await(
                "the slot to be free",
                () -> SERVER.execute("", "SELECT 1 FROM pg_replication_slots WHERE active")
                        .isEmpty());
        SERVER.execute("", "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots");
    }

    @Override
    void cutConnections() {
        SERVER.execute("", "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reader'");
    }

    @Override
    void analyze(String table) {
        source("ANALYZE " + table);
    }

    @Override
    String retype(String column, String type) {
        return "ALTER TABLE orders ALTER %s TYPE %s".formatted(column, type);
    }

    @Test
    void eachKindOfKeySurvivesParts() {
        assertCopiedInParts(Map.of(
                "boolean", "false, true",
                "oid", "0, 5, 2147483648, 4294967295",
                "smallint", "-32768, 0, 32767",
                "bigint", "-9223372036854775808, -1, 9223372036854775807"));
    }

    @Test
    void aRowThatMovesToAnEarlierPartKeepsItsLargeValue() {
        source(
                "CREATE TABLE t (id int PRIMARY KEY, body text)",
                "ALTER TABLE t ALTER body SET STORAGE EXTERNAL",
                "INSERT INTO t SELECT i, repeat('x', CASE WHEN i IN (1, 29000) THEN 9000 ELSE 1 END) FROM generate_series(1, 30000) i");
        interruptFirstCopy();
        source("UPDATE t SET id = 40000 WHERE id = 1", "UPDATE t SET id = 0 WHERE id = 29000");
        db.execute("ALTER DATABASE m MODIFY SETTING copy_part_rows = 0; SYSTEM START EXTERNAL WRITES");

        String query = "SELECT id, length(body) FROM %st ORDER BY id";
        assertThat(synced(query.formatted("m."))).isEqualTo(source(query.formatted("")));
    }

    @Test
    void types() {
        source("CREATE TYPE mood AS ENUM ('sad', 'happy')", "CREATE DOMAIN price AS numeric(7, 2)");
        assertMaps(
                "bigint NOT NULL | -9223372036854775808 | Int64 | -9223372036854775808",
                "smallint | NULL | Nullable(Int16) | \\N",
                "boolean NOT NULL | true | Bool | true",
                "real NOT NULL | 1.1234567 | Float32 | 1.1234567",
                "real | 'NaN' | Nullable(Float32) | nan",
                "numeric(18, 18) NOT NULL | -0.999999999999999999 | Decimal(18, 18) | -0.999999999999999999",
                "timestamp NOT NULL | '1969-12-31 23:59:59.25' | DateTime64(6, 'UTC') | 1969-12-31 23:59:59.250000",
                "float8 NOT NULL | '-Infinity' | Float64 | -inf",
                "price NOT NULL | -12345.67 | Decimal(7, 2) | -12345.67",
                "numeric NOT NULL | 0.1234567890123456789 | Decimal(38, 19) | 0.1234567890123456789",
                "numeric(50, 1) NOT NULL | 1 | String | 1.0",
                "text NOT NULL | E'a\\tb\\n\\\\N é' | String | a\\tb\\n\\\\N é",
                "bytea NOT NULL | '\\x410042' | String | A\\0B",
                "date NOT NULL | '1969-12-31' | Date32 | 1969-12-31",
                "timestamp NOT NULL | '9999-12-31 23:59:59.5' | DateTime64(6, 'UTC') | 9999-12-31 23:59:59.500000",
                "timestamptz NOT NULL | '1500-01-01 02:00:00.000001+02' | DateTime64(6) | 1500-01-01 00:00:00.000001",
                "interval NOT NULL | '1 month 2 hours' | String | 1 mon 02:00:00",
                "uuid NOT NULL | 'f23e4567-e89b-12d3-a456-426614174000' | UUID | f23e4567-e89b-12d3-a456-426614174000",
                "mood | 'happy' | LowCardinality(Nullable(String)) | happy",
                "jsonb NOT NULL | '{\"a\":1.50}' | String | {\"a\": 1.50}",
                "text[] | ARRAY['a \"b\"', NULL, 'NULL', ''] | Array(Nullable(String)) | ['a \"b\"',NULL,'NULL','']",
                "int[][] | '{{1,2},{3,NULL}}' | Array(Array(Nullable(Int32))) | [[1,2],[3,NULL]]",
                "price[] | '{}' | Array(Nullable(Decimal(7, 2))) | []");
    }

    @Test
    void unchangedToastValuesAndNullArrays() {
        source(
                "CREATE TABLE t (id int PRIMARY KEY, n int, big text, list int[], bytes bytea)",
                "INSERT INTO t SELECT 1, 0, string_agg(md5(i::text), ''), array_agg(i), '\\xff00' FROM generate_series(1, 9000) i",
                "INSERT INTO t VALUES (2, 0, NULL, NULL, NULL)");
        mirror("");
        db.execute("SYSTEM SYNC DATABASE m");
        source("UPDATE t SET n = 1", "UPDATE t SET id = id + 10", "UPDATE t SET bytes = bytes || '\\xfe'");

        assertThat(synced("SELECT id, n, length(big), length(list), `list$is_null`, hex(bytes) FROM m.t ORDER BY id"))
                .containsExactly("11\t1\t288000\t9000\tfalse\tFF00FE", "12\t1\t\\N\t0\ttrue\t\\N");
    }

    @Test
    void largeValuesAndAnyBytesComeByTheCopyAndByTheLog() {
        String rows =
                "INSERT INTO t SELECT %d + i, '\\xff00', ARRAY['\\xfe'::bytea], repeat('x', CASE i WHEN 1 THEN 20000000 ELSE 1 END) FROM generate_series(1, 2000) i";
        source("CREATE TABLE t (id int PRIMARY KEY, bytes bytea, list bytea[], big text)", rows.formatted(0));
        mirror("");
        db.execute("SYSTEM SYNC DATABASE m");
        source(rows.formatted(2000));

        assertThat(synced("SELECT hex(bytes), hex(list[1]), sum(length(big)) FROM m.t GROUP BY ALL"))
                .containsExactly("FF00\tFE\t40003998");
    }

    @Test
    void aValueThatDoesNotFitIsNamedWithTheWayOn() {
        source("CREATE TABLE t (id int PRIMARY KEY, until date NOT NULL)");
        mirror("");
        db.execute("SYSTEM SYNC DATABASE m");
        source("INSERT INTO t VALUES (1, 'infinity')");

        assertThat(db.failure("SYSTEM SYNC DATABASE m"))
                .hasMessageContainingAll("'infinity'", "columns_as_text = 't.until'");
        db.execute("ALTER DATABASE m MODIFY SETTING columns_as_text = 't.until'; ATTACH TABLE m.t");
        assertThat(synced("SELECT until FROM m.t")).containsExactly("infinity");
    }

    @Test
    void partitionsAndRewritesThatLeaveNoTraceInTheLog() {
        source(
                "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10)",
                "CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20)",
                "INSERT INTO t VALUES (1, 1), (2, 2), (11, 3)");
        mirror("");
        for (String change : List.of(
                "UPDATE t SET id = 12 WHERE id = 2",
                "ALTER TABLE t ALTER n TYPE int USING n * 10",
                "TRUNCATE low",
                "ALTER TABLE t DETACH PARTITION high",
                "ALTER TABLE t ATTACH PARTITION high FOR VALUES FROM (10) TO (20)")) {
            db.execute("SYSTEM SYNC DATABASE m");
            source(change);
            assertThat(synced("SELECT * FROM m.t ORDER BY id"))
                    .as(change)
                    .isEqualTo(source("SELECT * FROM t ORDER BY id"));
        }
    }

    @Test
    void aTableCannotBeReadDuringItsFirstCopy() throws SQLException {
        source("CREATE TABLE t (id int PRIMARY KEY)");
        try (Connection writer = SERVER.connect(name);
                Statement statement = writer.createStatement()) {
            writer.setAutoCommit(false);
            statement.execute("INSERT INTO t VALUES (1)");
            mirror("");
            db.execute("CREATE MATERIALIZED VIEW total AS SELECT sum(id) FROM m.t");
            assertThat(db.failure("SELECT * FROM total")).hasMessageContaining("m.t is still being copied");
            writer.commit();
        }
        assertThat(synced("SELECT * FROM total")).containsExactly("1");
    }

    @Test
    void anIdleMirrorAdvancesItsSlotAndLeavesNothingBehind() {
        mirrorOrders();
        String end = SERVER.execute("", "CREATE TABLE elsewhere AS SELECT 1", "SELECT pg_current_wal_lsn()")
                .get(0);
        Database.await(
                "the slot",
                () -> !SERVER.execute(
                                "", "SELECT 1 FROM pg_replication_slots WHERE confirmed_flush_lsn >= '" + end + "'")
                        .isEmpty());

        db.execute("DROP VIEW revenue; DROP DATABASE m");
        assertThat(source("SELECT pubname FROM pg_publication UNION ALL SELECT slot_name FROM pg_replication_slots"))
                .isEmpty();
    }

    @Test
    void aTableThatTheSourceRefusesStopsAlone() {
        source("CREATE TABLE secret (id int PRIMARY KEY)");
        mirrorOrders();
        source(
                "ALTER TABLE secret ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, ADD COLUMN n int",
                "SET ROLE admin",
                "BEGIN",
                "DROP TABLE buyers",
                "CREATE TABLE buyers (id int PRIMARY KEY, land varchar(9) NOT NULL)",
                "COMMIT",
                "DELETE FROM orders WHERE id > 1");

        db.awaitRows("SELECT id FROM m.orders", "1");
        assertThat(db.failure("SELECT * FROM m.secret")).hasMessageContaining("row-level security");
        assertThat(db.failure("SELECT * FROM m.buyers")).hasMessageContaining("must be owner");
    }

    @Test
    void aColumnMayHaveTheNameOfAnArraysMark() {
        source(
                "CREATE TABLE t (id int PRIMARY KEY, list int[], list$is_null int)",
                "INSERT INTO t VALUES (1, NULL, 7)");
        mirror("");

        assertThat(synced("SELECT *, `list$is_null$is_null` FROM m.t")).containsExactly("1\t[]\t7\ttrue");
    }

    @Test
    void aChangeOfATypeChangesTheTextOfItsValues() {
        source(
                "CREATE TYPE mood AS ENUM ('sad')",
                "CREATE TYPE pair AS (n int, moods mood[])",
                "CREATE TABLE t (id int PRIMARY KEY, pair pair)",
                "INSERT INTO t VALUES (1, '(1,{sad})')");
        mirror("");

        for (String change :
                List.of("ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'", "ALTER TYPE pair ADD ATTRIBUTE more int")) {
            db.execute("SYSTEM SYNC DATABASE m");
            source(change);
            assertThat(synced("SELECT * FROM m.t")).as(change).isEqualTo(source("SELECT * FROM t"));
        }
    }

    @Test
    void createPrintsWhatMendsEachFault() {
        source("CREATE TABLE t (id int PRIMARY KEY)");
        SERVER.execute("", "CREATE ROLE guest LOGIN PASSWORD '" + SourceServer.PASSWORD + "'");
        String create = "CREATE DATABASE m ENGINE = " + SERVER.engineFor(name).replace("reader", "guest");

        List<String> remedies = db.failure(create)
                .reason()
                .lines()
                .skip(1)
                .map(line -> line.substring(line.indexOf(": ") + 2))
                .toList();
        assertThat(remedies).hasSize(4);
        source("SET ROLE admin", String.join("", remedies));
        db.execute(create + "; SYSTEM SYNC DATABASE m");
    }

    @Test
    void theManualsExamples() throws IOException {
        source(
                "CREATE TABLE customers (customer_id int PRIMARY KEY, country text)",
                "CREATE TABLE orders (id int PRIMARY KEY, customer_id int, total int)",
                "INSERT INTO customers VALUES (1, 'DE')",
                "INSERT INTO orders VALUES (1, 1, 7)");
        db.execute(Files.readString(Path.of("../docs/mirrors.md"))
                .replaceFirst("(?s).*?```sql\n(.*?)```.*", "$1")
                .replaceFirst("MaterializedPostgreSQL\\(.*\\)", SERVER.engineFor(name))
                .replaceAll("\\bshop\\b", "m"));
        assertThat(db.rows("SELECT * FROM revenue")).containsExactly("DE\t7");
    }
}
