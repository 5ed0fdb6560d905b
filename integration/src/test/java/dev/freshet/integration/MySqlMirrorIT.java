package dev.freshet.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MySqlMirrorIT extends MirrorTestBase {
    @AutoClose
    private static final MariaDbServer SERVER = new MariaDbServer();

    @Override
    SourceServer server() {
        return SERVER;
    }

    /** The server keeps a file for as long as a connection, even one whose client has gone, is reading it. */
    @Override
    void loseLog() {
        cutConnections();
        source("FLUSH BINARY LOGS");
        Database.await("the purge", () -> {
            List<String> files = source("SHOW BINARY LOGS");
            source("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).replaceFirst("\t.*", "") + "'");
            return files.size() == 1;
        });
    }

    @Override
    void cutConnections() {
        for (String id : source("SELECT id FROM information_schema.processlist WHERE user = 'reader'")) {
            try {
                source("KILL " + id);
            } catch (IllegalStateException gone) {
                assertThat(gone).hasMessageContaining("Unknown thread");
            }
        }
    }

    @Override
    void analyze(String table) {
        source("ANALYZE TABLE " + table);
    }

    @Override
    String retype(String column, String type) {
        return "ALTER TABLE orders MODIFY %s %s NOT NULL".formatted(column, type);
    }

    @Test
    void eachKindOfKeySurvivesParts() {
        assertCopiedInParts(Map.of(
                "year", "0, 1901, 2000, 2155",
                "bit(3)", "0, 1, 7",
                "bit(64)", "0, 49, 9223372036854775807, 9223372036854775808, 18446744073709551615",
                "int(8) zerofill", "0, 8, 4294967295",
                "bigint", "-9223372036854775808, -1, 9223372036854775807",
                "bigint unsigned", "0, 9223372036854775808, 18446744073709551614, 18446744073709551615"));
    }

    @Test
    void types() {
        assertMaps(
                "tinyint(1) NOT NULL | -5 | Int8 | -5",
                "mediumint unsigned zerofill NOT NULL | 16777215 | UInt32 | 16777215",
                "mediumint | -2 | Nullable(Int32) | -2",
                "bigint unsigned NOT NULL | 18446744073709551615 | UInt64 | 18446744073709551615",
                "bit(64) NOT NULL | 9223372036854775809 | UInt64 | 9223372036854775809",
                "year NOT NULL | 0 | UInt16 | 0",
                "float NOT NULL | 1.1234567 | Float32 | 1.1234567",
                "double NOT NULL | 0.30000000000000004 | Float64 | 0.30000000000000004",
                "decimal(30, 5) NOT NULL | -1234567890123456789012345.00001 | Decimal(30, 5) | -1234567890123456789012345.00001",
                "decimal(50, 2) NOT NULL | 0.5 | String | 0.50",
                "date NOT NULL | '1969-12-31' | Date32 | 1969-12-31",
                "datetime(3) NOT NULL | '1000-01-01 01:02:03.045' | DateTime64(3, 'UTC') | 1000-01-01 01:02:03.045",
                "timestamp(6) NULL | FROM_UNIXTIME(86400.000001) | Nullable(DateTime64(6)) | 1970-01-02 00:00:00.000001",
                "time(1) NOT NULL | '-838:00:00.5' | String | -838:00:00.5",
                "time(6) NOT NULL | '-00:00:01.000001' | String | -00:00:01.000001",
                "time NOT NULL | '01:02:03' | String | 01:02:03",
                "char(100) NOT NULL | 'é😀 ' | String | é😀",
                "varchar(9) CHARACTER SET latin1 NOT NULL | 'é€' | String | é€",
                "text CHARACTER SET utf16 NOT NULL | 'é' | String | é",
                "binary(3) NOT NULL | 'a' | String | a\\0\\0",
                "blob | x'410042' | Nullable(String) | A\\0B",
                "enum('a', 'it''s, b') NOT NULL | 'it''s, b' | LowCardinality(String) | it\\'s, b",
                "enum('\\\\0\\01') NOT NULL | 1 | LowCardinality(String) | \\\\0\\01",
                "set('a', 'b', 'c') NOT NULL | 'c,a' | LowCardinality(String) | a,c",
                "json NOT NULL | '{\"a\":[1,2.5,\"é\"]}' | String | {\"a\":[1,2.5,\"é\"]}",
                MariaDbServer.MYSQL.isEmpty()
                        ? "uuid NOT NULL | '123e4567-e89b-12d3-a456-426614174000' | UUID | 123e4567-e89b-12d3-a456-426614174000"
                        : "int | NULL | Nullable(Int32) | \\N");
    }

    @Test
    void aZeroDateIsNamedWithTheWayOn() {
        source("CREATE TABLE t (id int PRIMARY KEY, since datetime NOT NULL)");
        mirror("");
        db.execute("SYSTEM SYNC DATABASE m");
        source("SET sql_mode = ''", "INSERT INTO t VALUES (1, '0000-00-00')");

        assertThat(db.failure("SYSTEM SYNC DATABASE m"))
                .hasMessageContainingAll("'0000-00-00 00:00:00'", "columns_as_text = 't.since'");
        db.execute("ALTER DATABASE m MODIFY SETTING columns_as_text = 't.since'; ATTACH TABLE m.t");
        assertThat(synced("SELECT since FROM m.t")).containsExactly("0000-00-00 00:00:00");
    }

    @Test
    void changesThatTheLogDoesNotSpellOut() {
        mirrorOrders();
        source("ALTER TABLE orders ADD FOREIGN KEY (buyer) REFERENCES buyers (id) ON DELETE CASCADE ON UPDATE CASCADE");
        for (List<String> session : List.of(
                List.of("UPDATE buyers SET id = 7 WHERE id = 1"),
                List.of("DELETE FROM buyers WHERE id = 2"),
                List.of("SET binlog_format = STATEMENT", "UPDATE orders SET total = total + 1"),
                List.of("SET binlog_row_image = MINIMAL", "UPDATE orders SET total = total + 1"),
                List.of("XA START 'x'", "DELETE FROM orders", "XA END 'x'", "XA PREPARE 'x'", "XA ROLLBACK 'x'"),
                List.of(
                        "XA START 'x'",
                        "DELETE FROM orders WHERE id = 1",
                        "XA END 'x'",
                        "XA PREPARE 'x'",
                        "XA COMMIT 'x'"),
                List.of("FLUSH BINARY LOGS", "INSERT INTO orders VALUES (8, 7, 1)"))) {
            db.execute("SYSTEM SYNC DATABASE m");
            source(session.toArray(String[]::new));
            assertOrdersEqual();
        }
    }

    @Test
    void aTableWhoseParentCannotBeReadStopsAlone() {
        source("CREATE TABLE child (id int PRIMARY KEY)");
        mirrorOrders();
        source(
                "CREATE DATABASE hidden",
                "CREATE TABLE hidden.parent (id int PRIMARY KEY)",
                "ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES hidden.parent (id) ON DELETE CASCADE",
                "DELETE FROM orders WHERE id > 1");

        db.awaitRows("SELECT id FROM m.orders", "1");
        assertThat(db.failure("SELECT * FROM m.child")).hasMessageContainingAll("cascades", "parent");
    }

    @Test
    void aSyncWaitsForTheCopyAfterTheLogIsReset() {
        source("FLUSH BINARY LOGS");
        mirrorOrders();
        source(
                MariaDbServer.MYSQL.isEmpty() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS",
                "UPDATE orders SET total = 1");

        assertOrdersEqual();
    }

    @Test
    void aReplicaMustLogWhatItTakesOver() {
        assumeTrue(MariaDbServer.MYSQL.isEmpty(), "MySQL does so by default");
        source(
                "CHANGE MASTER TO MASTER_HOST = '%s', MASTER_PORT = %d".formatted(Program.HOST, SERVER.port),
                "START SLAVE SQL_THREAD");
        try {
            assertThat(db.failure("CREATE DATABASE m ENGINE = " + SERVER.engineFor(name)))
                    .hasMessageContaining("log_slave_updates");
        } finally {
            source("STOP SLAVE", "RESET SLAVE ALL");
        }
    }

    @Test
    void jsonIsTheSameByTheCopyAndByTheLog() {
        String values = """
                JSON_OBJECT('é"', NULL, 'small', JSON_ARRAY(true, false, -1, 40000, -70000, 3000000000, -5000000000, 18446744073709551615),
                  'fractions', JSON_ARRAY(1.50, 100.0, 1e0, -0.001, 2e23, 1e-300), 'empty', JSON_OBJECT(), 'bytes', JSON_ARRAY(x'41', CAST(REPEAT('a', 114) AS BINARY)),
                  'times', JSON_ARRAY(DATE '2020-01-02', TIMESTAMP '2020-01-02 03:04:05', TIMESTAMP '2020-01-02 03:04:05.0067', TIME '-103:04:05.01')),
                JSON_OBJECT('large', JSON_ARRAY(REPEAT('x', 70000), -1, CAST('[-70000]' AS JSON), -70000, 3000000000, NULL)), '7'""";
        assumeFalse(MariaDbServer.MYSQL.isEmpty(), "MariaDB stores JSON as text");
        source(
                "CREATE TABLE t (id int PRIMARY KEY, a json, b json, c json)",
                "INSERT INTO t VALUES (1, " + values + ")");
        mirror("");
        List<String> copied = synced("SELECT a, b, c FROM m.t");
        source("INSERT INTO t VALUES (2, " + values + ")");

        assertThat(synced("SELECT a, b, c FROM m.t WHERE id = 2")).isEqualTo(copied);
        assertThat(copied.get(0)).contains("[1.5,100.0,1.0,-0.001,");
    }

    @Test
    void aLoggedStatementMayReachATableThroughAnotherDatabase() {
        mirrorOrders();
        server().createDatabase(name + "_other");
        server().execute(
                        name + "_other",
                        "CREATE VIEW v AS SELECT * FROM " + name + ".orders",
                        "SET binlog_format = STATEMENT",
                        "UPDATE v SET total = total + 1");

        assertOrdersEqual();
    }

    @Test
    void aColumnThatIsAddedPastTheLogDoesNotShiftTheOthers() {
        mirrorOrders();
        source("SET sql_log_bin = 0", "ALTER TABLE orders ADD COLUMN n int NOT NULL DEFAULT 7 AFTER id");
        source("UPDATE orders SET total = total + 1");

        assertOrdersEqual();
    }

    @Test
    void createPrintsWhatMendsEachFault() {
        source(
                "CREATE TABLE t (id int PRIMARY KEY)",
                "CREATE USER guest IDENTIFIED BY '" + SourceServer.PASSWORD + "'",
                "GRANT INSERT ON t TO guest");
        String create = "CREATE DATABASE m ENGINE = " + SERVER.engineFor(name).replace("reader", "guest");

        source(db.failure(create)
                .reason()
                .lines()
                .skip(1)
                .map(line -> line.substring(line.indexOf(": ") + 2))
                .toArray(String[]::new));
        db.execute(create + "; SYSTEM SYNC DATABASE m");
        assertThat(db.rows("SELECT state FROM system.mirrors")).containsExactly("Following");
    }
}
