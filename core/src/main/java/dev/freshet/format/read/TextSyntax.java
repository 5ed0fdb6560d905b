package dev.freshet.format.read;

import java.util.Optional;
/** How the rows of a text format give their cells and spell their values. Formats that differ only in their punctuation share one. */
public enum TextSyntax {
    CSV,
    TSV,
    TSV_RAW,
    /** Each cell comes with its name. */
    TSKV,
    /** Each row is one string. */
    LINES,
    /** Each row is one string, which is the text of a JSON object. */
JSON_TEXTS,
JSON_ARRAYS, JSON_OBJECTS, JSON_STRING_ARRAYS,
    JSON_STRING_OBJECTS;

    /** The name of the one column, if rows have only one. */
public Optional<String> onlyColumn() {
return this == LINES ? Optional.of("line") : this == JSON_TEXTS ? Optional.of("json") : Optional.empty();
}

public boolean isDelimited() {
        return this == CSV || this == TSV || this == TSV_RAW;
    }

    /** Whether arrays, tuples and maps are written in JSON. */
    public boolean isJson() {
        return this == JSON_ARRAYS || this == JSON_OBJECTS;
    }

    /** Whether each value is a JSON string of its plain text. */
    public boolean isJsonStrings() {
        return this == JSON_STRING_ARRAYS || this == JSON_STRING_OBJECTS;
    }

    /** Whether each row names its cells. */
    public boolean isKeyed() {
        return this == TSKV || this == JSON_OBJECTS || this == JSON_STRING_OBJECTS;
    }
}
