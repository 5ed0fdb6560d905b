package dev.freshet.format;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_INPUT_ASSERTION_FAILED;
import static dev.freshet.error.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;
import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileFunctionTest extends FormatTestBase {
    @Test
    void gzipMayHaveSeveralMembersAndThenOnlyZeros() throws IOException {
        byte[] member = gzip("1\n");
        ByteBuffer two = ByteBuffer.allocate(2 * member.length + 3).put(member).put(member);
        Path file = folder.resolve("members.csv.gz");
        String select = "SELECT * FROM file('members.csv.gz', CSV, 'a UInt8')";

        Files.write(file, two.array());
        assertThat(query(select)).isEqualTo("(1),(1)");

        for (int length = member.length + 1; length < 2 * member.length; length++) {
            Files.write(file, Arrays.copyOf(two.array(), length));
            assertFails(() -> query(select), ErrorCode.CANNOT_READ_ALL_DATA, "members.csv.gz");
        }
        Files.write(file, two.put(two.capacity() - 1, (byte) 1).array());
        assertFails(() -> query(select), ErrorCode.CANNOT_READ_ALL_DATA, "not another whole member");
    }

    @Test
    void infersClickHousesTypes() throws IOException {
        file("types.csv", """
                i,f,q,d,t,fine,b,a,none,u
                1,1.5,"12",2020-01-01,2020-01-01 10:00:00,2020-01-01 10:00:00.123,true,"[1,2]",,18446744073709551615
                """);
        file("types.jsonl", """
                {"s":"12","d":"2020-01-01","a":[1,null],"o":{"y":{"z":"a"},"x":1}}
                {"f":1e5,"o":{"x":1.5}}""");

        assertThat(columns("file('types.csv')"))
                .isEqualTo(
                        "i Nullable(Int64), f Nullable(Float64), q Nullable(String), d Nullable(Date), "
                                + "t Nullable(DateTime), fine Nullable(DateTime64(9)), b Nullable(Bool), a Array(Nullable(Int64)), none Nullable(String), u Nullable(UInt64)");
        assertThat(columns("file('types.jsonl')"))
                .isEqualTo("s Nullable(String), d Nullable(Date), a Array(Nullable(Int64)), "
                        + "o Tuple(x Nullable(Float64), y Tuple(z Nullable(String))), f Nullable(Float64)");
        assertThat(query("SELECT * FROM file('types.jsonl')"))
                .isEqualTo("('12','2020-01-01',[1,NULL],(1,('a')),NULL),(NULL,NULL,[],(1.5,(NULL)),100000)");
    }

    @Test
    void inferenceChangesNoValue() throws IOException {
        file("late.csv", "1,1,1,2020-01-01\n".repeat(30_000) + "00501,0.12345678901234567891,1.5,2020-02-30\n");

        assertThat(query("SELECT * FROM file('late.csv') WHERE c3 != 1"))
                .isEqualTo("('00501','0.12345678901234567891',1.5,'2020-02-30')");
    }

    @Test
    void aHeaderIsDetectedOnlyAboveTypedColumns() throws IOException {
        file("words.tsv", "a\tb\nc\td\n");
        file("commas.csv", "city;price\nRome;1,5\n");
        file("gap.csv", "a,\nb,1\n");
        file("typed.tsv", "a\tb\nUInt8\tString\n1\t2\n");
        file("titled.csv", "Report,,\na,b,c\n1,2,3\n");

        assertThat(query("SELECT c1 FROM file('words.tsv')")).isEqualTo("('a'),('c')");
        assertThat(query("SELECT a FROM file('words.tsv', TSVWithNames)")).isEqualTo("('c')");
        assertThat(query("SELECT price FROM file('commas.csv')")).isEqualTo("(1.5)");
        assertThat(query("SELECT * FROM file('gap.csv')")).isEqualTo("('a',NULL),('b',1)");
        assertThat(columns("file('typed.tsv')")).isEqualTo("a UInt8, b String");
        assertThat(query("SELECT c FROM file('titled.csv')")).isEqualTo("(3)");
        assertThat(
                        query(
                                "SELECT * FROM (SELECT c FROM file('titled.csv') SETTINGS input_format_csv_skip_first_lines = 1)"))
                .isEqualTo("(3)");
    }

    @Test
    void insertSelectReadsFieldsAsTheTablesTypes() throws IOException {
        file("prices.csv", "Price,code,n\n19.99,1.50,1\n0.29,2,2\n,3,3\nn/a,4,4\n");
        table("code String, price Decimal(10, 2) DEFAULT 1");

        assertThat(insert("SELECT code, Price FROM file('prices.csv') WHERE n < 4 ORDER BY n DESC", ""))
                .isEqualTo("('3',1),('2',0.29),('1.50',19.99)");
        assertFails(
                () -> insert("SELECT code, Price FROM file('prices.csv')", ""),
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "line 5 of 'prices.csv', column `Price`",
                "'n/a'");
    }

    @Test
    void insertSelectStarMatchesByName() throws IOException {
        file("names.csv", "b,a\nx,y\nz,\n");
        table("a String DEFAULT 'none', b String, c Nullable(Int8) DEFAULT 3");

        assertThat(insert("SELECT * FROM file('names.csv')", "")).isEqualTo("('y','x',3),('none','z',3)");
    }

    @Test
    void patternsReadManyFilesInOrder() throws IOException {
        file("parts/01.csv", "a,b\n1,x\n");
        file("parts/02.csv", "b,a\ny,2\n");
        file("parts/old/03.csv", "a,b\nthree,z\n");
        Files.write(folder.resolve("parts/04.csv.gz"), gzip("a,b\n4,w\n"));
        table("a UInt8, b String");

        for (String pattern : List.of("parts/*.csv", "p*/0?.csv", "parts/{02,01}.csv", "parts/{01..09}.csv")) {
            assertThat(query("SELECT * FROM file('" + pattern + "')")).isEqualTo("(1,'x'),(2,'y')");
        }
        assertThat(insert("FROM INFILE 'parts/0*'", "")).isEqualTo("(1,'x'),(2,'y'),(4,'w')");
        assertFails(
                () -> query("SELECT * FROM file('parts/**/*.csv', CSV, 'a UInt8, b String')"),
                CANNOT_PARSE_INPUT_ASSERTION_FAILED,
                "line 2 of 'parts/old/03.csv', column `a`");
        assertFails(() -> query("SELECT * FROM file('parts/*.tsv')"), FILE_DOESNT_EXIST, "parts/*.tsv");
    }

    @Test
    void pathsStayInsideTheFolder(@TempDir Path outside) throws IOException {
        Files.writeString(outside.resolve("other.csv"), "1\n");
        Files.createSymbolicLink(folder.resolve("link"), outside);

        for (String path : List.of(
                "link/other.csv", "link/*.csv", "../*/other.csv", "{x,..}/other.csv", "none/../link/other.csv")) {
            assertFails(() -> query("SELECT * FROM file('" + path + "')"), DATABASE_ACCESS_DENIED, "user_files");
        }
        assertFails(() -> query("SELECT 1 INTO OUTFILE 'link/new.csv'"), DATABASE_ACCESS_DENIED, "user_files");
    }

    @Test
    void valuesAreReadFromFiles() throws IOException {
        file("rows.txt", "(1, 'a'), (1 + 1, 'b')");
        table("n UInt8, s String");

        assertThat(insert("FROM INFILE 'rows.txt' FORMAT Values", "")).isEqualTo("(1,'a'),(2,'b')");
        assertThat(query("SELECT n FROM file('rows.txt', Values, 'n UInt8, s String')"))
                .isEqualTo("(1),(2)");
        assertFails(() -> query("SELECT * FROM file('rows.txt')"), BAD_ARGUMENTS, "format");
    }

    @Test
    void parquetKeepsItsTypes() throws Exception {
        parquet("types.parquet", """
                SELECT 1::UTINYINT AS u, 1.25::DECIMAL(9, 2) AS d, true AS b, TIMESTAMP_MS '2020-01-01 10:00:00.5' AS t,
                TIMESTAMP_NS '2020-01-01 10:00:00.123456789' AS fine, [{'x': [true]}, NULL] AS l, MAP {'k': DATE '2020-01-01'} AS m,
                NULL::INTEGER[] AS none, 'a'::BLOB AS bytes""");

        assertThat(columns("file('types.parquet')"))
                .isEqualTo(
                        "u UInt8, d Decimal(9, 2), b Bool, t DateTime64(3, 'UTC'), "
                                + "fine DateTime64(9, 'UTC'), l Array(Tuple(x Array(Nullable(Bool)))), m Map(String, Nullable(Date32)), none Array(Nullable(Int32)), bytes String");
        assertThat(query("SELECT * FROM file('types.parquet')"))
                .isEqualTo(
                        "(1,1.25,true,'2020-01-01 10:00:00.500','2020-01-01 10:00:00.123456789',[([true]),([])],{'k':'2020-01-01'},[],'a')");
    }

    @Test
    void parquetFilesMayDifferAndFloatsKeepTheirDigits() throws Exception {
        parquet("sales-1.parquet", "SELECT 19.99::DOUBLE AS price, 1 AS n");
        parquet("sales-2.parquet", "SELECT 'x' AS extra, 0.29::DOUBLE AS price");
        table("n UInt8 DEFAULT 9, price Decimal(9, 2)");

        assertThat(query("SELECT * FROM file('sales-?.parquet')")).isEqualTo("(19.99,1,NULL),(0.29,NULL,'x')");
        assertThat(insert("FROM INFILE 'sales-?.parquet'", "")).isEqualTo("(1,19.99),(9,0.29)");
        assertThat(insert("SELECT n, price FROM file('sales-1.parquet')", "")).endsWith("(9,0.29),(1,19.99)");
    }

    @Test
    void unreadableParquetIsRefusedByName() throws Exception {
        parquet("time.parquet", "SELECT 1 AS n, TIME '10:00' AS clock");
        table("n UInt8");

        assertFails(() -> query("SELECT * FROM file('time.parquet')"), NOT_IMPLEMENTED, "TIME", "`clock`");
        assertThat(query("SELECT * FROM file('time.parquet', Parquet, 'n UInt8')"))
                .isEqualTo("(1)");
        assertFails(() -> insert("FORMAT Parquet", "1,2,3\n"), INCORRECT_DATA, "not Parquet");
    }
}
