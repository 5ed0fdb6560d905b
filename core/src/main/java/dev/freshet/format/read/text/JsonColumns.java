package dev.freshet.format.read.text;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.MEMORY_LIMIT_EXCEEDED;

import dev.freshet.context.Cancellation;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.codec.BinaryOutput;
import dev.freshet.format.codec.Row;
import dev.freshet.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Holds JSON that has an array for each column, up to a limit, and gives it as rows. Errors count a row as a line. */
final class JsonColumns {
    private static final int MAX_BYTES = 64 << 20;
    private static final int READER_BYTES = 256;

    private final JsonScanner scanner;
    private final Cancellation cancellation;
    private final Row text;
    private final List<String> names = new ArrayList<>();
    private final List<BinaryInput> columns = new ArrayList<>();
    private long bytes;
    private long rows;
    private long given;

    JsonColumns(JsonScanner scanner, Row text, Cancellation cancellation) {
        this.scanner = scanner;
        this.cancellation = cancellation;
        this.text = text;
    }

    /** Reads an object of arrays, or an array of arrays that are named by their positions. */
    void read(char open, IntFunction<String> nameAt) {
        scanner.expect(open);
        while (scanner.hasItem(open == '{' ? '}' : ']', names.isEmpty())) {
            if (names.size() == Row.MAX_CELLS) {
                throw scanner.failure(INCORRECT_DATA, "There are more columns than the limit of " + Row.MAX_CELLS);
            }
            String name = open == '{' ? scanner.key() : nameAt.apply(names.size());
            hold(name.length());
            long count = readColumn();
            if (!names.isEmpty() && count != rows) {
                throw scanner.failure(
                        INCORRECT_DATA,
                        "Column %s has %d values, but those before it have %d"
                                .formatted(Quoting.excerpt(name), count, rows));
            }
            names.add(name);
            rows = count;
        }
    }

    private long readColumn() {
        BinaryOutput values = new BinaryOutput();
        long count = 0;
        scanner.expect('[');
        for (; scanner.hasItem(']', count == 0); count++) {
            Row value = scanner.value();
            hold(value.length() + 1);
            values.varying(value.length());
            values.append(value.bytes(), value.length());
        }
        columns.add(new BinaryInput(values.contents(), 0, READER_BYTES, cancellation));
        return count;
    }

    private void hold(int more) {
        bytes += more;
        if (bytes > MAX_BYTES) {
            throw scanner.failure(
                    MEMORY_LIMIT_EXCEEDED,
                    "JSON columns may have at most 64 MiB. Use a format of rows, such as JSONCompactEachRow");
        }
    }

    boolean next(Row row) {
        if (given == rows) {
            return false;
        }
        text.reset(++given);
        for (int i = 0; i < columns.size(); i++) {
            text.append(i == 0 ? '[' : ',');
            columns.get(i).string(text);
        }
        text.append(']');
        text.endCell(Row.Kind.NESTED);
        row.reset(given);
        JsonScanner.split(text, row);
        row.keys().addAll(names);
        return true;
    }
}
