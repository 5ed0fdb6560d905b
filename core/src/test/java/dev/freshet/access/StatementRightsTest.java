package dev.freshet.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.sql.tree.Statement;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Walks every kind of statement: it is refused if any one of its grants is missing, and runs once all are there. */
class StatementRightsTest {
    /** They touch nothing but the session or the user's own statements, but for those that need ALL or a receipt, which have tests of their own. */
    private static final Set<Class<?>> OPEN = Set.of(
            Statement.Assign.class,
            Statement.FlushLogs.class,
            Statement.SetRole.class,
            Statement.Kill.class,
            Statement.Restore.class,
            Statement.SwitchExternalWrites.class,
            Statement.Acknowledge.class);

    /** They have no end, or need another server. SubscriptionTest and MirrorTestBase check their grants. */
    private static final Set<Class<?>> TESTED_ELSEWHERE = Set.of(
            Statement.Subscribe.class,
            Statement.CreateMirror.class,
            Statement.AlterMirror.class,
            Statement.SyncDatabase.class);

    private static final String CASES = """
            SELECT * FROM d.t                                                 | SELECT ON d.t
            SELECT 1 WHERE 1 IN (SELECT k FROM d.t)                           | SELECT ON d.t
            WITH w AS (SELECT * FROM d.t) SELECT * FROM d.u, w                | SELECT ON d.t; SELECT ON d.u
            SELECT * FROM numbers((SELECT count() FROM d.t))                  | SELECT ON d.t
            SELECT * FROM d.plain, d.managed                                  | SELECT ON d.plain; SELECT ON d.managed
            SELECT * FROM called(n = 1)                                       | SELECT ON default.called
            SELECT * FROM d.s                                                 | SELECT ON d.s; SELECT ON d.t
            SELECT * FROM d.s WITH CONSUME                                    | SELECT ON d.s; SELECT ON d.t; ALTER DELETE ON d.s
            SELECT * FROM system.query_log                                    | SELECT ON system.query_log
            SELECT * FROM system.users, system.tokens                         | SHOW USERS ON *.*
            SELECT * FROM system.grants, system.role_grants, system.roles     | SHOW USERS ON *.*; SHOW ROLES ON *.*
            SELECT 1, 1 INTO OUTFILE 'one.csv'                                | FILE ON *.*
            BACKUP ALL TO File('saved')                                       | BACKUP ON *.*; FILE ON *.*
            BACKUP TABLE d.t TO File('part')                                  | BACKUP ON *.*; FILE ON *.*; SELECT ON d.t
            RESTORE TABLE d.t AS d.back FROM File('part')                     | BACKUP ON *.*; FILE ON *.*; SELECT ON d.t; CREATE TABLE ON d.back
            DROP TABLE d.back                                                 | DROP TABLE ON d.back
            UNDROP TABLE d.back                                               | CREATE TABLE ON d.back
            SELECT * FROM file('one.csv')                                     | FILE ON *.*
            INSERT INTO FUNCTION file('two.csv') SELECT * FROM d.t            | FILE ON *.*; SELECT ON d.t
            INSERT INTO d.t FROM INFILE 'one.csv'                             | FILE ON *.*; INSERT ON d.t
            INSERT INTO d.t VALUES (2, (SELECT count() FROM d.u))             | INSERT ON d.t; SELECT ON d.u
            INSERT INTO d.u SELECT * FROM d.s                                 | INSERT ON d.u; SELECT ON d.s; SELECT ON d.t; ALTER DELETE ON d.s
            EXPLAIN SELECT * FROM d.t                                         | SELECT ON d.t
            EXPLAIN REFRESH d.managed                                         | SELECT ON d.managed
            CHECK VIEW d.managed                                              | SELECT ON d.managed
            SHOW TABLES FROM d                                                | SHOW DATABASES ON d.*
            SHOW STREAMS FROM d                                               | SHOW DATABASES ON d.*
            SHOW CREATE DATABASE d                                            | SHOW DATABASES ON d.*
            EXISTS DATABASE d                                                 | SHOW DATABASES ON d.*
            USE d                                                             | SHOW DATABASES ON d.*
            EXISTS d.t                                                        | SHOW TABLES ON d.t
            SHOW CREATE TABLE d.t                                             | SHOW COLUMNS ON d.t
            DESCRIBE d.plain                                                  | SHOW COLUMNS ON d.plain
            DESCRIBE (SELECT * FROM d.t)                                      | SELECT ON d.t
            DESCRIBE STREAM d.s                                               | SHOW COLUMNS ON d.s
            UPDATE d.t SET v = (SELECT count() FROM d.u) WHERE k = 1          | ALTER UPDATE ON d.t; SELECT ON d.u
            DELETE FROM d.t WHERE k = 9                                       | ALTER DELETE ON d.t
            ALTER TABLE d.u REPLACE PARTITION 1 FROM d.t                      | ALTER DELETE ON d.u; INSERT ON d.u; SELECT ON d.t
            ALTER TABLE d.u MOVE PARTITION 1 TO TABLE d.t                     | ALTER DELETE ON d.u; SELECT ON d.u; INSERT ON d.t
            ALTER TABLE d.u DETACH PARTITION 2                                | ALTER DELETE ON d.u
            ALTER TABLE d.u ATTACH PARTITION 2                                | INSERT ON d.u
            ALTER TABLE d.u ADD COLUMN x Date, ADD COLUMN y UInt8             | ALTER ADD COLUMN ON d.u
            ALTER TABLE d.u MODIFY COLUMN y UInt16, RENAME COLUMN x TO z      | ALTER MODIFY COLUMN ON d.u; ALTER RENAME COLUMN ON d.u
            ALTER TABLE d.u MODIFY TTL z + 1, DROP COLUMN y                   | ALTER TTL ON d.u; ALTER DROP COLUMN ON d.u
            ALTER TABLE d.u MODIFY ORDER BY k                                 | ALTER ORDER BY ON d.u
            ALTER TABLE d.u MODIFY SAMPLE BY k                                | ALTER ORDER BY ON d.u
            ALTER TABLE d.u CLEAR COLUMN v, MATERIALIZE TTL                   | ALTER UPDATE ON d.u; ALTER TTL ON d.u
            ALTER TABLE d.u MODIFY COLUMN v REMOVE COMMENT                    | ALTER MODIFY COLUMN ON d.u
            ALTER TABLE d.u ADD CONSTRAINT c CHECK v < 9, DROP CONSTRAINT c   | ALTER TABLE ON d.u
            ALTER TABLE d.u MODIFY COMMENT 'new'                              | ALTER SETTINGS ON d.u
            ALTER TABLE d.u MODIFY SETTING change_retention = 9               | ALTER SETTINGS ON d.u
            ALTER TABLE d.timed MODIFY REFRESH EVERY 2 YEAR                   | ALTER VIEW MODIFY REFRESH ON d.timed
            ALTER MATERIALIZED VIEW d.managed RECLUSTER                       | ALTER ORDER BY ON d.managed
            ALTER MATERIALIZED VIEW d.managed MODIFY SETTING target_lag = 9   | ALTER SETTINGS ON d.managed
            ALTER MATERIALIZED VIEW d.kept DELETE EXPIRED WHERE k = 1         | ALTER DELETE ON d.kept
            ALTER MATERIALIZED VIEW d.fired CONVERT TO MANAGED DISCARD        | ALTER VIEW MODIFY QUERY ON d.fired; DROP VIEW ON d.fired
            OPTIMIZE TABLE d.u FINAL                                          | OPTIMIZE ON d.u
            TRUNCATE TABLE d.u                                                | TRUNCATE ON d.u
            REFRESH MATERIALIZED VIEW d.timed FULL                            | SYSTEM VIEWS ON d.timed
            SYSTEM TEST VIEW d.timed UNSET FAKE TIME                          | SYSTEM VIEWS ON d.timed
            SYSTEM STOP VIEWS                                                 | SYSTEM VIEWS ON *.*
            SYSTEM DROP ARRANGEMENTS                                          | SYSTEM VIEWS ON *.*
            SYSTEM STOP MERGES d.u                                            | SYSTEM MERGES ON d.u
            ALTER TABLE d.timed MODIFY QUERY SELECT k FROM d.u                | ALTER VIEW MODIFY QUERY ON d.timed; SELECT ON d.u
            CREATE DATABASE e                                                 | CREATE DATABASE ON e.*
            CREATE TABLE e.a ORDER BY k AS SELECT * FROM d.t                  | CREATE TABLE ON e.a; INSERT ON e.a; SELECT ON d.t
            CREATE OR REPLACE TABLE e.a AS d.t                                | CREATE TABLE ON e.a; DROP TABLE ON e.a; SHOW COLUMNS ON d.t
            CREATE VIEW e.p AS SELECT * FROM d.t                              | CREATE VIEW ON e.p; SELECT ON d.t
            CREATE VIEW e.q DEFINER = default AS SELECT 1                     | CREATE VIEW ON e.q; SET DEFINER ON *.*
            CREATE VIEW e.r SQL SECURITY NONE AS SELECT 1                     | CREATE VIEW ON e.r; ALLOW SQL SECURITY NONE ON *.*
            CREATE MATERIALIZED VIEW e.m AS SELECT * FROM d.t                 | CREATE VIEW ON e.m; SELECT ON d.t
            CREATE MATERIALIZED VIEW e.g TO e.a AS SELECT * FROM d.t          | CREATE VIEW ON e.g; SELECT ON d.t; INSERT ON e.a
            CREATE MATERIALIZED VIEW e.h REFRESH EVERY 1 YEAR TO e.a EMPTY AS SELECT 1 AS k | CREATE VIEW ON e.h; INSERT ON e.a; TRUNCATE ON e.a
            CREATE STREAM e.s ON TABLE d.t                                    | CREATE TABLE ON e.s; SELECT ON d.t
            DROP STREAM e.s                                                   | DROP TABLE ON e.s
            RENAME TABLE e.a TO e.b                                           | SELECT ON e.a; DROP TABLE ON e.a; CREATE TABLE ON e.b; INSERT ON e.b
            DETACH TABLE e.b                                                  | DROP TABLE ON e.b
            ATTACH TABLE e.b                                                  | CREATE TABLE ON e.b
            DROP TABLE e.b, e.p                                               | DROP TABLE ON e.b; DROP VIEW ON e.p
            CREATE DICTIONARY e.i (k UInt64, v UInt8) PRIMARY KEY k SOURCE(CLICKHOUSE(DB d TABLE t)) LAYOUT(FLAT()) LIFETIME(0) | CREATE DICTIONARY ON e.i; SELECT ON d.t
            SELECT dictGet('e.i', 'v', 1)                                     | dictGet ON e.i; SELECT ON d.t
            SYSTEM RELOAD DICTIONARY e.i                                      | SHOW TABLES ON e.i; SELECT ON d.t
            DROP DICTIONARY e.i                                               | DROP DICTIONARY ON e.i
            CREATE TEMPORARY TABLE scratch (a UInt8)                          | CREATE TEMPORARY TABLE ON *.*
            CREATE FUNCTION twice AS x -> 2 * x                               | CREATE FUNCTION ON *.*
            DROP FUNCTION twice                                               | DROP FUNCTION ON *.*
            CREATE ROW POLICY p ON d.t USING k = 1 TO NONE                    | CREATE ROW POLICY ON *.*
            ALTER ROW POLICY p ON d.t USING k = 2                             | ALTER ROW POLICY ON *.*
            SHOW CREATE ROW POLICY p ON d.t                                   | SHOW ROW POLICIES ON *.*
            DROP ROW POLICY p ON d.t                                          | DROP ROW POLICY ON *.*
            CREATE SETTINGS PROFILE f SETTINGS max_result_rows = 9            | CREATE SETTINGS PROFILE ON *.*
            SHOW CREATE SETTINGS PROFILE f                                    | SHOW SETTINGS PROFILES ON *.*
            DROP SETTINGS PROFILE f                                           | DROP SETTINGS PROFILE ON *.*
            DROP DATABASE e                                                   | DROP DATABASE ON e.*
            CREATE DATABASE f                                                 | CREATE DATABASE ON f.*
            RENAME DATABASE f TO g                                            | DROP DATABASE ON f.*; DROP TABLE ON f.*; SELECT ON f.*; CREATE DATABASE ON g.*; CREATE TABLE ON g.*; INSERT ON g.*
            CREATE WORKLOAD w                                                 | CREATE WORKLOAD ON *.*
            DROP WORKLOAD w                                                   | DROP WORKLOAD ON *.*
            CREATE ROLE r                                                     | CREATE ROLE ON *.*
            CREATE USER bob DEFAULT ROLE r                                    | CREATE USER ON *.*; ROLE ADMIN ON *.*
            CREATE USER OR REPLACE bob                                        | CREATE USER ON *.*; DROP USER ON *.*
            ALTER USER bob DEFAULT DATABASE d                                 | ALTER USER ON *.*
            GRANT r TO bob                                                    | ROLE ADMIN ON *.*
            GRANT SELECT ON d.t TO bob                                        | SELECT ON d.t TO ann WITH GRANT OPTION
            REVOKE ALL ON *.* FROM bob                                        | SELECT ON d.t TO ann WITH GRANT OPTION
            SHOW GRANTS FOR bob                                               | SHOW ACCESS ON *.*
            SHOW TOKENS FOR bob                                               | SHOW USERS ON *.*
            SHOW CREATE USER bob                                              | SHOW USERS ON *.*
            SHOW ROLES                                                        | SHOW ROLES ON *.*
            ALTER ROLE r RENAME TO q                                          | ALTER ROLE ON *.*
            DROP ROLE q                                                       | DROP ROLE ON *.*
            DROP USER bob                                                     | DROP USER ON *.*
            CREATE TOKEN                                                      | CREATE TOKEN ON *.*
            DROP TOKEN IF EXISTS 1                                            | CREATE TOKEN ON *.*
            """;

    private record Case(String sql, List<String> grants) {}

    private static List<Case> cases() {
        return CASES.lines()
                .map(line -> line.split(" *\\| ", -1))
                .map(parts -> new Case(parts[0], List.of(parts[1].split("; ", -1))))
                .toList();
    }

    @Test
    void everyKindOfStatementIsCovered() {
        List<Statement> statements = cases().stream()
                .map(each -> Parser.command(each.sql).statement())
                .toList();
        Stream<Object> alterations = statements.stream()
                .flatMap(each -> each instanceof Statement.Alter alter ? alter.commands().stream() : Stream.empty());
        Set<Class<?>> covered = Stream.concat(statements.stream(), alterations)
                .map(Object::getClass)
                .collect(Collectors.toSet());

        assertThat(Stream.of(Statement.class, Alteration.class)
                        .<Class<?>>flatMap(kind -> Arrays.stream(kind.getPermittedSubclasses())))
                .allMatch(kind -> covered.contains(kind) || OPEN.contains(kind) || TESTED_ELSEWHERE.contains(kind));
    }

    @Test
    void eachStatementNeedsEachOfItsGrants(@TempDir Path folder, @TempDir Path files) {
        try (TestDatabase db = new TestDatabase(folder, Map.of("user_files_path", files.toString()))) {
            db.execute(
                    "CREATE DATABASE d",
                    "CREATE TABLE d.t (k UInt8, v UInt8) PARTITION BY k ORDER BY k",
                    "CREATE TABLE d.u AS d.t",
                    "CREATE VIEW d.plain AS SELECT k FROM d.t",
                    "CREATE VIEW called AS SELECT k FROM d.t WHERE k = {n:UInt8}",
                    "CREATE MATERIALIZED VIEW d.managed AS SELECT count() AS n FROM d.t",
                    "CREATE MATERIALIZED VIEW d.timed REFRESH EVERY 1 YEAR ENGINE = Memory EMPTY AS SELECT k FROM d.t",
                    "CREATE MATERIALIZED VIEW d.kept SETTINGS keep_expired_rows = 1 AS SELECT k, count() FROM d.t GROUP BY k",
                    "CREATE MATERIALIZED VIEW d.fired ENGINE = Memory AS SELECT k FROM d.t",
                    "CREATE STREAM d.s ON TABLE d.t",
                    "CREATE USER ann IDENTIFIED BY 'secret'");
            Session ann = db.login("ann", "secret");
            for (Case each : cases()) {
                for (String missing : each.grants) {
                    grantOnly(
                            db,
                            each.grants.stream()
                                    .filter(grant -> !grant.equals(missing))
                                    .toList());
                    assertThatThrownBy(() -> ann.execute(each.sql), "%s without %s", each.sql, missing)
                            .as(each.sql)
                            .hasMessageEndingWith("(ACCESS_DENIED)");
                }
                grantOnly(db, each.grants);
                assertThatCode(() -> ann.execute(each.sql)).as(each.sql).doesNotThrowAnyException();
            }
        }
    }

    private static void grantOnly(TestDatabase db, List<String> grants) {
        String list = grants.isEmpty() ? "NONE ON *.*" : String.join(", ", grants);
        db.execute("GRANT " + list + (list.contains(" TO ") ? "" : " TO ann") + " WITH REPLACE OPTION");
    }
}
