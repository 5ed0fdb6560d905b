package dev.freshet.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.testing.TestDatabase;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of more rows than one block holds, whose later parts are read on several threads. */
class LargeFilesTest {
    private static final int ROWS = 300_000;
    private static final String PADDING = "p".repeat(30);

    @TempDir
    Path folder;

    private TestDatabase db;

    @BeforeEach
    void open() {
        db = new TestDatabase(folder.resolve("db"));
    }

    @AfterEach
    void close() {
        db.close();
    }

    private String file(String format, String structure, IntFunction<String> rows) throws IOException {
        Path path = folder.resolve("rows");
        try (Writer out = Files.newBufferedWriter(path)) {
            for (int row = 0; row < ROWS; row++) {
                out.write(rows.apply(row));
            }
        }
        return "file('%s', %s, '%s')".formatted(path, format, structure);
    }

    /** Each row has its number, and the text that the expression gives. */
    private void requireRows(String format, String text, IntFunction<String> rows) throws IOException {
        db.execute(
                "CREATE OR REPLACE TABLE t (n UInt32, s String) ORDER BY s",
                "INSERT INTO t SELECT * FROM " + file(format, "n UInt32, s String", rows));
        assertThat(db.rows("SELECT count(), countIf(n = _block_offset AND s = %s) FROM t".formatted(text)))
                .as(format)
                .containsExactly(ROWS + "\t" + ROWS);
    }

    @Test
    void rowsKeepTheirOrder() throws IOException {
        String text = "'é\"" + PADDING + "'";
        requireRows("CSV", text, row -> row + ",\"é\"\"" + PADDING + "\"\r\n");
        requireRows("TSV", text, row -> row + "\té\"" + PADDING + (row == ROWS - 1 ? "" : "\n"));
        requireRows("JSONEachRow", text, row -> "{\"n\":" + row + ",\"s\":\"é\\\"" + PADDING + "\"}\n");
    }

    @Test
    void linesInsideAFieldAreNotTakenForRows() throws IOException {
        requireRows("CSV", "repeat('\\n7,a', 9)", row -> row + ",\"" + "\n7,a".repeat(9) + "\"\n");
        requireRows("TSV", "repeat('\\n7\\ta', 9)", row -> row + "\t" + "\\\n7\\\ta".repeat(9) + "\n");
        requireRows(
                "JSONEachRow",
                "'a'",
                row -> "{\"n\":" + row + ",\"other\":[\n{\"n\":7}\n,\n{\"n\":7}\n],\"s\":\"a\"}\n");
        requireRows(
                "JSONEachRow",
                "'a'",
                row -> (row == 0 ? "[" : ",") + "{\"n\":" + row + ",\"s\":\"a\"}\n" + (row == ROWS - 1 ? "]" : ""));
    }

    @Test
    void anErrorNamesTheFirstBadLine() throws IOException {
        for (String end : List.of("\n", "\r\n", "\r")) {
            IntFunction<String> good = row -> row + "," + PADDING + (row % 50_000 == 0 ? end : "\n");
            String tooWide = file(
                    "CSV",
                    "n UInt32, s String",
                    row -> row % 40_000 == 0 && row > 230_000 ? "1,2,3\n" : good.apply(row));
            assertThat(db.failure("SELECT count() FROM " + tooWide)).hasMessageContaining("At line 240001 ");

            String notANumber = file("CSV", "n UInt32, s String", row -> row == 260_001 ? "x,a\n" : good.apply(row));
            assertThat(db.failure("SELECT sum(n) FROM " + notANumber)).hasMessageContaining("At line 260002 ");
        }
    }

    @Test
    void aLateRowSettlesTheNotationOfAll() throws IOException {
        String dates =
                file("CSV", "d Date, s String", row -> (row == 250_000 ? "25" : "01") + "/02/2024," + PADDING + "\n");

        assertThat(db.rows("SELECT min(d), max(d) FROM " + dates)).containsExactly("2024-02-01\t2024-02-25");
        assertThat(db.rows("SELECT d FROM " + dates + " LIMIT 1")).containsExactly("2024-02-01");
    }

    @Test
    void aLimitEndsTheReadingOnlyIfNothingElseNeedsTheRest() throws IOException {
        String broken =
                file("CSV", "n UInt32, s String", row -> row == 290_000 ? "1,2,3\n" : row + "," + PADDING + "\n");

        assertThat(db.rows("SELECT n + 1 FROM " + broken + " LIMIT 2 OFFSET 20"))
                .containsExactly("21", "22");
        assertThat(db.rows("SELECT n FROM " + broken + " LIMIT 1 OFFSET 200000"))
                .containsExactly("200000");
        for (String query : List.of(
                "SELECT count() FROM %s LIMIT 1",
                "SELECT n, count() OVER () FROM %s LIMIT 1",
                "SELECT arrayJoin(if(n > 5, [n], [])) FROM %s LIMIT 1",
                "SELECT n FROM %s PREWHERE n > 5 LIMIT 1",
                "SELECT n FROM %s LIMIT 1 BY s LIMIT 2")) {
            assertThat(db.failure(query.formatted(broken))).hasMessageContaining("At line 290001 ");
        }
    }

    @Test
    void anErrorInABinaryFileNamesTheFirstBadRow() throws IOException {
        for (String format : List.of("Native", "RowBinary")) {
            Path file = folder.resolve(format);
            db.execute(
                    "SELECT toUInt32(if(number IN (200000, 280000), 1000000, 1)) AS d, '%s' AS s FROM numbers(300000) INTO OUTFILE '%s' FORMAT %s"
                            .formatted(PADDING, file, format));
            String bytes = Files.readString(file, ISO_8859_1).replace("UInt32", "Date32");
            Files.writeString(file, bytes.substring(0, bytes.length() - 1), ISO_8859_1);

            assertThat(db.failure("SELECT count() FROM file('%s', %s, 'd Date32, s String')".formatted(file, format)))
                    .hasMessageContaining("At row 200001 ");
        }
    }

    @Test
    void nestedValuesSurviveTheHandOver() {
        db.execute("""
                CREATE TABLE source ORDER BY n AS SELECT toUInt32(number) AS n, map(toString(n % 3), [n, NULL]) AS m,
                    (n % 2 = 0, (toFixedString('ab', 2), toFloat32(n))) AS t, toUUID('123e4567-e89b-12d3-a456-426614174000') AS u,
                    toBool(n % 2) AS b, toInt128(n) AS w, toDecimal128(n, 2) AS d, toLowCardinality(toString(n % 5)) AS k
                    FROM numbers(150000)""");
        for (String format : List.of("Native", "RowBinaryWithNamesAndTypes", "Arrow")) {
            Path file = folder.resolve(format);
            db.execute(
                    "SELECT *, 1 AS unread FROM source ORDER BY n INTO OUTFILE '%s' FORMAT %s".formatted(file, format),
                    "CREATE OR REPLACE TABLE t AS source",
                    "INSERT INTO t FROM INFILE '%s' FORMAT %s".formatted(file, format));

            String last = "SELECT _block_offset, * FROM %s WHERE n %% 1000 = 999 ORDER BY n";
            assertThat(db.rows(last.formatted("t")))
                    .as(format)
                    .hasSize(150)
                    .isEqualTo(db.rows(last.formatted("source")));
        }
    }

    @Test
    void binaryFilesKeepTheirOrderAndTheirRareValues() {
        db.execute("""
                CREATE TABLE source ORDER BY n AS SELECT toUInt32(number) AS n, if(n % 3 = 0, NULL, -toInt64(n)) AS i,
                    if(n % 1000 = 0, 18446744073709551615, number) AS u, if(n % 999 = 0, nan, n / 7) AS f,
                    toDecimal64(i, 3) AS m, toInt8(n) AS b, toUInt16(n) AS w, toInt32(n * 100003) AS j, toUInt32(n * 100003) AS k, toDate32('1950-01-01') + n % 90000 AS d, [n % 5] AS a,
                    fromUnixTimestamp64Milli(toInt64(n) * 20000001 - 100000000000, 'Asia/Tokyo') AS t,
                    if(n = 280000, unhex('FF'), toString(n)) AS s FROM numbers(300000)""");
        String digest =
                "SELECT count(), sum(cityHash64(toString((_block_offset, n, i, u, f, m, b, w, j, k, d, a, t, hex(s)))) % 1000003) FROM ";
        for (String format : List.of("Native", "RowBinary", "Arrow", "ArrowStream")) {
            Path file = folder.resolve(format);
            db.execute(
                    "SELECT * FROM source ORDER BY n INTO OUTFILE '%s' FORMAT %s".formatted(file, format),
                    "CREATE OR REPLACE TABLE t AS source ENGINE = MergeTree ORDER BY u",
                    "INSERT INTO t FROM INFILE '%s' FORMAT %s".formatted(file, format));

            assertThat(db.rows(digest + "t")).as(format).isEqualTo(db.rows(digest + "source"));
        }
    }
}
