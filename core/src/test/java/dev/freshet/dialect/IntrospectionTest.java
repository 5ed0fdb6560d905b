package dev.freshet.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What drivers and editors ask about the database. */
class IntrospectionTest {
    private TestDatabase db;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute("""
                CREATE TABLE t (a UInt8, b Nullable(Decimal(9, 2)), c Date DEFAULT today())
                ENGINE = MergeTree PARTITION BY toYYYYMM(c) PRIMARY KEY a ORDER BY (a, c)""", "SET max_execution_time = 90.5");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SHOW FULL TABLES FROM default LIKE '%'      | t,MergeTree
            SHOW FULL TEMPORARY TABLES LIKE '%'         | ""
            SHOW COLUMNS FROM t                         | a,UInt8,NO,PRI SOR,\\N,; b,Nullable(Decimal(9, 2)),YES,,\\N,; c,Date,NO,SOR,today(),
            SHOW COLUMNS FROM default.t LIKE 'a'        | a,UInt8,NO,PRI SOR,\\N,
            SHOW SETTINGS ILIKE 'VIEW_READ%'            | view_read_mode,String,auto
            SHOW CHANGED SETTINGS LIKE 'max%'           | max_execution_time,Seconds,90.5
            SELECT version(), revision(), timezone()    | 26.7.2.1,54513,UTC
            SELECT primary_key, is_temporary FROM system.tables WHERE name = 't'                   | a,0
            SELECT name FROM system.columns WHERE is_in_partition_key                              | c
            SELECT numeric_precision, numeric_scale FROM system.columns WHERE name = 'b'           | 9,2
            SELECT type FROM system.columns WHERE table = 'tables' AND name = 'total_rows'         | Nullable(UInt64)
            SELECT name FROM system.tables EXCEPT SELECT table FROM system.columns                 | ""
            SELECT value, changed, readonly FROM system.settings WHERE name = 'join_use_nulls'     | 0,0,0
            SELECT alias_to, case_insensitive FROM system.functions WHERE name = 'rand32'          | rand,0
            SELECT alias_to FROM system.data_type_families WHERE name IN ('BIGINT', 'INET6')       | Int64; IPv6
            SELECT is_input, is_output FROM system.formats WHERE name = 'Pretty'                   | 0,1
            SELECT count() FROM system.table_engines WHERE name = 'SummingMergeTree'               | 1
            SELECT count() FROM system.time_zones WHERE time_zone = 'Asia/Tokyo'                   | 1
            """)
    void answers(String sql, String expected) {
        assertThat(String.join("; ", db.rows(sql)).replace('\t', ',')).isEqualTo(expected);
    }

    @Test
    void aParametersValueIsNotListed() {
        db.execute("SET param_secret = 'hush'");

        assertThat(db.rows("SELECT * FROM system.settings").toString()).doesNotContain("hush");
    }
}
