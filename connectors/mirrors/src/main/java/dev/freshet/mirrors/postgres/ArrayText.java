package dev.freshet.mirrors.postgres;

import dev.freshet.mirrors.Cell;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads one array as PostgreSQL prints it, such as <code>{1,NULL,"a b"}</code>. */
final class ArrayText {
    private final byte[] text;
    private final Cell element;
    private int at;

    ArrayText(byte[] text, int start, Cell element) {
        this.text = text;
        this.element = element;
        at = start;
    }

    /** It fails for other dimensions, and for an array that does not count from 1, whose text starts with its bounds. */
    List<@Nullable Object> list(int dimensions) {
        if (text[at++] != '{') {
            throw new IllegalArgumentException();
        }
        List<@Nullable Object> values = new ArrayList<>();
        while (text[at] != '}') {
            values.add(dimensions > 1 ? list(dimensions - 1) : element());
            at += text[at] == ',' ? 1 : 0;
        }
        at++;
        return values;
    }

    private @Nullable Object element() {
        if (text[at] == '{') {
            throw new IllegalArgumentException();
        } else if (text[at] == '"') {
            ByteArrayOutputStream value = new ByteArrayOutputStream();
            for (at++; text[at] != '"'; at++) {
                at += text[at] == '\\' ? 1 : 0;
                value.write(text[at]);
            }
            at++;
            return element.parse(value.toByteArray(), 0, value.size());
        }
        int start = at;
        while (text[at] != ',' && text[at] != '}') {
            at++;
        }
        return Cell.ascii(text, start, at).equals("NULL") ? null : element.parse(text, start, at);
    }
}
