package dev.freshet.mirrors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.connector.source.SourceTable;
import dev.freshet.mirrors.Cell;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One column, with the two ways in which its values come. The log's form is first turned into the text that a copy gets, so one parser
 * serves both, and they cannot disagree on a key.
 *
 * @param place is among all the table's columns, from 0
 * @param selected is the expression that a copy selects
 * @param text gives that expression's bytes for a value of {@link RowsDecoder}
 */
record MySqlColumn(
        SourceTable.Column column, int place, String selected, Function<Serializable, byte[]> text, Cell cell) {
    private static final Map<String, Integer> INTEGER_BITS =
            Map.of("tinyint", 8, "smallint", 16, "mediumint", 24, "int", 32, "bigint", 64);
    private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
    private static final int UUID_BYTES = 16;

    /** What the server's catalog says of a column. */
    record Declared(String name, String dataType, String columnType, boolean isNullable, String charset, int place) {
        /** The nth number in the type's parentheses, or 0. */
        int parameter(int index) {
            Matcher numbers = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)").matcher(columnType);
            return numbers.find() && numbers.group(index) != null ? Integer.parseInt(numbers.group(index)) : 0;
        }

        String sqlName() {
            return quoted(name);
        }
    }

    static String quoted(String name) {
        return '`' + name.replace("`", "``") + '`';
    }

    /** Gives nothing for a type whose form in the log is not known. */
    static Optional<MySqlColumn> of(Declared declared, boolean asText) {
        // A comment in the type marks a compressed column, or a time in an old format.
        return (declared.columnType.contains("/*") ? Optional.<MySqlColumn>empty() : typed(declared))
                .map(typed -> asText && !Types.isString(typed.column.type())
                        ? of(declared, Types.STRING, typed.selected, typed.text)
                        : typed);
    }

    /** A column that can be read once, but not from the log. */
    static MySqlColumn printedByServer(Declared declared) {
        return of(declared, Types.STRING, "CONVERT(" + declared.sqlName() + " USING utf8mb4)", byte[].class::cast);
    }

    private static MySqlColumn of(Declared declared, Type type, String selected, Function<Serializable, byte[]> text) {
        return new MySqlColumn(
                new SourceTable.Column(declared.name, type, declared.isNullable),
                declared.place,
                selected,
                text,
                Cell.of(type));
    }

    private static MySqlColumn printed(
            Declared declared, Type type, String selected, Function<Serializable, Object> value) {
        return of(declared, type, selected, raw -> value.apply(raw).toString().getBytes(UTF_8));
    }

    private MySqlColumn parsedBy(Cell other) {
        return new MySqlColumn(column, place, selected, text, other);
    }

    private static Optional<MySqlColumn> typed(Declared declared) {
        String name = declared.sqlName();
        // Adding 0 drops ZEROFILL's zeros.
        String number = name + " + 0";
        return Optional.ofNullable(
                switch (declared.dataType) {
                    case "tinyint", "smallint", "mediumint", "int", "bigint" -> integer(declared, number);
                    case "year" -> printed(declared, Types.UINT16, number, raw -> raw);
                    case "bit" ->
                        printed(
                                declared,
                                Types.UINT64,
                                "CAST(" + name + " AS UNSIGNED)",
                                raw -> ((BitSet) raw).isEmpty()
                                        ? "0"
                                        : Long.toUnsignedString(((BitSet) raw).toLongArray()[0]));
                    case "decimal" ->
                        printed(
                                declared,
                                declared.parameter(1) > Type.Decimal.MAX_PRECISION
                                        ? Types.STRING
                                        : new Type.Decimal(declared.parameter(1), declared.parameter(2)),
                                "CAST(%s AS DECIMAL(%d, %d))"
                                        .formatted(name, declared.parameter(1), declared.parameter(2)),
                                raw -> ((BigDecimal) raw)
                                        .setScale(declared.parameter(2))
                                        .toPlainString());
                    // The server prints a FLOAT with six digits only.
                    case "float", "double" ->
                        printed(
                                declared,
                                declared.dataType.equals("float") ? Types.FLOAT32 : Types.FLOAT64,
                                "CAST(" + name + " AS DOUBLE)",
                                raw -> ((Number) raw).doubleValue());
                    case "date" -> printed(declared, Types.DATE32, name, raw -> raw);
                    case "datetime" ->
                        printed(
                                declared,
                                new Type.DateTime64(declared.parameter(1), Types.zone("UTC")),
                                name,
                                raw -> raw);
                    case "timestamp" ->
                        printed(declared, new Type.DateTime64(declared.parameter(1), null), name, raw -> raw);
                    case "time" -> printed(declared, Types.STRING, name, raw -> raw);
                    case "enum", "set" -> labels(declared, number);
                    case "json" ->
                        printed(
                                        declared,
                                        Types.STRING,
                                        "CONVERT(" + name + " USING utf8mb4)",
                                        raw -> BinaryJson.text((byte[]) raw))
                                .parsedBy(JsonText::normalized);
                    case "uuid" ->
                        printed(declared, Types.UUID, "CAST(" + name + " AS CHAR)", raw -> {
                            ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOf((byte[]) raw, UUID_BYTES));
                            return new UUID(bytes.getLong(), bytes.getLong());
                        });
                    // The log leaves out the zeros at the end.
                    case "binary" ->
                        of(declared, Types.STRING, name, raw -> Arrays.copyOf((byte[]) raw, declared.parameter(1)));
                    case "varbinary",
                            "tinyblob",
                            "blob",
                            "mediumblob",
                            "longblob",
                            "geometry",
                            "point",
                            "linestring",
                            "polygon",
                            "multipoint",
                            "multilinestring",
                            "multipolygon",
                            "geometrycollection",
                            "geomcollection" -> of(declared, Types.STRING, name, byte[].class::cast);
                    case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" ->
                        Charsets.cell(declared.charset)
                                .map(cell -> of(declared, Types.STRING, name, byte[].class::cast)
                                        .parsedBy(cell))
                                .orElse(null);
                    default -> null;
                });
    }

    /** The log does not say whether an integer has a sign. */
    private static MySqlColumn integer(Declared declared, String selected) {
        int bits = requireNonNull(INTEGER_BITS.get(declared.dataType));
        boolean isSigned = !declared.columnType.contains("unsigned");
        return printed(
                declared,
                new Type.Int(bits == 24 ? 32 : bits, isSigned),
                selected,
                raw -> isSigned
                        ? raw
                        : Long.toUnsignedString(((Number) raw).longValue() & (-1L >>> (Long.SIZE - bits))));
    }

    /** The log has an enum's number, and a set's bits. The catalog shows a character beyond 16 bits as a question mark. */
    private static @Nullable MySqlColumn labels(Declared declared, String selected) {
        List<String> labels = LABEL.matcher(declared.columnType)
                .results()
                .map(label -> unescaped(label.group(1)))
                .toList();
        if (declared.charset.equals("utf8mb4") && declared.columnType.contains("?")) {
            return null;
        }
        LongFunction<String> label = declared.dataType.equals("enum")
                ? number -> number == 0 ? "" : labels.get((int) number - 1)
                : bits -> BitSet.valueOf(new long[] {bits}).stream()
                        .mapToObj(labels::get)
                        .collect(joining(","));
        return printed(declared, new Type.LowCardinality(Types.STRING), selected, raw -> raw)
                .parsedBy((text, start, end) -> label.apply(new BigInteger(Cell.ascii(text, start, end)).longValue()));
    }

    /** A zero byte gets all three digits, or those after it would be read as part of an octal escape. */
    private static String unescaped(String label) {
        return label.replace("''", "'")
                .replace("\\\\", "\\134")
                .replace("\\0", "\\000")
                .translateEscapes();
    }
}
