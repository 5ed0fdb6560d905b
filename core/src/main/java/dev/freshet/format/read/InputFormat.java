package dev.freshet.format.read;

import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;

import dev.freshet.error.QueryException;
import dev.freshet.format.codec.Header;
import dev.freshet.format.write.OutputFormats;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An input format: its syntax, and the header rows that its name promises. */
public record InputFormat(Syntax syntax, Header header) {
    public enum Syntax {
        CSV("CSV"),
        TSV("TabSeparated", "TSV"),
        TSV_RAW("TabSeparatedRaw", "TSVRaw", "Raw"),
        TSKV("TSKV"),
        LINES("LineAsString"),
        JSON_ARRAYS("JSONCompactEachRow"),
        JSON_OBJECTS("JSONEachRow", "JSONLines", "NDJSON", "JSONL"),
        JSON_STRING_ARRAYS("JSONCompactStringsEachRow"),
        JSON_STRING_OBJECTS("JSONStringsEachRow"),
        JSON_DOCUMENT("JSON"),
        JSON_COMPACT_DOCUMENT("JSONCompact"),
        JSON_NAMED_ROWS("JSONObjectEachRow"),
        JSON_COLUMNS("JSONColumns"),
        JSON_COMPACT_COLUMNS("JSONCompactColumns"),
        JSON_COLUMNS_DOCUMENT("JSONColumnsWithMetadata"),
        ROW_BINARY("RowBinary"),
        ROW_BINARY_DEFAULTS("RowBinaryWithDefaults"),
        NATIVE("Native"),
        PARQUET("Parquet"),
        VALUES("Values");

        private final String names;

        Syntax(String... names) {
            this.names = String.join(" ", names);
        }

        public boolean isDelimited() {
            return this == CSV || this == TSV || this == TSV_RAW;
        }

        /** Whether arrays, tuples and maps are written in JSON. */
        public boolean isJson() {
            return names.startsWith("JSON") && !isJsonStrings();
        }

        /** Whether each value is a JSON string of its plain text. */
        public boolean isJsonStrings() {
            return this == JSON_STRING_ARRAYS || this == JSON_STRING_OBJECTS;
        }

        public boolean isBinary() {
            return this == ROW_BINARY || this == ROW_BINARY_DEFAULTS || this == NATIVE;
        }

        /** Whether each row of text names its cells. */
        public boolean isKeyed() {
            return !takesHeader() && this != LINES;
        }

        private boolean takesHeader() {
            return isDelimited() || this == JSON_ARRAYS || this == JSON_STRING_ARRAYS || this == ROW_BINARY;
        }
    }

    private static final Map<String, InputFormat> FORMATS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (Syntax syntax : Syntax.values()) {
            for (Header header : Header.values()) {
                if (header == Header.NONE || syntax.takesHeader()) {
                    Stream.of(syntax.names.split(" "))
                            .forEach(name -> FORMATS.put(name + header.suffix(), new InputFormat(syntax, header)));
                }
            }
        }
        FORMATS.put(
                "RowBinaryWithNamesAndTypesAndDefaults",
                new InputFormat(Syntax.ROW_BINARY_DEFAULTS, Header.NAMES_AND_TYPES));
    }

    public static InputFormat named(String name) {
        InputFormat format = FORMATS.get(name);
        if (format == null) {
            throw new QueryException(
                    UNKNOWN_FORMAT,
                    OutputFormats.names().contains(name)
                            ? "Format " + name + " is only for output"
                            : "Unknown input format " + name);
        }
        return format;
    }

    public static Set<String> names() {
        return Collections.unmodifiableSet(FORMATS.keySet());
    }
}
