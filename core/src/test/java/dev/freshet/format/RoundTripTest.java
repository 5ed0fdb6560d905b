package dev.freshet.format;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.binary.ParquetRows;
import dev.freshet.format.read.text.TextReader;
import dev.freshet.type.ByteStrings;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What we write reads back whole, in every format that we also read. {@code -Dfreshet.tables=1000} lengthens the search. */
class RoundTripTest extends FormatTestBase {
    private static final List<String> TEXTS = List.of(
            "",
            "",
            " ",
            " a ",
            "a",
            "\\t",
            "\\n",
            "\\r",
            "a\\r\\nb",
            "\\0",
            "\\\\",
            "\\\\N",
            "a\\\\",
            "NULL",
            "null",
            "\\'",
            "\"",
            "\"a\"",
            "\"a",
            "a\"",
            "\"a\"\"b\"",
            ",",
            "a,b",
            ";",
            "1;2,5",
            "|",
            "=",
            "sep=;",
            "[1]",
            "{\"a\":1}",
            "1,5",
            "007",
            "31/01/2024",
            "String",
            "é😀",
            "\\xEF\\xBB\\xBFa",
            "\\xE2\\x80\\xA8",
            "\\xEF\\xBF\\xBD",
            "\\xF4\\x8F\\xBF\\xBF",
            "\\xFF",
            "a\\x80b",
            "\\xC3",
            "\\xED\\xB2\\x80");

    private static final Map<String, List<String>> SCALARS = new TreeMap<>(Map.ofEntries(
            Map.entry("Int8", List.of("0", "-128", "127")),
            Map.entry("UInt32", List.of("0", "4294967295")),
            Map.entry("Int64", List.of("-9223372036854775808", "9223372036854775807")),
            Map.entry("UInt64", List.of("0", "18446744073709551615")),
            Map.entry("Int128", List.of("-170141183460469231731687303715884105728", "1")),
            Map.entry("UInt128", List.of("340282366920938463463374607431768211455", "0")),
            Map.entry("Float32", List.of("0.1", "-0", "3.4028235e38", "1e-45", "1.125", "nan", "-inf")),
            Map.entry(
                    "Float64", List.of("0.1", "-0", "1.7976931348623157e308", "5e-324", "1.234", "1e21", "nan", "inf")),
            Map.entry("Decimal(9, 3)", List.of("1.234", "-999999.999", "0")),
            Map.entry("Decimal(38, 10)", List.of("9999999999999999999999999999.9999999999", "-0.0000000001")),
            Map.entry("Bool", List.of("true", "false")),
            Map.entry("Date", List.of("1970-01-01", "2149-06-06")),
            Map.entry("Date32", List.of("1900-01-01", "2299-12-31")),
            Map.entry("DateTime", List.of("1970-01-01 00:00:00", "2106-02-07 06:28:15")),
            Map.entry("DateTime('Asia/Kathmandu')", List.of("1970-01-01 05:30:00", "2024-01-01 00:00:00")),
            Map.entry("DateTime64(3, 'America/New_York')", List.of("1900-01-01 00:00:00.001", "2299-12-31 10:00:00")),
            Map.entry("DateTime64(9)", List.of("1969-12-31 23:59:59.999999999", "2262-01-01 00:00:00")),
            Map.entry("UUID", List.of("00000000-0000-0000-0000-000000000000", "f23e4567-e89b-12d3-a456-426614174000")),
            Map.entry("IPv4", List.of("0.0.0.0", "255.255.255.255")),
            Map.entry("Enum8('' = 0, '1' = 2, 'a,\"\\'' = 1, 'NULL' = -1)", List.of("", "1", "a,\"\\'", "NULL")),
            Map.entry("FixedString(2)", List.of("", "a", " ", "  ", "é", "\\0a", "\\xFF\\xFE", "\"\""))));

    /** A type, and a source of its values as SQL. */
    private record Kind(String type, Supplier<String> values) {}

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("freshet.tables", 20));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void everyFormatGivesBackWhatItWasGiven(int seed) {
        Random random = new Random(Long.hashCode(seed * 0x9E3779B97F4A7C15L));
        // Tables of strings alone are where rows look like blank lines, titles and quoted fields.
        List<Kind> columns = Stream.generate(() -> seed % 3 == 0 ? nullable(text(random), random) : kind(random, 2))
                .limit(1 + random.nextInt(seed % 3 == 0 ? 3 : 6))
                .toList();
        String structure = IntStream.range(0, columns.size())
                .mapToObj(i -> "v" + i + " " + columns.get(i).type())
                .collect(joining(", "));
        String rows = Stream.generate(
                        () -> columns.stream().map(kind -> kind.values().get()).collect(joining(", ", "(", ")")))
                .limit(1 + random.nextInt(6))
                .collect(joining(", "));
        session.execute("CREATE OR REPLACE TABLE original (" + structure + ") ORDER BY tuple()");
        session.execute("INSERT INTO original VALUES " + rows);
        table(structure);
        byte[] expected = output("SELECT * FROM original FORMAT RowBinary");
        boolean isText = ByteStrings.isText(ByteStrings.of(output("SELECT * FROM original FORMAT TSV")));

        SoftAssertions.assertSoftly(softly -> formats()
                // Avro has no type for the upper half of UInt64.
                .filter(format -> !(format.equals("Avro") && rows.contains("18446744073709551615")))
                .filter(format -> canHold(Formats.reader(format), structure, rows, columns.size()))
                .forEach(format -> softly.assertThatCode(() -> {
                            byte[] written = output(
                                    "SELECT * FROM original SETTINGS output_format_json_quote_denormals = 1 FORMAT "
                                            + format);
                            session.execute("TRUNCATE TABLE t");
                            insert(
                                    (isText ? "" : "SETTINGS input_format_encoding = 'binary' ") + "FORMAT " + format,
                                    written);
                            assertThat(output("SELECT * FROM t FORMAT RowBinary"))
                                    .withFailMessage(() -> "It came back as " + query("SELECT * FROM t"))
                                    .isEqualTo(expected);
                        })
                        .as("%s for (%s) %s", format, structure, rows)
                        .doesNotThrowAnyException()));
    }

    @Test
    void aJsonDocumentNeedsNoSettingForBytesInAKey() {
        table("m Map(String, String)");
        insert("FORMAT JSON", output("SELECT map('\\xC3', '\\x80') AS m FORMAT JSON"));

        assertThat(query("SELECT hex(m['\\xC3']) FROM t")).isEqualTo("('80')");
    }

    /** One name for each format that goes both ways. */
    private static Stream<String> formats() {
        Set<InputFormat> seen = new HashSet<>();
        return Formats.all().stream()
                .filter(format -> format.isInput() && format.isOutput())
                .map(Formats.Description::name)
                .filter(name -> seen.add(Formats.reader(name)));
    }

    /** The raw formats have no escapes by definition, and Parquet refuses 128-bit integers. */
    private static boolean canHold(InputFormat format, String structure, String rows, int width) {
        boolean needsEscapes = Stream.of("\\t", "\\n", "\\r", "\\0", "\\\\N", "\\xEF\\xBB\\xBF")
                        .anyMatch(rows::contains)
                || structure.contains("FixedString");
        if (!(format instanceof TextReader text)) {
            return !(format instanceof ParquetRows.Reader && structure.contains("Int128"));
        }
        return switch (text.syntax()) {
            case TSV_RAW -> !needsEscapes;
            case LINES -> !needsEscapes && width == 1 && structure.equals("v0 String");

            default -> true;
        };
    }

    private static Kind kind(Random random, int depth) {
        int choice = random.nextInt(depth == 0 ? 6 : 9);
        if (choice < 6) {
            return nullable(choice < 2 ? text(random) : scalar(random), random);
        }
        Kind part = kind(random, depth - 1);
        Kind other = choice == 7 ? kind(random, depth - 1) : text(random);
        return switch (choice) {
            case 6 ->
                new Kind(
                        "Array(" + part.type() + ")",
                        () -> Stream.generate(part.values())
                                .limit(random.nextInt(3))
                                .collect(joining(", ", "[", "]")));
            case 7 ->
                new Kind(
                        (random.nextBoolean() ? "Tuple(%s, %s)" : "Tuple(a %s, b %s)")
                                .formatted(part.type(), other.type()),
                        () -> "(" + part.values().get() + ", " + other.values().get() + ")");
            default ->
                new Kind(
                        "Map(String, " + part.type() + ")",
                        () -> random.nextInt(3) == 0
                                ? "map()"
                                : "map(" + other.values().get() + ", "
                                        + part.values().get() + ")");
        };
    }

    private static Kind text(Random random) {
        return new Kind("String", () -> "'" + (random.nextInt(4) == 0 ? "" : pick(TEXTS, random)) + "'");
    }

    private static Kind scalar(Random random) {
        String type = pick(List.copyOf(SCALARS.keySet()), random);
        return new Kind(type, () -> "CAST('" + pick(SCALARS.get(type), random) + "' AS " + type + ")");
    }

    private static Kind nullable(Kind kind, Random random) {
        if (random.nextInt(3) > 0) {
            return kind;
        }
        String type = "Nullable(" + kind.type() + ")";
        return new Kind(
                kind.type().equals("String") && random.nextBoolean() ? "LowCardinality(" + type + ")" : type,
                () -> random.nextInt(3) == 0 ? "NULL" : kind.values().get());
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
