package dev.freshet.integration;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.freshet.Session;
import dev.freshet.analyze.data.SourceCall;
import dev.freshet.error.ErrorCode;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What holds for mirrors of both kinds. Each test has a database of its own on the source, mirrored as m. */
@Timeout(180)
abstract class MirrorTestBase {
    private static final AtomicInteger DATABASES = new AtomicInteger();
    private static final String ORDERS = "SELECT id, buyer, total FROM %sorders ORDER BY id";

    final String name = "shop" + DATABASES.incrementAndGet();
    Database db;

    @TempDir
    Path folder;

    abstract SourceServer server();

    /** Makes the source forget the log that the mirror would go on from. Freshet is closed meanwhile. */
    abstract void loseLog();

    abstract void cutConnections();

    abstract String retype(String column, String type);

    @BeforeEach
    void open() {
        server().createDatabase(name);
        db = new Database(folder.resolve("db"));
    }

    @AfterEach
    void close() {
        try (Database closing = db) {
            for (String view : closing.rows(
                    "SELECT name FROM system.tables WHERE database = 'default' AND engine = 'MaterializedView'")) {
                closing.execute("DROP VIEW " + view);
            }
            closing.execute("DROP DATABASE IF EXISTS m");
        }
    }

    List<String> source(String... statements) {
        return server().execute(name, statements);
    }

    void mirror(String settings) {
        db.execute("CREATE DATABASE m ENGINE = " + server().engineFor(name) + settings);
    }

    List<String> synced(String query) {
        db.execute("SYSTEM SYNC DATABASE m");
        return db.rows(query);
    }

    void mirrorOrders() {
        source(
                "CREATE TABLE buyers (id int PRIMARY KEY, land varchar(9) NOT NULL)",
                "CREATE TABLE orders (id int PRIMARY KEY, buyer int NOT NULL, total int NOT NULL)",
                "INSERT INTO buyers VALUES (1, 'DE'), (2, 'FR')",
                "INSERT INTO orders VALUES (1, 1, 10), (2, 1, 20), (3, 2, 5)");
        mirror("");
        db.execute("""
                CREATE MATERIALIZED VIEW revenue AS SELECT land, sum(total) FROM m.orders JOIN m.buyers ON buyer = buyers.id GROUP BY land;
                SYSTEM SYNC DATABASE m;
                CREATE STREAM changes ON TABLE m.orders APPEND_ONLY = false""");
    }

    void assertOrdersEqual() {
        assertThat(synced(ORDERS.formatted("m."))).isEqualTo(source(ORDERS.formatted("")));
    }

    private List<String> changes() {
        return synced("SELECT id, total, change$action, change$is_update FROM changes ORDER BY id, change$action");
    }

    @Test
    void insertsUpdatesDeletesAndChangedKeys() {
        mirrorOrders();
        source(
                "BEGIN",
                "INSERT INTO orders VALUES (4, 2, 1)",
                "DELETE FROM orders WHERE id = 1",
                "UPDATE orders SET id = 1 WHERE id = 2",
                "UPDATE buyers SET land = 'IT' WHERE id = 2",
                "COMMIT");

        assertOrdersEqual();
        assertThat(db.rows("SELECT * FROM revenue ORDER BY land")).containsExactly("DE\t20", "IT\t6");
        assertThat(changes())
                .containsExactly(
                        "1\t10\tDELETE\tfalse", "1\t20\tINSERT\ttrue", "2\t20\tDELETE\ttrue", "4\t1\tINSERT\tfalse");
        source("TRUNCATE TABLE orders", "INSERT INTO orders VALUES (9, 1, 9)");
        assertThat(synced("SELECT * FROM revenue")).containsExactly("DE\t9");
    }

    @Test
    void randomChangesAcrossRestartsAndCuts() {
        source("CREATE TABLE t (a int, b varchar(9), n int, PRIMARY KEY (a, b))");
        mirror("");
        Random random = new Random(Long.getLong("freshet.seed", 1));
        for (int step = 0; step < 40; step++) {
            int from = 1000 * step;
            source(
                    IntStream.range(0, 1 + random.nextInt(step % 8 == 0 ? 1500 : 40))
                            .mapToObj(i -> "(%d, 'k%d', %d)".formatted(from + i / 2, i % 2, random.nextInt(100)))
                            .collect(joining(", ", "INSERT INTO t VALUES ", "")),
                    "UPDATE t SET n = n + 1 WHERE a % " + (2 + random.nextInt(step % 3 == 0 ? 3 : 300)) + " = 1",
                    "UPDATE t SET b = 'm%d' WHERE b = 'k1' AND n = %d".formatted(step, random.nextInt(100)),
                    "DELETE FROM t WHERE n = " + random.nextInt(100));
            switch (random.nextInt(8)) {
                case 0 -> db.restart();
                case 1 -> cutConnections();
                case 2, 3, 4 ->
                    assertThat(synced("SELECT * FROM m.t ORDER BY a, b"))
                            .isEqualTo(source("SELECT * FROM t ORDER BY a, b"));
                default -> {}
            }
        }
        assertThat(synced("SELECT * FROM m.t ORDER BY a, b")).isEqualTo(source("SELECT * FROM t ORDER BY a, b"));
    }

    @Test
    void aTransactionBeyondMemoryIsNeverSeenInPart() {
        mirrorOrders();
        List<String> statements = new ArrayList<>(List.of("BEGIN"));
        for (int step = 3; step < 400_000; step *= 2) {
            statements.add("INSERT INTO orders SELECT id + %d, buyer, total FROM orders".formatted(step));
        }
        statements.addAll(List.of("UPDATE buyers SET land = 'IT'", "COMMIT"));
        source(statements.toArray(String[]::new));

        Database.await("the transaction", () -> {
            List<String> rows = db.rows("SELECT * FROM revenue ORDER BY land");
            assertThat(rows).isIn(List.of("DE\t30", "FR\t5"), List.of("IT\t" + (35 << 18)));
            return rows.size() == 1;
        });
    }

    @Test
    void afterALostLogStreamsGetOnlyTheNetChange() {
        mirrorOrders();
        db.execute("SYSTEM STOP EXTERNAL WRITES");
        db.restart();
        source(
                "UPDATE orders SET total = 11 WHERE id = 1",
                "DELETE FROM orders WHERE id = 2",
                "INSERT INTO orders VALUES (4, 2, 1)");
        loseLog();
        assertThat(db.rows("SELECT * FROM revenue ORDER BY land")).containsExactly("DE\t30", "FR\t5");
        db.execute("SYSTEM START EXTERNAL WRITES");

        assertThat(changes())
                .containsExactly(
                        "1\t10\tDELETE\ttrue", "1\t11\tINSERT\ttrue", "2\t20\tDELETE\tfalse", "4\t1\tINSERT\tfalse");
        assertThat(db.rows("SELECT * FROM revenue ORDER BY land")).containsExactly("DE\t11", "FR\t6");
    }

    /** Updates the server's estimate of the rows. */
    abstract void analyze(String table);

    @Test
    void anInterruptedFirstCopyGoesOnFromItsParts() {
        source(
                "CREATE TABLE t (a int, b int, n int, PRIMARY KEY (a, b))",
                IntStream.range(0, 30_000)
                        .mapToObj(i -> "(%d, %d, 0)".formatted(10 * (i / 3), i % 3))
                        .collect(joining(", ", "INSERT INTO t VALUES ", "")));
        analyze("t");
        mirror(" SETTINGS copy_part_rows = 4");
        for (int round = 1; round <= 3; round++) {
            long least = copied() + 30;
            Database.await("some parts", () -> copied() >= least);
            db.execute("SYSTEM STOP EXTERNAL WRITES");
            db.restart();
            // Rows change within the parts, within the rest, and from each to the other.
            source(
                    "UPDATE t SET n = n + 1 WHERE a % 70 = 0",
                    "UPDATE t SET a = 99000 + a + %d WHERE a = %d".formatted(round, 10 * round),
                    "UPDATE t SET a = %d WHERE a = %d".formatted(round, 90_000 + 10 * round),
                    "DELETE FROM t WHERE a % 110 = 0 AND b = " + (round - 1),
                    "INSERT INTO t VALUES (-%d, 0, 0), (%1$d00000, 7, 0)".formatted(round));
            if (round == 3) {
                db.execute("ALTER DATABASE m MODIFY SETTING copy_part_rows = 9000");
            }
            db.execute("SYSTEM START EXTERNAL WRITES");
        }

        assertThat(synced("SELECT * FROM m.t ORDER BY a, b")).isEqualTo(source("SELECT * FROM t ORDER BY a, b"));
        assertThat(db.rows("SELECT applied_changes > 0 FROM system.mirrors"))
                .as("the parts were brought up to date by the log")
                .containsExactly("1");
    }

    /** Each type comes with values for a key, and each of those becomes a part. */
    void assertCopiedInParts(Map<String, String> keys) {
        List<String> types = List.copyOf(keys.keySet());
        for (int i = 0; i < types.size(); i++) {
            source(
                    "CREATE TABLE t%d (id %s PRIMARY KEY)".formatted(i, types.get(i)),
                    "INSERT INTO t%d VALUES (%s)"
                            .formatted(i, keys.get(types.get(i)).replace(", ", "), (")));
            analyze("t" + i);
        }
        mirror(" SETTINGS copy_part_rows = 1");
        for (int i = 0; i < types.size(); i++) {
            assertThat(synced("SELECT id FROM m.t" + i))
                    .as(types.get(i))
                    .containsExactlyInAnyOrder(keys.get(types.get(i)).split(", ", -1));
        }
    }

    /** Leaves the mirror of the table t paused, with some parts. */
    void interruptFirstCopy() {
        analyze("t");
        mirror(" SETTINGS copy_part_rows = 4");
        Database.await("some parts", () -> copied() >= 20);
        db.execute("SYSTEM STOP EXTERNAL WRITES");
        db.restart();
    }

    @Test
    void aTruncationBetweenPartsLeavesNoneOfTheirRows() {
        source(
                "CREATE TABLE t (id int PRIMARY KEY)",
                IntStream.range(0, 30_000)
                        .mapToObj(i -> "(" + i + ")")
                        .collect(joining(", ", "INSERT INTO t VALUES ", "")));
        interruptFirstCopy();
        source("TRUNCATE TABLE t", "INSERT INTO t VALUES (3), (29000)");
        db.execute("SYSTEM START EXTERNAL WRITES");

        assertThat(synced("SELECT id FROM m.t ORDER BY id")).containsExactly("3", "29000");
    }

    private long copied() {
        return Long.parseLong(db.rows("SELECT rows FROM system.mirrors").get(0));
    }

    @Test
    void aRestoredBackupCatchesUp() {
        mirrorOrders();
        db.execute("BACKUP ALL TO File('" + folder.resolve("backup") + "')");
        source("UPDATE orders SET total = 11 WHERE id = 1");
        assertOrdersEqual();
        db.close();
        db = new Database(folder.resolve("other"));
        db.execute("RESTORE ALL FROM File('" + folder.resolve("backup") + "')");
        assertOrdersEqual();
    }

    @Test
    void addedDroppedAndWidenedColumnsAreFollowed() {
        mirrorOrders();
        source("ALTER TABLE orders ADD COLUMN note varchar(9) NOT NULL DEFAULT 'old'");
        assertThat(synced("SELECT * FROM m.orders WHERE id = 1")).containsExactly("1\t1\t10\told");
        source(
                retype("total", "bigint"),
                "UPDATE orders SET total = 5000000000 WHERE id = 3",
                "ALTER TABLE orders DROP COLUMN note");
        assertThat(synced("SELECT * FROM m.orders WHERE id = 3")).containsExactly("3\t2\t5000000000");
        assertThat(db.rows("SELECT * FROM revenue ORDER BY land")).containsExactly("DE\t30", "FR\t5000000000");
    }

    @Test
    void anyOtherChangeStopsTheTableUntilItIsAttached() {
        mirrorOrders();
        source(
                retype("total", "smallint"),
                "INSERT INTO buyers VALUES (3, 'IT')",
                "INSERT INTO orders VALUES (4, 3, 1)");

        assertThat(db.failure("SYSTEM SYNC DATABASE m")).hasMessageContaining("from Int32 to Int16");
        for (String read : List.of("m.orders", "revenue", "changes")) {
            assertThat(db.failure("SELECT count() FROM " + read))
                    .hasMessageContainingAll("is stopped", "ATTACH TABLE m.orders");
        }
        assertThat(
                        db.failure(
                                "CREATE MATERIALIZED VIEW copy REFRESH EVERY 1 DAY ENGINE = Log EMPTY AS SELECT id FROM m.orders; SYSTEM REFRESH VIEW copy; SYSTEM WAIT VIEW copy"))
                .hasMessageContaining("is stopped");
        db.execute("CREATE TABLE alike AS m.orders");
        for (String copy : List.of(
                "CREATE TABLE cloned CLONE AS m.orders",
                "ALTER TABLE alike ATTACH PARTITION tuple() FROM m.orders",
                "ALTER TABLE alike REPLACE PARTITION tuple() FROM m.orders")) {
            assertThat(db.failure(copy)).hasMessageContaining("is stopped");
        }
        assertThat(db.rows("SELECT count() FROM m.buyers")).containsExactly("3");
        assertThat(db.rows("SELECT view, alert FROM system.view_alerts")).containsExactly("orders\tmirror_stopped");
        db.execute("ATTACH TABLE m.orders");
        assertThat(synced("SELECT * FROM revenue ORDER BY land")).containsExactly("DE\t30", "FR\t5", "IT\t1");
    }

    @Test
    void aSubscriberFollowsTheSourceUntilATableStops() {
        mirrorOrders();
        AtomicInteger batches = new AtomicInteger();
        try (Session session = db.freshet().session()) {
            assertThatThrownBy(() -> session.request("SUBSCRIBE SELECT * FROM revenue")
                            .follow(batch -> {
                                if (batches.getAndIncrement() == 0) {
                                    source("UPDATE orders SET total = 6 WHERE id = 3");
                                } else {
                                    assertThat(batch.rows())
                                            .extracting(row -> row.get(1) + " " + row.get(2))
                                            .containsExactly("5 DELETE", "6 INSERT", "0 COMMIT");
                                    source(retype("total", "smallint"));
                                }
                            }))
                    .hasMessageContaining("m.orders is stopped");
        }
    }

    @Test
    void tablesAreLeftOutAddedAndRemoved() {
        source("CREATE TABLE keyless (n int)", "INSERT INTO keyless VALUES (1)");
        mirrorOrders();
        source("UPDATE keyless SET n = 2");
        assertThat(db.rows("SELECT table, state FROM system.mirrors ORDER BY table"))
                .containsExactly("buyers\tFollowing", "keyless\tLeftOut", "orders\tFollowing");
        assertThat(db.failure("ATTACH TABLE m.keyless")).hasMessageContaining("ADD PRIMARY KEY");

        source("ALTER TABLE keyless ADD PRIMARY KEY (n)");
        db.execute("ATTACH TABLE m.keyless");
        assertThat(synced("SELECT * FROM m.keyless")).containsExactly("2");
        assertThat(db.failure("DETACH TABLE m.orders")).hasMessageContaining("revenue");
        db.execute("DETACH TABLE m.keyless PERMANENTLY");
        assertThat(synced("SHOW TABLES FROM m")).containsExactly("buyers", "orders");
    }

    @Test
    void tablesAreReadOnly() {
        mirrorOrders();
        for (String change : List.of(
                "INSERT INTO m.orders VALUES (7, 1, 1)",
                "DELETE FROM m.orders WHERE id = 1",
                "TRUNCATE TABLE m.orders",
                "CREATE TABLE own AS m.orders; CREATE MATERIALIZED VIEW writer TO m.orders AS SELECT * FROM own",
                "ALTER TABLE m.orders ADD COLUMN x UInt8",
                "ALTER TABLE m.orders MODIFY TTL toDate(id)")) {
            assertThat(db.failure(change)).hasMessageContaining("is mirrored");
        }
        assertThat(db.failure("CREATE MATERIALIZED VIEW fired ENGINE = Log AS SELECT id FROM m.orders"))
                .hasMessageContaining("managed view");
        db.execute("OPTIMIZE TABLE m.orders FINAL");
        assertOrdersEqual();
    }

    @Test
    void aSingleReadNeedsAGrantAndShowsNoPassword() {
        mirrorOrders();
        String function = server().engine().replace("Materialized", "").toLowerCase(Locale.ROOT);
        String read = "SELECT sum(total) FROM %s('%s', '%s', 'orders', 'reader', '%s')"
                .formatted(function, server().address(), name, SourceServer.PASSWORD);
        assertThat(db.rows(read)).containsExactly("35");
        assertThat(db.failure(read.replace(SourceServer.PASSWORD, "wr0ng"))).hasMessageNotContaining("wr0ng");
        db.execute("CREATE VIEW once AS " + read + "; CREATE USER ann; GRANT CREATE DATABASE ON *.* TO ann");
        for (String shown : List.of(
                "SHOW CREATE DATABASE m",
                "SHOW CREATE once",
                "SELECT * FROM system.query_log",
                "SELECT * FROM system.mirrors")) {
            assertThat(db.rows(shown)).isNotEmpty().noneMatch(row -> row.contains(SourceServer.PASSWORD));
        }
        try (Session ann = db.freshet().session(db.freshet().login("ann", "", InetAddress.getLoopbackAddress()))) {
            for (String statement : List.of(read, "CREATE DATABASE other ENGINE = " + server().engineFor(name))) {
                assertThatThrownBy(() -> ann.execute(statement))
                        .hasMessageContaining(
                                "the grant " + function.substring(0, 5).toUpperCase(Locale.ROOT));
            }
        }
        try (Database confined =
                new Database(folder.resolve("confined"), Map.of("allowed_hosts", Program.HOST + ":1"))) {
            assertThat(confined.failure(read)).hasMessageContaining("allowed_hosts");
            assertThat(confined.failure("CREATE DATABASE m ENGINE = " + server().engineFor(name)))
                    .hasMessageContaining("allowed_hosts");
        }
    }

    @Test
    void eachStatementNeedsEachOfItsGrants() {
        source("CREATE TABLE t (id int PRIMARY KEY)");
        db.execute("CREATE USER ann");
        String reach = SourceCall.privilege(server().engine()) + " ON *.*";
        try (Session ann = db.freshet().session(db.freshet().login("ann", "", InetAddress.getLoopbackAddress()))) {
            for (List<String> each : List.of(
                    List.of("CREATE DATABASE m ENGINE = " + server().engineFor(name), "CREATE DATABASE ON m.*", reach),
                    List.of("ALTER DATABASE m MODIFY SETTING ssl_mode = 'require'", "ALTER SETTINGS ON m.*", reach),
                    List.of("DETACH TABLE m.t", "DROP TABLE ON m.t"),
                    List.of("ATTACH TABLE m.t", "CREATE TABLE ON m.t", reach),
                    List.of("SYSTEM SYNC DATABASE m", "SHOW DATABASES ON m.*"))) {
                String all = String.join(", ", each.subList(1, each.size()));
                for (String missing : each.subList(1, each.size())) {
                    db.execute("GRANT %s TO ann WITH REPLACE OPTION; REVOKE %s FROM ann".formatted(all, missing));
                    assertThatThrownBy(() -> ann.execute(each.get(0)), each.get(0))
                            .hasMessageEndingWith("(ACCESS_DENIED)");
                }
                db.execute("GRANT " + all + " TO ann WITH REPLACE OPTION");
                ann.execute(each.get(0));
            }
        }
    }

    @Test
    void aCertificateIsVerified() {
        source("CREATE TABLE t (id int PRIMARY KEY)");
        assertThat(db.failure("CREATE DATABASE m ENGINE = " + server().engineFor(name)
                                + " SETTINGS ssl_mode = 'verify_full'")
                        .code())
                .isEqualTo(ErrorCode.NETWORK_ERROR);
        mirror(" SETTINGS ssl_mode = 'verify_full', ssl_ca = '" + server().certificate() + "'");
        db.execute("SYSTEM SYNC DATABASE m");
        source("INSERT INTO t VALUES (1)");
        assertThat(synced("SELECT * FROM m.t")).containsExactly("1");
    }

    /** Inserts one row before the mirror is made and an equal one after, so that the values come once by the copy and once by the log. */
    void assertMaps(String... columnsValuesAndResults) {
        List<List<String>> cases = Stream.of(columnsValuesAndResults)
                .map(each -> List.of(each.split(" \\| ", -1)))
                .toList();
        String values = cases.stream().map(each -> each.get(1)).collect(joining(", "));
        source(
                IntStream.range(0, cases.size())
                        .mapToObj(i -> "c" + i + " " + cases.get(i).get(0))
                        .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")),
                "INSERT INTO t VALUES (1, " + values + ")");
        mirror("");
        db.execute("SYSTEM SYNC DATABASE m");
        source("INSERT INTO t VALUES (2, " + values + ")");
        db.execute("SYSTEM SYNC DATABASE m");
        assertSoftly(all -> IntStream.range(0, cases.size())
                .forEach(i -> all.assertThat(
                                db.rows("SELECT toTypeName(c%d), c%1$d FROM m.t ORDER BY id FORMAT TSV".formatted(i)))
                        .as(cases.get(i).get(0))
                        .containsExactlyElementsOf(Collections.nCopies(
                                2,
                                cases.get(i).get(2).replace("'UTC'", "\\'UTC\\'") + "\t"
                                        + cases.get(i).get(3)))));
    }
}
