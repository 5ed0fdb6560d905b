package dev.freshet.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.error.ErrorCode;
import dev.freshet.type.Quoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The table functions that need no file and no host, and external tables. */
class TableFunctionsTest extends FormatTestBase {
    @Test
    void seriesIncludeTheirEnd() {
        assertThat(query("SELECT * FROM generate_series(1, 7, 3)")).isEqualTo("(1),(4),(7)");
        assertThat(query("SELECT generate_series FROM generateSeries(10, 0, -4)"))
                .isEqualTo("(10),(6),(2)");
        assertThat(query("SELECT * FROM generate_series(5, 1)")).isEmpty();
        assertFails(() -> query("SELECT * FROM generate_series(1, 5, 0)"), ErrorCode.BAD_ARGUMENTS, "step");
    }

    @Test
    void rowsKnowTheirFileWithoutShowingItInTheStar() throws IOException {
        file("parts/a.csv", "n,s\n1,x\n2,y\n");
        file("parts/b.csv", "s,n\nz,3\n");
        assertThat(query("SELECT *, _file FROM file('parts/*.csv') ORDER BY n"))
                .isEqualTo("(1,'x','a.csv'),(2,'y','a.csv'),(3,'z','b.csv')");
        assertThat(query("SELECT * FROM file('parts/*.csv', CSV, 'n UInt8') AS f WHERE f._path LIKE '/%/parts/b.csv'"))
                .isEqualTo("(3)");
        assertThat(query("SELECT count() FROM file('parts/*.csv') GROUP BY _file ORDER BY _file DESC"))
                .isEqualTo("(1),(2)");
        table("n UInt8, origin String");
        session.execute("INSERT INTO t SELECT n, _file FROM file('parts/b.csv')");
        assertThat(query("SELECT * FROM t")).isEqualTo("(3,'b.csv')");
    }

    @Test
    void zerosNullAndView() {
        assertThat(query("SELECT zero FROM zeros(2)")).isEqualTo("(0),(0)");
        assertThat(query("SELECT count(), toTypeName(any(a)) FROM null('a Date')"))
                .isEqualTo("(0,'Date')");
        assertThat(query("SELECT v.x FROM view(SELECT 1 AS x) AS v")).isEqualTo("(1)");
    }

    @Test
    void randomRowsHaveTheirTypesAndFollowTheirSeed() {
        String structure =
                "a Array(Array(Int8)), s String, d Date, t DateTime64(3), e Decimal(9, 2), f Float32, n Nullable(Int8), u UUID, "
                        + "k Enum8('a' = -1, 'b' = 5), m Map(String, UInt64), p Tuple(Bool, IPv4), x FixedString(3), l LowCardinality(String), w Int128";
        String function = "generateRandom(" + Quoting.string(structure) + ", %d, 5, 3)";
        assertThat(columns(function.formatted(1))).isEqualTo(structure);
        String rows = "SELECT * FROM " + function + " LIMIT 5";
        assertThat(query(rows.formatted(1))).isEqualTo(query(rows.formatted(1))).isNotEqualTo(query(rows.formatted(2)));
        assertThat(query(
                        "SELECT max(length(s)), max(length(a)), uniqExact(u), uniqExact(k), countIf(n IS NULL) > 0 FROM (SELECT * FROM %s LIMIT 500)"
                                .formatted(function.formatted(1))))
                .isEqualTo("(5,3,500,2,1)");
    }

    @Test
    void inputGivesAnInsertsDataToItsQuery() {
        table("a UInt32, b String");
        String select = "SELECT x + 1, upper(y) FROM input('x UInt8, y String')";
        assertThat(insert(select + " WHERE x > 1 FORMAT CSV", "1,a\n2,b\n")).isEqualTo("(3,'B')");
        session.request(new ByteArrayInputStream(
                        ("INSERT INTO t " + select + " FORMAT RowBinary\n\7\1c").getBytes(UTF_8)))
                .fetch();
        assertThat(query("SELECT * FROM t ORDER BY a")).isEqualTo("(3,'B'),(8,'C')");
        assertFails(() -> insert(select, "1,a"), ErrorCode.INVALID_USAGE_OF_INPUT, "needs a FORMAT");
        assertFails(() -> insert("SELECT 1, 'a' FORMAT CSV 2,b", ""), ErrorCode.INVALID_USAGE_OF_INPUT, "no input()");
        assertFails(() -> query(select), ErrorCode.INVALID_USAGE_OF_INPUT, "INSERT");
    }

    @Test
    void anExternalTableHidesATableFromTheQueryButNotFromAView() throws IOException {
        table("a UInt8");
        session.execute("INSERT INTO t VALUES (1), (2)");
        session.execute("CREATE OR REPLACE VIEW v AS SELECT * FROM t");
        file("sent.tsv", "2\n3\n");
        String query =
                "SELECT sum(a) FROM t UNION ALL SELECT sum(a) FROM v WHERE a IN t UNION ALL SELECT sum(a) FROM default.t";
        assertThat(session.request(query)
                        .externalTable("t", folder.resolve("sent.tsv"), "TSV", "a UInt8")
                        .fetch()
                        .toString()
                        .lines())
                .containsExactlyInAnyOrder("5", "2", "3");
        assertFails(
                () -> session.request("DELETE FROM t WHERE a IN t")
                        .externalTable("t", folder.resolve("sent.tsv"), "TSV", "a UInt8")
                        .fetch(),
                ErrorCode.NOT_IMPLEMENTED,
                "External tables");
    }
}
