package dev.freshet.engine.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.freshet.Session;
import dev.freshet.testing.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A result that is cut short must never look whole. The table is far larger than what DuckDB computes ahead of its reader. */
class StreamedResultsTest {
    private static final int ROWS = 600_000;
    private static final String FAILING = "SELECT n, padding, intDiv(1, n - %d) FROM t";
    private static final String ENDLESS = "SELECT number, toString(number) FROM system.numbers FORMAT ";

    private static TestDatabase db;

    private interface Listener {
        void onWrite() throws IOException;
    }

    @BeforeAll
    static void open(@TempDir Path folder) {
        db = new TestDatabase(folder);
        db.execute(
                "CREATE TABLE t (n Int64, padding String) ORDER BY n",
                "INSERT INTO t SELECT number, repeat('x', 60) || toString(number) FROM numbers(" + ROWS + ")");
    }

    @AfterAll
    static void close() {
        db.close();
    }

    @ParameterizedTest
    @CsvSource({"0, false", "450000, true", "599999, true"})
    void anErrorAtAnyRowIsToldWithItsCause(int row, boolean hasStarted) {
        try (Session session = db.newSession()) {
            // From its second run on, a statement is kept prepared.
            for (int run = 0; run < 3; run++) {
                ByteArrayOutputStream out = new ByteArrayOutputStream();
                assertThatThrownBy(() -> session.request(FAILING.formatted(row) + " FORMAT JSONCompact")
                                .writeTo(out))
                        .hasMessageEndingWith("Division by zero. (ILLEGAL_DIVISION)");
                assertThat(out.size() > 0).isEqualTo(hasStarted);
                assertThat(out.toString(UTF_8).contains("\"rows\":")).isFalse();
            }
            assertThat(session.execute("SELECT count() FROM t")).hasToString(ROWS + "\n");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RowBinary", "Native", "Arrow"})
    void aValueThatTheFormatRefusesInTheLastRowFailsTheStatement(String format) {
        try (Session session = db.newSession()) {
            assertThatThrownBy(() -> session.request(
                                    "SELECT addYears(toDate('2100-01-01'), if(number = 19999, 100, 0)) FROM numbers(20000) FORMAT "
                                            + format)
                            .writeTo(OutputStream.nullOutputStream()))
                    .hasMessageEndingWith("(VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE)");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"CSV", "Native", "ArrowStream"})
    void aCancelATimeoutAndAClientThatHangsUpEachEndTheStream(String format) {
        try (Session session = db.newSession()) {
            assertThatThrownBy(() -> session.request(ENDLESS + format).writeTo(atThirdWrite(session::cancel)))
                    .hasMessageEndingWith("(QUERY_WAS_CANCELLED)");
            assertThatThrownBy(() -> session.request(ENDLESS + format)
                            .settings(Map.of("max_execution_time", "0.2"))
                            .writeTo(OutputStream.nullOutputStream()))
                    .hasMessageEndingWith("(TIMEOUT_EXCEEDED)");
            assertThatThrownBy(() -> session.request(ENDLESS + format).writeTo(atThirdWrite(() -> {
                        throw new IOException("Broken pipe");
                    })))
                    .hasMessageEndingWith("(CANNOT_WRITE_TO_OSTREAM)");
            assertThat(session.execute("SELECT count() FROM t")).hasToString(ROWS + "\n");
        }
    }

    @Test
    void closingTheDatabaseUnderAStreamFailsIt(@TempDir Path folder) {
        try (TestDatabase own = new TestDatabase(folder);
                Session session = own.newSession()) {
            Thread closer = new Thread(own::restart);
            assertThatThrownBy(() -> session.request(ENDLESS + "CSV").writeTo(atThirdWrite(closer::start)))
                    .hasMessageMatching(".*\\((QUERY_WAS_CANCELLED|ABORTED)\\)");
            TestDatabase.await("the restart", () -> !closer.isAlive());
        }
    }

    @Test
    void aSortedResultKeepsItsOrderWhetherOrNotItsStatementIsPrepared() {
        List<String> expected = IntStream.range(0, 200_000)
                .mapToObj(i -> String.valueOf(199_999 - i))
                .toList();
        for (int run = 0; run < 3; run++) {
            assertThat(db.rows("SELECT n FROM t WHERE n < 200000 ORDER BY -n").equals(expected))
                    .isTrue();
        }
    }

    @Test
    void wideRowsKeepTheirValuesWhenTheirChunkIsDivided() {
        assertThat(
                        db.rows(
                                "SELECT number, if(number % 3 = 0, NULL, repeat(toString(number), 999)), (range(number % 4), number) FROM numbers(3000)"))
                .isEqualTo(IntStream.range(0, 3000)
                        .mapToObj(i -> "%d\t%s\t(%s,%d)"
                                .formatted(
                                        i,
                                        i % 3 == 0 ? "\\N" : String.valueOf(i).repeat(999),
                                        List.of("[]", "[0]", "[0,1]", "[0,1,2]").get(i % 4),
                                        i))
                        .toList());
    }

    private static OutputStream atThirdWrite(Listener listener) {
        return new OutputStream() {
            private int writes;

            @Override
            public void write(int value) {}

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (++writes == 3) {
                    listener.onWrite();
                }
            }
        };
    }
}
