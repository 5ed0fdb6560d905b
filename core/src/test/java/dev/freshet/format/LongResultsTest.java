package dev.freshet.format;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.block.Block;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.ResultSink;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Large blocks are printed straight from their primitives, and on several threads. They must give the bytes that single rows give,
 * which other tests compare with ClickHouse's.
 */
class LongResultsTest {
    private static final int ROWS = 4000;
    private static final Random RANDOM = new Random(1);

    private record Kind(Type type, Supplier<Object> values) {}

    private static final List<Kind> KINDS = List.of(
            new Kind(Types.STRING, LongResultsTest::text),
            new Kind(Types.INT64, LongResultsTest::number),
            new Kind(Types.INT8, () -> (long) (byte) number()),
            new Kind(Types.UINT64, () -> new BigInteger(Long.toUnsignedString(number()))),
            new Kind(Types.BOOL, RANDOM::nextBoolean),
            new Kind(Types.FLOAT64, () -> number() / 7.0),
            new Kind(new Type.Decimal(9, 0), () -> BigDecimal.valueOf(number() % 1_000_000_000)),
            new Kind(new Type.Decimal(12, 2), () -> BigDecimal.valueOf(number() % 1_000_000_000_000L, 2)),
            new Kind(new Type.Decimal(18, 18), () -> BigDecimal.valueOf(number() % 1_000_000_000_000_000_000L, 18)),
            new Kind(Types.DATE32, () -> LocalDate.ofEpochDay(number() % 4_000_000)),
            new Kind(new Type.DateTime(null), () -> Instant.ofEpochSecond(number() & 0xFFFF_FFFFL)),
            new Kind(
                    new Type.DateTime64(3, ZoneId.of("America/New_York")),
                    () -> Instant.ofEpochMilli(number() % 300_000_000_000_000L)),
            new Kind(
                    new Type.DateTime64(8, ZoneId.of("Asia/Kathmandu")),
                    () -> Instant.EPOCH.plusNanos(number() / 20 * 10)),
            new Kind(new Type.Array(Types.STRING), () -> List.of(text(), text())));

    private static final List<Field> FIELDS = IntStream.range(0, KINDS.size())
            .mapToObj(i -> new Field(
                    "c" + i, KINDS.get(i).type.canBeNull() ? new Type.OrNull(KINDS.get(i).type) : KINDS.get(i).type))
            .toList();

    private static final Block ALL = Block.of(
            FIELDS.stream().map(Field::type).toList(),
            Stream.generate(LongResultsTest::row).limit(ROWS).toList());

    private static List<@Nullable Object> row() {
        List<@Nullable Object> row = new ArrayList<>();
        KINDS.forEach(kind -> row.add(kind.type.canBeNull() && RANDOM.nextInt(10) == 0 ? null : kind.values.get()));
        return row;
    }

    private static long number() {
        return switch (RANDOM.nextInt(20)) {
            case 0 -> Long.MIN_VALUE;
            case 1 -> Long.MAX_VALUE;
            case 2, 3, 4 -> BigInteger.TEN.pow(RANDOM.nextInt(19)).longValue() - RANDOM.nextInt(2);
            default -> RANDOM.nextLong() >> RANDOM.nextInt(Long.SIZE);
        };
    }

    private static String text() {
        List<String> rare =
                List.of("\"", "'", "\\", "/", "é", "€", "😀", "\u2028", "\u2029", "\uFEFF", "\uDCE2", "\uDC80");
        StringBuilder text = new StringBuilder();
        for (int left = RANDOM.nextInt(8); left > 0; left--) {
            switch (RANDOM.nextInt(4)) {
                case 0 -> text.append(rare.get(RANDOM.nextInt(rare.size())));
                case 1 -> text.append((char) RANDOM.nextInt(0x80));
                default -> text.append("a".repeat(RANDOM.nextInt(10)));
            }
        }
        return ByteStrings.normalize(text.toString());
    }

    static Stream<Arguments> formats() {
        Stream<Arguments> plain = Stream.of(
                        "CSVWithNames",
                        "TSV",
                        "TSVRaw",
                        "TSKV",
                        "Values",
                        "Markdown",
                        "JSON",
                        "JSONCompactStrings",
                        "JSONEachRow",
                        "JSONCompactEachRow",
                        "JSONObjectEachRow",
                        "JSONEachRowWithProgress",
                        "PrettyJSONEachRow")
                .map(format -> Arguments.of(format, Map.of()));
        return Stream.concat(
                plain,
                Stream.of(
                        Arguments.of("CSV", Map.of("date_time_output_format", "iso", "format_csv_delimiter", ";")),
                        Arguments.of("TSV", Map.of("date_time_output_format", "unix_timestamp")),
                        Arguments.of(
                                "JSONEachRow",
                                Map.of(
                                        "output_format_json_quote_64bit_integers", "1",
                                        "output_format_json_quote_decimals", "1",
                                        "output_format_json_validate_utf8", "1",
                                        "output_format_json_escape_forward_slashes", "0"))));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void largeBlocksPrintAsSingleRowsDo(String format, Map<String, String> settings) {
        assertThat(written(format, settings, 100)).isEqualTo(written(format, settings, 1));
    }

    private static List<String> written(String format, Map<String, String> given, int blockRows) {
        Map<String, String> settings = new HashMap<>(given);
        settings.put("output_format_write_statistics", "0");
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ResultSink sink = Formats.writer(format, out, QuerySettings.DEFAULTS.with(settings));
        sink.start(FIELDS);
        for (int first = 0; first < ROWS; first += blockRows) {
            sink.write(ALL.take(IntStream.range(first, first + blockRows).toArray()));
        }
        sink.totals(ALL.take(new int[] {0}));
        sink.finish();
        return List.of(ByteStrings.of(out.toByteArray()).split("\n", -1));
    }
}
