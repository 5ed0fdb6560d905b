package dev.freshet.format.codec;

import dev.freshet.block.Block;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.List;

/** The rows that a format has above the data. */
public enum Header {
    NONE(""),
    NAMES("WithNames"),
    NAMES_AND_TYPES("WithNamesAndTypes");

    private final String suffix;

    Header(String suffix) {
        this.suffix = suffix;
    }

    /** The names of a format's variant with this header. Extensions of files stand for the variant without one. */
    public String names(String plain) {
        return this == NONE ? plain : plain.replaceAll(" \\.\\w+", "").replaceAll("\\w+", "$0" + suffix);
    }

    /** The rows, with a String for each column. */
    public Block rows(List<Field> columns) {
        if (this == NONE) {
            return new Block(List.of(), 0);
        }
        List<String> names = columns.stream().map(Field::name).toList();
        List<String> types =
                columns.stream().map(column -> column.type().toString()).toList();
        return Block.of(
                Collections.nCopies(columns.size(), Types.STRING),
                this == NAMES ? List.of(names) : List.of(names, types));
    }
}
