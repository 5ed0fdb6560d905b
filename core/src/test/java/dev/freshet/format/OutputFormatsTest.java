package dev.freshet.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.freshet.block.Block;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The expected texts are ClickHouse's. */
class OutputFormatsTest {
    private static final List<Field> MIXED = List.of(
            new Field("id", Types.UINT64),
            new Field("s", Types.STRING.orNull()),
            new Field("t", new Type.Tuple(List.of(Types.DATE, Types.FLOAT64), List.of("d", "f"))),
            new Field("m", new Type.Mapping(Types.UINT8, new Type.Array(Types.STRING))));
    private static final List<Field> SIMPLE = List.of(new Field("name", Types.STRING), new Field("n", Types.INT64));

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private List<Type> types = List.of();

    static Stream<Arguments> formats() {
        return Stream.of(
                arguments("tsvwithnames", """
                        id\ts\tt\tm
                        1\t\\'"/\\té\t('1970-01-01',nan)\t{7:['a"']}

                        2\t\\N\t('1970-01-01',0.5)\t{}
                        """),
                arguments("TSVRaw", """
                        1\t'"/\té\t('1970-01-01',nan)\t{7:['a"']}

                        2\t\\N\t('1970-01-01',0.5)\t{}
                        """),
                arguments("CSVWithNamesAndTypes", """
                        "id","s","t.d","t.f","m"
                        "UInt64","Nullable(String)","Date","Float64","Map(UInt8, Array(String))"
                        1,"'""/\té","1970-01-01",nan,"{7:['a""']}"

                        2,\\N,"1970-01-01",0.5,"{}"
                        """),
                arguments("NDJSON", """
                        {"id":1,"s":"'\\"\\/\\té","t":{"d":"1970-01-01","f":null},"m":{"7":["a\\""]}}
                        """),
                arguments("JSONCompactEachRowWithNames", """
                        ["id", "s", "t", "m"]
                        [1, "'\\"\\/\\té", {"d":"1970-01-01","f":null}, {"7":["a\\""]}]
                        """),
                arguments("Values", "(1,'\\'\"/\\té',('1970-01-01',nan),{7:['a\"']})"),
                arguments("Null", ""),
                arguments("Vertical", """
                        Row 1:
                        ──────
                        id: 1
                        s:  '"/\té
                        t:  ('1970-01-01',nan)
                        m:  {7:['a"']}


                        Totals:
                        ───────
                        id: 2
                        s:  ᴺᵁᴸᴸ
                        t:  ('1970-01-01',0.5)
                        m:  {}
                        """));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void writesARowAndTotals(String format, String expected) {
        ResultSink sink = start(format, MIXED, Map.of());
        sink.write(row(
                BigInteger.ONE, "'\"/\té", List.of(LocalDate.EPOCH, Double.NaN), List.of(List.of(7L, List.of("a\"")))));
        sink.totals(row(BigInteger.TWO, null, List.of(LocalDate.EPOCH, 0.5), List.of()));

        assertThat(finish(sink)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CSV                | format_csv_delimiter                    | ; | "a";1
            JSONCompactEachRow | output_format_json_quote_64bit_integers | 1 | ["a", "1"]
            """)
    void followsSettings(String format, String setting, String value, String expected) {
        ResultSink sink = start(format, SIMPLE, Map.of(setting, value));
        sink.write(row("a", 1L));

        assertThat(finish(sink)).isEqualTo(expected + "\n");
    }

    @Test
    void aTableAlignsWideCharactersAndDisarmsControlCharacters() {
        ResultSink sink = start("PrettyCompact", SIMPLE, Map.of());
        sink.write(row("日本語", 1L));
        sink.write(row("a\n\033[2J", 12_345_678L));

        assertThat(finish(sink)).isEqualTo("""
                   ┌─name───┬────────n─┐
                1. │ 日本語 │        1 │
                2. │ a     ↴│ 12345678 │ -- 12.35 million
                   │↳␛[2J   │          │
                   └────────┴──────────┘
                """);
    }

    @Test
    void aRuledTableHasItsTotalsBelow() {
        ResultSink sink = start("Pretty", SIMPLE, Map.of());
        sink.write(row("a", 1L));
        sink.write(row("b", 2L));
        sink.totals(row("", 3L));

        assertThat(finish(sink)).startsWith("""
                   ┏━━━━━━┳━━━┓
                   ┃ name ┃ n ┃
                   ┡━━━━━━╇━━━┩
                1. │ a    │ 1 │
                   ├──────┼───┤
                2. │ b    │ 2 │
                   └──────┴───┘

                Totals:
                """).contains("1. │      │ 3 │");
    }

    @Test
    void aLongTableShowsItsEnds() {
        ResultSink sink = start("PrettyCompact", SIMPLE, Map.of());
        LongStream.range(0, 2000).forEach(n -> sink.write(row("a", n)));

        assertThat(finish(sink))
                .contains(" 500. │ a    │  499 │\n      ─ ─ ─ ─ ─ ─ ─ ─\n1501. │ a    │ 1500 │")
                .endsWith("└─name─┴────n─┘\nShowed 1000 out of 2000 rows.\n");
    }

    @Test
    void aLongResultIsSentBeforeItEnds() {
        ResultSink sink = start("Values", SIMPLE, Map.of());
        LongStream.range(0, 10_000).forEach(n -> sink.write(row("é", 1L)));

        assertThat(out.size()).isPositive();
        assertThat(finish(sink)).isEqualTo(String.join(",", Collections.nCopies(10_000, "('é',1)")));
    }

    @Test
    void anUnknownFormatIsRefused() {
        assertThatThrownBy(() -> Formats.output("Excel")).hasMessageContainingAll("Excel", "(UNKNOWN_FORMAT)");
    }

    private Block row(Object... values) {
        return Block.of(types, List.of(Arrays.asList(values)));
    }

    private ResultSink start(String format, List<Field> columns, Map<String, String> settings) {
        types = columns.stream().map(Field::type).toList();
        ResultSink sink = Formats.writer(format, out, QuerySettings.DEFAULTS.with(settings));
        sink.start(columns);
        return sink;
    }

    private String finish(ResultSink sink) {
        sink.finish();
        return out.toString(UTF_8);
    }
}
