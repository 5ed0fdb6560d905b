package dev.freshet.format;

import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;

import dev.freshet.error.QueryException;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** An input format: its syntax, and the header rows that its name promises. */
record InputFormat(Syntax syntax, OutputHeader header) {
    enum Syntax {
        CSV("CSV"),
        TSV("TabSeparated", "TSV"),
        TSV_RAW("TabSeparatedRaw", "TSVRaw", "Raw"),
        JSON_ARRAYS("JSONCompactEachRow"),
        JSON_OBJECTS("JSONEachRow", "JSONLines", "NDJSON", "JSONL"),
        PARQUET("Parquet"),
        VALUES("Values");

        private final String names;

        Syntax(String... names) {
            this.names = String.join(" ", names);
        }

        boolean isDelimited() {
            return this == CSV || this == TSV || this == TSV_RAW;
        }

        boolean isJson() {
            return this == JSON_ARRAYS || this == JSON_OBJECTS;
        }
    }

    private static final Map<String, InputFormat> FORMATS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    static {
        for (Syntax syntax : Syntax.values()) {
            for (OutputHeader header : OutputHeader.values()) {
                if (header == OutputHeader.NONE || syntax.isDelimited() || syntax == Syntax.JSON_ARRAYS) {
                    Stream.of(syntax.names.split(" "))
                            .forEach(name -> FORMATS.put(name + header.suffix(), new InputFormat(syntax, header)));
                }
            }
        }
    }

    static InputFormat named(String name) {
        InputFormat format = FORMATS.get(name);
        if (format == null) {
            throw new QueryException(UNKNOWN_FORMAT, "Unknown input format " + name);
        }
        return format;
    }
}
