package dev.freshet.format.read;

import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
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
    /** The same, but the column's type is JSON. */
    JSON_WHOLE,
    JSON_ARRAYS,
    JSON_OBJECTS,
    JSON_STRING_ARRAYS,
    JSON_STRING_OBJECTS;

    /** The one column, if rows have only one. */
    public Optional<Field> onlyColumn() {
        return switch (this) {
            case LINES -> Optional.of(new Field("line", Types.STRING));
            case JSON_TEXTS -> Optional.of(new Field("json", Types.STRING));
            case JSON_WHOLE -> Optional.of(new Field("json", Type.Json.PLAIN));
            default -> Optional.empty();
        };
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
