package dev.freshet.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A large table is planned by its statistics and stored in dictionaries. Its answers must be those of the same rows, computed. */
class LargeTablesTest {
    private static final String ROWS = """
            SELECT number AS id, toInt64(number % 70000) - 9000 AS close, number % 5000 * 3689348814741910 AS sparse,
                   toUInt32(number % 50000) AS user, toUInt8(number % 7) AS small, toDate(number % 900) AS day,
                   CAST(NULL AS Nullable(UInt64)) AS nothing, if(number % 11 = 0, NULL, toInt16(number % 300)) AS some,
                   if(number % 13 = 0, NULL, concat('{"page":"https://shop', toString(number % 40), '.example.com/é"}')) AS text
            FROM numbers(1100000)""";

    private static TestDatabase db;

    @BeforeAll
    static void load(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute("CREATE TABLE t ORDER BY tuple() AS " + ROWS);
    }

    @AfterAll
    static void close() {
        db.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT user, sum(close) AS s, count() FROM @ GROUP BY user ORDER BY s DESC, user LIMIT 20",
                "SELECT some, small, min(day), count() FROM @ GROUP BY some, small",
                "SELECT nothing, day, count() FROM @ GROUP BY nothing, day",
                "SELECT small, uniq(close), count() FROM @ GROUP BY small",
                "SELECT uniq(sparse), uniqIf(sparse, small = 1) FROM @",
                "SELECT uniq(nothing) FROM @",
                "SELECT JSONExtractString(text, 'page') AS page, domain(page), cityHash64(text), count() FROM @ GROUP BY ALL",
                "SELECT extract(text, 'p(\\\\d)\\\\.'), positionCaseInsensitive(text, toString(small)), count() FROM @ GROUP BY ALL",
                "SELECT hex(MD5(text)), toInt8OrNull(substring(text, 22, 2)), count() FROM @ WHERE id < 200000 GROUP BY ALL"
            })
    void answersAreThoseOfComputedRows(String query) {
        assertThat(db.rows(query.replace("@", "t")))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(db.rows(query.replace("@", "(" + ROWS + ")")));
    }

    @Test
    void argMaxOrdersUnsignedKeysAndKeepsItsValuesType() {
        assertThat(db.rows("""
                        SELECT argMax(v, k), argMin(v, k), toTypeName(argMax(v, k)), argMax(k, v)
                        FROM values('v UInt32, k UInt64', (4294967295, 9223372036854775808), (2, 9223372036854775807),
                                    (3, 18446744073709551615), (4, 0))""")).containsExactly("3\t4\tUInt32\t9223372036854775808");
    }
}
