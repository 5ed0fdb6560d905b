package dev.freshet.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Freshet;
import dev.freshet.Session;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The elements of a text field are checked as a field of their type would be. */
class NestedRangesTest {
    @AutoClose
    private static final Freshet DATABASE = Freshet.temporary();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            Array(UInt8)           | [255]                   | [300]
            Array(Array(Date))     | [['2024-02-29']]        | [['2024-02-30']]
            Array(DateTime)        | ['1970-01-01 00:00:00'] | ['1960-01-01 00:00:00']
            Map(String, Int8)      | {'a':-128}              | {'a':200}
            Tuple(UInt64, String)  | (0,' a')                | (18446744073709551616,'a')
            """)
    void nothingWrapsOrRollsOver(String type, String good, String bad) {
        try (Session session = DATABASE.session()) {
            session.execute("CREATE OR REPLACE TABLE t (v " + type + ") ENGINE = Memory");
            session.execute("INSERT INTO t FORMAT TSV\n" + good);

            assertThatThrownBy(() -> session.execute("INSERT INTO t FORMAT TSV\n" + bad))
                    .hasMessageContaining("column `v`");
            assertThat(session.execute("SELECT v FROM t")).hasToString(good + "\n");
        }
    }
}
