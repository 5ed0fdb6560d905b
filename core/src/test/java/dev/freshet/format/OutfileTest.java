package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATE;
import static dev.freshet.error.ErrorCode.READONLY;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OutfileTest extends FormatTestBase {
    @Test
    void anExistingFileNeedsAppendOrTruncate() {
        session.execute("SELECT 1, 'a' INTO OUTFILE 'out.csv'");

        assertFails(() -> session.execute("SELECT 2 INTO OUTFILE 'out.csv'"), CANNOT_OPEN_FILE, "APPEND or TRUNCATE");
        session.execute("SELECT 2, 'b' INTO OUTFILE 'out.csv' APPEND");
        assertThat(folder.resolve("out.csv")).hasContent("1,\"a\"\n2,\"b\"\n");
        session.execute("SELECT 3 AS n INTO OUTFILE 'out.csv' TRUNCATE FORMAT JSONEachRow");
        assertThat(folder.resolve("out.csv")).hasContent("{\"n\":3}\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"'failing/new.tsv'", "'failing/old.tsv' APPEND", "'failing/old.tsv' TRUNCATE"})
    void aFailureLeavesTheFolderAsItWas(String target) throws IOException {
        file("failing/old.tsv", "old\n");

        assertFails(
                () -> session.execute(
                        "SELECT toDate(if(number < 300000, '2024-01-01', 'x')) FROM numbers(300001) INTO OUTFILE "
                                + target),
                CANNOT_PARSE_DATE,
                "'x'");
        assertThat(folder.resolve("failing").toFile().list()).containsExactly("old.tsv");
        assertThat(folder.resolve("failing/old.tsv")).hasContent("old\n");
    }

    @Test
    void aReadOnlyRequestWritesNoFile() {
        assertFails(
                () -> session.request("SELECT 1 INTO OUTFILE 'never.tsv'")
                        .readOnly()
                        .fetch(),
                READONLY,
                "INTO OUTFILE");
        assertThat(folder.resolve("never.tsv")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rows.parquet", "rows.tsv.gz", "rows.ndjson"})
    void theExtensionChoosesTheFormat(String name) {
        session.execute("SELECT number AS `a \"$1`, [number] AS b FROM numbers(3) ORDER BY number DESC INTO OUTFILE '"
                + name + "'");

        assertThat(query("SELECT * FROM file('" + name + "')")).isEqualTo("(2,[2]),(1,[1]),(0,[0])");
    }
}
