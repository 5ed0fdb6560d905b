package dev.freshet.format.codec;

import dev.freshet.type.Field;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** The rows that a format has above the data. */
public enum Header {
    NONE(""),
    NAMES("WithNames"),
    NAMES_AND_TYPES("WithNamesAndTypes");

    private final String suffix;

    Header(String suffix) {
        this.suffix = suffix;
    }

    /** What ends the format's name. */
    public String suffix() {
        return suffix;
    }

    public List<Object[]> rows(List<Field> columns) {
        return switch (this) {
            case NONE -> List.of();
            case NAMES -> Collections.singletonList(row(columns, Field::name));
            case NAMES_AND_TYPES ->
                List.of(
                        row(columns, Field::name),
                        row(columns, column -> column.type().toString()));
        };
    }

    private static Object[] row(List<Field> columns, Function<Field, String> cell) {
        return columns.stream().map(cell).toArray();
    }
}
