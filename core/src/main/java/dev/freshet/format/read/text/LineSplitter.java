package dev.freshet.format.read.text;

import dev.freshet.format.codec.Row;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextInput;

/** LineAsString: each line is one value, as it stands. As in ClickHouse, only LF ends a line. */
public record LineSplitter(TextInput input) implements RowSplitter {
    private static final boolean[] LINE_ENDS = TextInput.stops("");

    @Override
    public boolean next(Row row) {
        if (input.peek() == TextInput.END) {
            return false;
        }
        row.reset(input.line());
        while (input.copyUntil(LINE_ENDS, row) == '\r') {
            row.append(input.read());
        }
        input.read();
        row.endCell(Row.Kind.QUOTED);
        return true;
    }
}
